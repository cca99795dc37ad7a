import { formatRanges } from '../../../shared/format/ranges.ts';
import { nonEmptyLines, type Output } from '../../../shared/format/shell.ts';
import { commandFailed } from '../command-errors.ts';
import type { Handle } from '../scheduler.ts';
import { recordOf } from './records.ts';

/** Variables such as SQUEUE_PARTITION in a user's profile would silently hide jobs. */
export const CLEAN_ENVIRONMENT = [
  'unset ${!SQUEUE_@} ${!SACCT_@} ${!SCANCEL_@} ${!SINFO_@} SLURM_CLUSTERS',
  'export SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 TZ=UTC',
].join('\n');

export const COMMUNICATION_FAULT =
  /munge|authentication|unable to contact|timed out|zero bytes|connection (refused|reset)|communication \w+ failure|transport endpoint|standby mode|temporarily una/i;

export function serverOption(server: string | null): string[] {
  return server === null ? [] : [`--clusters=${server}`];
}

export function idsOf(jobs: Handle[]): string[] {
  return jobs.flatMap(({ schedulerId, indexes }) =>
    schedulerId === null ? [] : indexes ? `${schedulerId}_[${formatRanges(indexes)}]` : schedulerId,
  );
}

/** Marks each line of a command's output, so that one script can run several. */
export function tagged(tag: string, command: string): string {
  return `${command} | sed 's/^/${tag}|/'`;
}

/** Makes squeue or sinfo print the columns as `taggedRecords` reads them. */
export function formatOption(columns: readonly string[]): string {
  return `--Format=${columns.map((column) => `${column}:|`).join(',')}`;
}

/** Prints a line for each node and partition. */
export function listNodes(server: string | null, columns: readonly string[]): string[] {
  return ['sinfo', ...serverOption(server), '--Node', '--noheader', '--noconvert', formatOption(columns)];
}

/** The lines under a tag, as records. Those that lack a field are noise. */
export function taggedRecords<Field extends string>(
  stdout: string,
  tag: string,
  columns: readonly Field[],
): Record<Field, string>[] {
  return nonEmptyLines(stdout)
    .map((line) => line.split('|'))
    .filter((fields) => fields[0] === tag && fields.length > columns.length)
    .map((fields) => recordOf(columns, fields.slice(1)));
}

/** The lines under a tag, from `scontrol --oneliner show`. */
export function taggedSettings(stdout: string, tag: string): Partial<Record<string, string>>[] {
  return nonEmptyLines(stdout)
    .filter((line) => line.startsWith(`${tag}|`) && line.includes('='))
    .map((line) =>
      Object.fromEntries(Array.from(line.matchAll(/(\w+)=(\S*)/g), ([, key, value]) => [key, value])),
    );
}

/** Returns stdout. Text on stderr is a failure only if it is Slurm's own and says that it got no answer. */
export function requireAnswer(program: string, output: Output): string {
  const faulted =
    output.stdout.trim() === '' &&
    output.stderr
      .split('\n')
      .some((line) => /^(slurm_\w+|s\w+: error)/.test(line) && COMMUNICATION_FAULT.test(line));
  if (output.status === 0 && !faulted) return output.stdout;
  throw commandFailed('Slurm', program, output);
}
