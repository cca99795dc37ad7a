import type { Output } from '../../../shared/shell.ts';
import { commandFailed } from '../replies.ts';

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
