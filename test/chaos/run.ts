// npm run chaos -- [--seed N] [--jobs N]
import { parseArgs } from 'node:util';
import { runChaos } from './chaos.ts';

function readOptions() {
  try {
    const { values } = parseArgs({
      options: { seed: { type: 'string', default: '1' }, jobs: { type: 'string', default: '1000' } },
    });
    if (!/^\d+$/.test(values.seed)) throw new Error('--seed takes a whole number.');
    if (!/^[1-9]\d{0,3}$/.test(values.jobs)) throw new Error('--jobs takes a number from 1 to 9999.');
    return { seed: Number(values.seed), jobs: Number(values.jobs) };
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run chaos -- [--seed N] [--jobs N]`);
    return process.exit(2);
  }
}

const { seed, jobs } = readOptions();
const startedAt = Date.now();
const seconds = () => Math.round((Date.now() - startedAt) / 1000);
const listed = (tally) =>
  Object.entries(tally)
    .map((entry) => entry.join(' '))
    .join(', ');

// The lab is taken down after an interrupt too.
const interrupt = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt.abort());

const result = await runChaos({
  seed,
  jobs,
  labName: 'chaos',
  log: (line) => console.log(`${String(seconds()).padStart(5)} s  ${line}`),
  signal: interrupt.signal,
});
const { counts } = result;
console.log(`
Seed ${seed}, ${jobs} submissions, ${seconds()} s
Faults: ${listed(result.faults)}
Final states: ${listed(result.states)}
Among them: ${listed(result.work)}
Seen unconfirmed on the way: ${result.everUnconfirmed}

Jobs, counting each task of an array or workflow
Ran exactly once           ${counts.ranOnce}
Cancelled before they ran  ${counts.cancelledUnrun}
Refused for a full disk    ${counts.refused}
Dropped by Slurm           ${counts.droppedBySlurm}
Restarted by Slurm         ${counts.restartedBySlurm}
Lost                       ${counts.lost}
Ran twice                  ${counts.ranTwice}
Wrong final state          ${counts.wrongState}
Strangers touched          ${counts.strangersTouched}
Left for the user          ${counts.undecided}
`);
result.findings.forEach((finding) => console.log(finding));
console.log(result.passed ? 'Passed.' : `FAILED. Logs and the engines' databases are in ${result.folder}.`);
process.exit(result.passed ? 0 : 1);
