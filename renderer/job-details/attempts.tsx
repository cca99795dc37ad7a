// The runs of a job that was requeued, retried or continued.
import type { ReactElement, ReactNode } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { type Attempt, isFinal, isOneChain, type Job } from '../../shared/model/job.ts';
import { useElapsed } from '../jobs/walltime.tsx';
import { fullTime } from '../ui/clock.ts';
import { STATE_LOOKS } from '../ui/states.ts';

/** Each run as a bar. The gaps are the waits between them. */
function Timeline({ runs, job }: { runs: Attempt[]; job: Job }): ReactNode {
  const spans = runs.flatMap(({ number, startedAt, elapsedSeconds }) =>
    startedAt ? { number, start: Date.parse(startedAt) / 1000, seconds: elapsedSeconds ?? 0 } : [],
  );
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last || first === last) return null;
  const percent = (seconds: number): string =>
    `${(100 * seconds) / Math.max(1, last.start + last.seconds - first.start)}%`;
  return (
    <div className="attempt-timeline" aria-hidden>
      {spans.map(({ number, start, seconds }) => (
        <span
          key={number}
          data-tone={number === runs.length && job.startedAt ? STATE_LOOKS[job.state].tone : undefined}
          style={{ left: percent(start - first.start), width: percent(seconds) }}
        />
      ))}
    </div>
  );
}

function headingOf(job: Job): string {
  if (!job.continuation) return 'Earlier attempts';
  return job.taskCounts ? 'Earlier runs and parts' : isOneChain(job) ? 'Parts' : 'Runs and parts';
}

interface AttemptsProps {
  job: Job;
  earlier: Attempt[];
  showLog: (attempt: number) => void;
}

export function Attempts({ job, earlier, showLog }: AttemptsProps): ReactElement {
  const elapsedSeconds = useElapsed(job, job);
  const { continuation, taskCounts, startedAt, endedAt, hosts, schedulerIds, state } = job;
  const schedulerId = schedulerIds.at(-1) ?? null;
  const isInParts = continuation !== null && !taskCounts;
  const outcome = (isFinal(state) && job.reason) || STATE_LOOKS[state].label;
  const latest = {
    number: earlier.length + 1,
    schedulerId,
    startedAt,
    endedAt,
    elapsedSeconds,
    hosts,
    outcome,
  };
  const runs = isInParts ? [...earlier, latest] : earlier;
  return (
    <section>
      <h3>{headingOf(job)}</h3>
      {isInParts && <Timeline runs={runs} job={job} />}
      <ol className="attempts">
        {runs.map((run) => {
          // The parts of one submission share its log.
          const isOwnSubmission = !continuation || run.schedulerId !== schedulerId;
          return (
            <li key={run.number} value={run.number}>
              {run.outcome}{' '}
              <span className="muted">
                {[
                  isOwnSubmission && `id ${run.schedulerId}`,
                  run.startedAt && `started ${fullTime(run.startedAt)}`,
                  run.startedAt && run.elapsedSeconds !== null && `ran ${formatDuration(run.elapsedSeconds)}`,
                  run.hosts,
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </span>{' '}
              {run.startedAt && isOwnSubmission && (
                <button
                  type="button"
                  className="plain-button text-link"
                  aria-label={`Log of attempt ${run.number}`}
                  onClick={() => showLog(run.number)}
                >
                  Log
                </button>
              )}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
