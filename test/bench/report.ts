const rows = [];

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)];
}

export const median = (values) => percentile(values, 0.5);

export const time = (ms) => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** How many milliseconds the work takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One line of the table. `isMet` is left out where there is no target. */
export function report({ work, measured, baseline = '', target = '', isMet }) {
  rows.push([work, measured, baseline, target, isMet === undefined ? '' : isMet ? 'met' : 'MISSED']);
  console.error(rows.at(-1).filter(Boolean).join(' | '));
}

export function markdownTable() {
  return [['Work', 'Jobdeck', 'Baseline', 'Target', ''], Array.from({ length: 5 }, () => '---'), ...rows]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
}
