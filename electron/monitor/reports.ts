// Reads what our wrappers write: the record in each submission's directory, and the notes in the inbox.
import { parseToken, type Report } from '../../shared/evidence.ts';
import { type Command, quote } from '../../shared/shell.ts';
import { type Entry, observed } from './ledger.ts';
import { inboxFolder, type Site } from './site.ts';
import type { TaskReport } from './submission-facts.ts';

// The final dot tells a whole line from one still being written.
const REPORT_LINE =
  /^report (\S+) (\S+) (-|\d+) (\d+) (\S+) (\d+)(?: (\d+) (exit|signal) (\d+) (-|guard|signal|parent))? \.$/gm;
const STOPPERS = ['guard', 'signal', 'parent'] as const;
const NOTES_PER_LOOK = 2000;

/** Commands that print reports start with this, so that their age can be told whatever our own clock says. */
export const PRINT_CLOCK = 'echo "now $(date +%s)"';

export function clockIn(stdout: string): number {
  return Number(/^now (\d+)$/m.exec(stdout)?.[1]) * 1000 || Date.now();
}

export function parseReports(stdout: string): (TaskReport & { token: string })[] {
  return Array.from(
    stdout.matchAll(REPORT_LINE),
    ([, token = '', schedulerId = '', task, restarts, host = '', started, ended, how, code, stoppedBy]) => {
      const end: Report['end'] = ended
        ? {
            at: Number(ended) * 1000,
            exitCode: how === 'exit' ? Number(code) : null,
            signal: how === 'signal' ? Number(code) : null,
            stoppedBy: STOPPERS.find((word) => word === stoppedBy) ?? null,
          }
        : null;
      return {
        token,
        schedulerId,
        indexes: task === '-' ? null : [[Number(task), Number(task)]],
        report: { restarts: Number(restarts), host, startedAt: Number(started) * 1000, end },
      };
    },
  );
}

export function reportEntries({ ledger }: Site, stdout: string): Entry[] {
  const clusterNow = clockIn(stdout);
  return [...Map.groupBy(parseReports(stdout), ({ token }) => token)].flatMap(([token, reports]) => {
    const job = ledger.withKey(parseToken(token)?.key ?? '');
    const submission = job?.submissions.find((candidate) => candidate.token === token);
    return job && submission
      ? [observed({ job, submission }, { kind: 'reported', reports, clusterNow })]
      : [];
  });
}

/** Prints and removes the notes. It calls no scheduler, and nothing depends on a note arriving. */
export function emptyInbox(site: Site): Command {
  return {
    purpose: 'Look for notes from jobs',
    script: [
      `cd ${quote(inboxFolder(site))} 2>/dev/null || exit 0`,
      'set --',
      'for note in *; do',
      '  [ -f "$note" ] && read -r line <"$note" || continue',
      '  echo "$line"',
      '  set -- "$@" "$note"',
      `  [ $# -lt ${NOTES_PER_LOOK} ] || break`,
      'done',
      `[ $# = 0 ] || { ${PRINT_CLOCK}; rm -f -- "$@"; }`,
    ].join('\n'),
  };
}
