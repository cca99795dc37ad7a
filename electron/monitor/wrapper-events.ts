// Parses the start and end events that our wrappers write, in each submission's directory and in the inbox.
import { parseToken, type Report } from '../../shared/model/scheduler-status.ts';
import { type JobUpdate, observed } from '../jobs/repository.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { TaskReport } from '../jobs/submission-facts.ts';

// Queued jobs carry the wrapper of the version that submitted them, so the words of this line must stay.
// The final dot tells a whole line from one still being written.
const EVENT_LINE =
  /^report (\S+) (\S+) (-|\d+) (\d+) (\S+) (\d+)(?: (\d+) (exit|signal) (\d+) (-|guard|signal|parent|limit|spare))? \.$/gm;
const STOPPERS = ['guard', 'signal', 'parent', 'limit', 'spare'] as const;

/** Commands that print events start with this, so that their age can be told whatever our own clock says. */
export const PRINT_CLOCK = 'echo "now $(date +%s)"';

export function clockIn(stdout: string): number {
  return Number(/^now (\d+)$/m.exec(stdout)?.[1]) * 1000 || Date.now();
}

function parseEvents(stdout: string): (TaskReport & { token: string })[] {
  return Array.from(
    stdout.matchAll(EVENT_LINE),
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

export function wrapperUpdates({ repository }: ClusterContext, stdout: string): JobUpdate[] {
  const clusterNow = clockIn(stdout);
  return [...Map.groupBy(parseEvents(stdout), ({ token }) => token)].flatMap(([token, reports]) => {
    const job = repository.withKey(parseToken(token)?.key ?? '');
    const submission = job?.submissions.find((candidate) => candidate.token === token);
    return job && submission
      ? [observed({ job, submission }, { kind: 'reported', reports, clusterNow })]
      : [];
  });
}
