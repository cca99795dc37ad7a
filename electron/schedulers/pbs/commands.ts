import { commandLine } from '../../../shared/shell.ts';
import type { Target } from '../scheduler.ts';
import type { Dialect } from './dialect.ts';

/** Times are printed in the client's zone, which they do not name. */
export const CLEAN_ENVIRONMENT = 'export TZ=UTC LC_ALL=C';

export const COMMUNICATION_FAULT =
  /cannot connect|couldn.t connect|unable to communicate|connection (refused|reset)|timed? ?out|end of file|premature end|protocol (error|failure)|communication failure|trqauthd|pbs_iff|munge|invalid credential|server (is )?(shutting|busy)|too busy/i;

/** What is said of a job that has left the queue, as an extended regular expression. */
export const GONE = 'Unknown Job Id|Unknown Array ID|nonexistent job id|Job has finished';

/** The operand that stands for all jobs, or all queues, of another server. */
export function serverOperand({ server }: Target): string[] {
  return server === null ? [] : [`@${server}`];
}

/** The name in an id need not be one under which the login node reaches that server. */
export function atServer({ server }: Target, id: string): string {
  return server === null ? id : `${id}@${server}`;
}

export function qstat({ unwrapped }: Dialect, ...words: string[]): string {
  return commandLine(['qstat', '-f', unwrapped, ...words]);
}

/** Shell code that succeeds if the command does, or if all of its complaints match `harmless`. */
export function exceptFor(harmless: string, command: string): string {
  return [
    `{ said=$({ ${command}; } 2>&1 >&3); status=$?; } 3>&1`,
    '[ -z "$said" ] || echo "$said" >&2',
    `[ $status = 0 ] || { [ -n "$said" ] && [ -z "$(echo "$said" | grep -vE '${harmless}')" ]; }`,
  ].join('\n');
}
