import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import type { Failure } from '../../shared/model/failure.ts';
import { type Job, shownSchedulerId, usedBy } from '../../shared/model/job.ts';

export interface JsonOption {
  json?: boolean;
}

/** Names and server messages must not be able to steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

export function printNotice(text: string): void {
  console.error(printable(text));
}

const PATIENCE_MS = 5000;

/** Tells a person at a terminal what a slow step is waiting for. */
export function withProgress<Value>(step: Promise<Value>, text: string): Promise<Value> {
  const timer = process.stderr.isTTY ? setTimeout(printNotice, PATIENCE_MS, text) : undefined;
  return step.finally(() => clearTimeout(timer));
}

export function printFailure({ message, nextStep }: Failure, subject = 'jobdeck'): void {
  printNotice(`${subject}: ${message}\n${nextStep}`);
}

export function printTroubles(clusters: Cluster[]): void {
  for (const { name, error, checkedAt, warnings } of clusters) {
    if (error)
      printFailure(error, `${name} is stale (${checkedAt ? `last checked ${checkedAt}` : 'never checked'})`);
    for (const warning of warnings) printNotice(`${name}: ${warning}`);
  }
}

/** Read from the words themselves, as an error may come before they have been parsed. Those after `--` are a job's. */
export const WANTS_JSON = process.argv.find((word) => word === '--json' || word === '--') === '--json';

/** The failure that ends a command. As JSON it takes one line, so that a script finds it after any notices. */
export function printError(error: Failure): void {
  if (WANTS_JSON) console.error(JSON.stringify({ error }));
  else printFailure(error);
}

export function print({ json }: JsonOption, value: unknown, describe: () => string): void {
  console.log(json ? JSON.stringify(value, null, 2) : printable(describe()));
}

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replaceAll('\n', ' ')));
  const widths = cells.reduce<number[]>(
    (widest, row) => row.map((cell, column) => Math.max(widest[column] ?? 0, cell.length)),
    [],
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export const durationCell = (seconds: number | null): string =>
  seconds === null ? '-' : formatDuration(seconds);

/** Swedish writes a local time as 2026-03-31 14:05:00. */
export const timeCell = (instant: string | null): string =>
  instant ? new Date(instant).toLocaleString('sv') : '-';

export function describeJob(job: Job): string {
  const id = shownSchedulerId(job);
  const where = [clusterLabel(job.cluster), id && `id ${id}`].filter(Boolean).join(', ');
  return `${job.id} ${job.name} (${where}): ${job.state}${job.reason ? ` - ${job.reason}` : ''}`;
}

export function jobTable(jobs: Job[], { showsEnd = false } = {}): string {
  return table([
    [
      'ID',
      'CLUSTER',
      'SCHEDULER ID',
      'NAME',
      'STATE',
      'USED',
      'LIMIT',
      ...(showsEnd ? ['ENDED'] : []),
      'REASON',
    ],
    ...jobs.map((job) => [
      job.id,
      job.cluster,
      shownSchedulerId(job) ?? '-',
      job.name.slice(0, 40),
      job.state,
      durationCell(usedBy(job, job.elapsedSeconds)),
      durationCell(job.limitSeconds) + (job.continuation && job.limitSeconds ? ' a part' : ''),
      ...(showsEnd ? [timeCell(job.endedAt)] : []),
      job.reason ?? '',
    ]),
  ]);
}
