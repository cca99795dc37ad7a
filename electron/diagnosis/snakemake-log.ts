// Finds, in Snakemake's output, the rule that failed and what it printed.

export interface FailedRule {
  name: string;
  /** The line that names the rule. */
  heading: string;
  /** What stands between Snakemake's own messages, around its report of the error. */
  printed: string[];
  /** The first file of the rule's `log:`, to which it may have sent its errors instead. */
  log: string | null;
}

const HEADING = /^\s*Error in rule (\S+):$/;
const TIME_STAMP = /^\s*\[\w{3} \w{3} +\d+ [\d:]+ \d{4}\]$/;
const PROGRESS =
  /^(Building DAG|Using shell|Provided \w+|Rules claiming|Select jobs|Execute \d+ jobs|Finished job|\d+ of \d+ steps|Activating |Submitted job|Job \d+ has been submitted|Exiting because|Shutting down|host: |RuleException:$)/;
const EXCEPTION_LINES = 3;
const START = /^\s*(local)?(rule|checkpoint) \S+:$/;

/** The fields under a heading are indented. */
function endOfBlock(lines: string[], heading: number): number {
  const end = lines.findIndex((line, position) => position > heading && !/^\s/.test(line));
  return end < 0 ? lines.length : end;
}

/** The first error counts, as each Snakemake that encloses the job repeats it. */
export function failedRuleIn(lines: string[]): FailedRule | null {
  const name = HEADING.exec(lines.findLast((line) => HEADING.test(line)) ?? '')?.[1];
  if (name === undefined) return null;
  const position = lines.findIndex((line) => HEADING.exec(line)?.[1] === name);
  const before = lines.slice(0, position);
  const start = before.findLastIndex((line) => START.test(line));
  const end = endOfBlock(lines, position);
  const fields = lines.slice(position + 1, end).join('\n');
  // The exception of a rule written in Python may follow the report.
  const exception = lines[end] === 'RuleException:' ? lines.slice(end, end + EXCEPTION_LINES) : [];
  return {
    name,
    heading: lines[position]!.trim(),
    printed: [...before.slice(start < 0 ? 0 : endOfBlock(before, start)), ...exception].filter(
      (line) => !TIME_STAMP.test(line) && !PROGRESS.test(line),
    ),
    log: /^\s+log: (.+?)(?:, | \(check log|$)/m.exec(fields)?.[1] ?? null,
  };
}

export const UNLOCK =
  'A Snakemake that is killed leaves its folder locked. Once its jobs have ended, run `snakemake --unlock` there.';

/** Whether this is the output of a Snakemake that hands its rules to the scheduler. */
export function isSnakemakeHead(log: string): boolean {
  return /^(Submitted .+ with external jobid|Job \S+ has been submitted with \S+ jobid) /m.test(log);
}
