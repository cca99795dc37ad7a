import { commandLine } from '../../../shared/format/shell.ts';
import type { Handle } from '../scheduler.ts';

export const LABEL = 'Grid Engine';

/** Its clients print times without a zone, in that of TZ. */
export const PLAIN_OUTPUT = 'export TZ=UTC LC_ALL=C SGE_SINGLE_LINE=1';

/** Debian's clients set SGE_ROOT for themselves. */
export const COMMON_FOLDER = '${SGE_ROOT:-/var/lib/gridengine}/${SGE_CELL:-default}/common';

export const COMMUNICATION_FAULT =
  /commlib error|unable to (send message to|contact) qmaster|gdi request|got [\w ]+ error/i;

/** `7`, or `7.1-3` and `7.9` for some of its tasks. */
export function idsOf(jobs: Handle[]): string[] {
  return jobs.flatMap(({ schedulerId, indexes }) =>
    schedulerId === null
      ? []
      : (indexes?.map(([first, last]) => `${schedulerId}.${first}-${last}`) ?? schedulerId),
  );
}

/** A script that runs several commands prints `== name ==` before the output of each. */
export function sectionOf(stdout: string, name: string): string {
  return stdout.split(`\n== ${name} ==\n`)[1]?.split(/\n== \w+ ==\n/)[0] ?? '';
}

export const LARGE_REPLY = 128 * 1024 * 1024;

/** States and user are spelt out, as a .sge_qstat file may choose others. */
export function listCommand(user: string): string {
  return commandLine(['qstat', '-xml', '-r', '-s', 'prs', '-u', user]);
}
