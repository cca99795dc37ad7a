import { fillShell } from '../shell-template.ts';
import listingTemplate from './listing.sh?raw';

/** Without LSB_NTRIES a command waits for ever for a daemon that is down. Times are printed in the client's zone. */
export const CLEAN_ENVIRONMENT =
  'unset LSB_BJOBS_FORMAT LSB_BQUEUES_FORMAT LSB_BHOSTS_FORMAT LSB_BUSERS_FORMAT LSF_LSHOSTS_FORMAT\nexport LSB_NTRIES=1 LSB_HMS_TIME_FORMAT=N TZ=UTC LC_ALL=C';

export const COMMUNICATION_FAULT =
  /not responding|cannot connect|connection refused|time ?out|timed out|is down|LSF library call|internal error|protocol error|XDR|not connected|cannot fork|system call failed|processing your request/i;

/** The exit status of an empty answer differs from site to site, so only these words tell it from a fault. */
export const NO_JOBS = /^No (\w+ )*jobs?(\/event)? found/m;

/** Runs several commands in one request, each under a heading. The first must succeed. */
export function inSections(commands: Record<string, string>): string {
  return [
    CLEAN_ENVIRONMENT,
    ...Object.entries(commands).map(
      ([name, command], position) => `echo '== ${name}'; ${command}${position === 0 ? ' || exit' : ''}`,
    ),
    'true',
  ].join('\n');
}

export function sectionOf(stdout: string, name: string): string {
  return (
    stdout
      .split(/^== /m)
      .find((part) => part.startsWith(`${name}\n`))
      ?.slice(name.length + 1) ?? ''
  );
}

/** The rows under the heading that starts with `firstColumn`, by column name. */
export function tableIn(text: string, firstColumn: string): Record<string, string | undefined>[] {
  const lines = text.split('\n').map((line) => line.trim().split(/\s+/));
  const start = lines.findIndex(([word]) => word === firstColumn);
  const columns = lines[start] ?? [];
  return lines
    .slice(start + 1)
    .filter((words) => start >= 0 && words.length >= columns.length - 1)
    .map((words) => Object.fromEntries(columns.map((column, position) => [column, words[position]])));
}

export const LISTING_LIMITS = { timeoutSeconds: 120, maxBytes: 256 * 1024 * 1024, schedulerCalls: 1 };

/** Puts a first and a last line around a list of jobs, by which `readListing` knows that it is whole. */
export function framed(command: string): string {
  return fillShell(listingTemplate, { environment: CLEAN_ENVIRONMENT, command });
}
