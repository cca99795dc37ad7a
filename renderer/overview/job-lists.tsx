import { useQuery } from '@tanstack/react-query';
import { CircleCheck, EyeOff, type LucideIcon, Timer } from 'lucide-react';
import { type ReactElement, type ReactNode, useMemo } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { elapsedAt, hasPartsLeft, isFinal, type Job } from '../../shared/model/job.ts';
import { WARNING_SHARE } from '../../shared/model/usage.ts';
import { showStanding } from '../allocations/standing.ts';
import type { StandingLine } from '../allocations/standing-lines.ts';
import { Meter } from '../ui/meter.tsx';
import { clockStopOf, useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { FILTERS, sortJobs } from '../jobs/job-query.ts';
import { JobStateBadge, statusLine } from '../jobs/job-status.tsx';
import { openJob } from '../navigation/navigation-store.ts';
import { useClock } from '../ui/clock.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';

export const MOST_LISTED = 50;
/** Earlier than the warning, while there is still time to save a checkpoint or ask for more. */
const CLOSE_SHARE = 0.75;
const REDRAW_MS = 5000;
const MOST_EXPLAINED = 8;

interface ListCardProps {
  className?: string;
  title: string;
  summary: ReactNode;
  action?: ReactNode;
  EmptyIcon: LucideIcon;
  emptyText: string;
  total: number;
  children: ReactElement[];
}

export function ListCard({
  className = 'job-list',
  title,
  summary,
  action,
  EmptyIcon,
  emptyText,
  total,
  children,
}: ListCardProps): ReactElement {
  return (
    <section className={`card panel ${className}`} aria-label={title}>
      <header>
        <div>
          <h2 className="clipped">{title}</h2>
          <p className="muted">{summary}</p>
        </div>
        {action}
      </header>
      {children.length === 0 ? (
        <Placeholder Icon={EmptyIcon} text={emptyText} />
      ) : (
        <ul className="line-list scrolls">
          {children}
          {total > children.length && (
            <li className="line muted">and {(total - children.length).toLocaleString()} more</li>
          )}
        </ul>
      )}
    </section>
  );
}

export function JobItem({ job, detail, side }: { job: Job; detail: string; side?: ReactNode }): ReactElement {
  return (
    <li>
      <button type="button" className="plain-button line" onClick={() => openJob(job.id)}>
        <span className="line-text">
          <b className="clipped">{job.name}</b>{' '}
          <span className="muted clipped" title={detail}>
            {detail}
          </span>
        </span>
        {side ?? <JobStateBadge job={job} />}
      </button>
    </li>
  );
}

export function StandingItem({ line }: { line: StandingLine }): ReactElement {
  const { cluster, page, title, figure, share, remark, isNear } = line;
  const detail = remark ? `${figure} · ${remark}` : figure;
  return (
    <li>
      <button type="button" className="plain-button line" onClick={() => showStanding(cluster, page)}>
        <span className="line-text">
          <b className="clipped">
            {title} <span className="muted">{clusterLabel(cluster)}</span>
          </b>{' '}
          <span className="muted clipped" title={detail}>
            {detail}
          </span>
        </span>
        {share !== null && (
          <span className="share-used numeric">
            {Math.floor(share * 100)}%
            <Meter share={share} warns={isNear} />
          </span>
        )}
      </button>
    </li>
  );
}

/** Those that will not move without help or run badly come first, and then failures that have not been dismissed. */
export function needingMe(jobs: Job[]): Job[] {
  const isStuck = (job: Job): boolean => job.state === 'blocked' || job.state === 'held' || job.needsDecision;
  const hasFailed = (job: Job): boolean => isFinal(job.state) && FILTERS.problems.test(job);
  return [
    ...sortJobs(
      jobs.filter((job) => (isStuck(job) || job.alerts.length > 0) && !job.cancelRequested),
      { key: 'submitted', descending: true },
    ),
    ...sortJobs(jobs.filter(hasFailed), { key: 'ended', descending: true }),
  ];
}

/** “Exit code 2” tells little where the log names the cause. */
function FailedItem({ job }: { job: Job }): ReactElement {
  const { data } = useQuery({
    queryKey: ['causeOfFailure', job.id, job.endedAt],
    queryFn: () => api.whyFailed({ id: job.id }),
    // Reading the log once is enough, however often the overview is opened.
    staleTime: ({ state }) => (state.data?.notice ? 0 : Infinity),
    gcTime: Infinity,
  });
  const cause = data?.causes.find(({ isGuess }) => isGuess);
  return (
    <JobItem job={job} detail={cause ? `Probably: ${cause.title} · ${statusLine(job)}` : statusLine(job)} />
  );
}

export function NeedsMe({ jobs, limits }: { jobs: Job[]; limits: StandingLine[] }): ReactElement {
  const dismiss = (some: Job[]): void =>
    attempt(api.dismissJobs({ ids: some.map(({ id }) => id), dismissed: true }));
  const failed = jobs.filter(({ state }) => isFinal(state));
  const alerted = jobs.filter(({ alerts }) => alerts.length > 0).length;
  const explained = new Set(failed.filter(({ state }) => state === 'failed').slice(0, MOST_EXPLAINED));
  const counts = [
    ...(limits.length > 0 ? [`${limits.length} near a limit`] : []),
    `${(jobs.length - failed.length - alerted).toLocaleString()} stuck`,
    ...(alerted > 0 ? [`${alerted.toLocaleString()} running badly`] : []),
    `${failed.length.toLocaleString()} went wrong this week`,
  ];
  return (
    <ListCard
      title="Needs you"
      summary={jobs.length + limits.length > 0 ? counts.join(', ') : 'Stuck jobs, and this week’s failures'}
      action={
        failed.length > 0 && (
          <IconButton Icon={EyeOff} label="Dismiss the ended ones" onClick={() => dismiss(failed)} />
        )
      }
      EmptyIcon={CircleCheck}
      emptyText="Nothing needs you."
      total={jobs.length + limits.length}
    >
      {[
        ...limits.map((line) => <StandingItem key={line.key} line={line} />),
        ...jobs
          .slice(0, MOST_LISTED)
          .map((job) =>
            explained.has(job) ? (
              <FailedItem key={job.id} job={job} />
            ) : (
              <JobItem key={job.id} job={job} detail={statusLine(job)} />
            ),
          ),
      ]}
    </ListCard>
  );
}

export function CloseToLimit({ jobs }: { jobs: Job[] }): ReactElement {
  const now = useClock((clock) => clock.now - (clock.now % REDRAW_MS));
  const clusters = useClusters((state) => state.clusters);
  const running = useMemo(
    () => jobs.filter((job) => job.runningSince && job.limitSeconds && !hasPartsLeft(job)),
    [jobs],
  );
  const close = running
    .map((job) => {
      const staleSince = clockStopOf(clusters, job, false);
      const used = elapsedAt(job, staleSince ?? now)!;
      return {
        job,
        isStale: staleSince !== null,
        share: used / job.limitSeconds!,
        left: Math.max(0, job.limitSeconds! - used),
      };
    })
    .filter(({ share }) => share >= CLOSE_SHARE)
    .toSorted((a, b) => a.left - b.left);
  return (
    <ListCard
      title="Close to the time limit"
      summary={`Running jobs past ${CLOSE_SHARE * 100}% of theirs`}
      EmptyIcon={Timer}
      emptyText="No job is short of time."
      total={close.length}
    >
      {close.slice(0, MOST_LISTED).map(({ job, isStale, share, left }) => (
        <JobItem
          key={job.id}
          job={job}
          detail={`${Math.floor(share * 100)}% of ${formatDuration(job.limitSeconds!)}${isStale ? ' when checked' : ''}`}
          side={
            <span className="time-left numeric">
              {formatDuration(left, left < 3600 ? 1 : 2)} left
              <Meter share={share} warns={share >= WARNING_SHARE} />
            </span>
          }
        />
      ))}
    </ListCard>
  );
}
