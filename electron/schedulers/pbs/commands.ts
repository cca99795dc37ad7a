import { commandLine, type Output, quote } from '../../../shared/format/shell.ts';
import { notAListing, requireSuccess } from '../command-errors.ts';
import type { Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import complaints from './complaints.sh?raw';
import type { Dialect } from './dialect.ts';
import exceptForTemplate from './except-for.sh?raw';
import { TRIM } from './records.ts';

/** Times are printed in the client's zone, which they do not name. */
export function cleanEnvironment(zone = 'UTC'): string {
  return `export TZ=${quote(zone)} LC_ALL=C`;
}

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
  return fillShell(exceptForTemplate, { command, harmless: quote(harmless) });
}

export function listingPreamble(zone?: string): string {
  return `${cleanEnvironment(zone)}\nset -f -o pipefail\n${TRIM}`;
}

export const MAX_LISTING_BYTES = 128 * 1024 * 1024;
/** Follows the ids that were asked about in vain. */
export const UNANSWERED = 'No answer about:';

/** Another server gets less time, as a poll waits for the slowest. */
export function timeoutFor({ server }: Target): number {
  return server === null ? 60 : 20;
}

/** Asks about the ids in `$ids`. qstat fails if one of them has left the queue, which is an answer too. */
export function askByIds(dialect: Dialect, ...options: string[]): string {
  const filters = dialect.kind === 'openpbs' ? `${fillShell(complaints)} | jd_trim` : 'jd_trim';
  return exceptFor(GONE, `${qstat(dialect, '-t', ...options)} $ids | ${filters}`);
}

export function requireListing(dialect: Dialect, output: Output): string {
  const stdout = requireSuccess(dialect.label, 'qstat', output);
  if (new RegExp(`^(Job Id: |${UNANSWERED})`, 'm').test(stdout) || stdout.trim() === '') return stdout;
  throw notAListing('qstat', stdout.trim());
}
