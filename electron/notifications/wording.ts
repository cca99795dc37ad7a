import { clusterLabel } from '../../shared/model/cluster.ts';
import { groupTitle, type NotificationKind } from '../../shared/api/notifications.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { plural, someOf } from '../../shared/format/words.ts';
import { elapsedAt, type Job, type JobState, usedBy } from '../../shared/model/job.ts';
import type { UsageAlert } from '../../shared/model/usage.ts';
import { leadingJobOf, titleOf } from '../../shared/model/pipeline.ts';
import type { PipelineEvent } from '../pipelines/events.ts';
import { describePipelineEvent } from '../pipelines/wording.ts';
import type { NewNotification } from '../store/notification-store.ts';

/** More jobs than this at once, of one kind, make one notification. */
export const MAX_APART = 3;
/** A refusal this soon after submitting is already on the user's screen. */
export const JUST_SUBMITTED_MS = 5000;

const ENDINGS: Partial<Record<JobState, string>> = {
  timed_out: 'ran out of time',
  out_of_memory: 'ran out of memory',
  cancelled: 'was cancelled',
  skipped: 'was skipped',
  unknown: 'is gone, and how it ended is unknown',
};

/** What follows a job's name. */
export const wordsForEnd = (state: JobState): string => ENDINGS[state] ?? state;

export function kindOfEnd({ state }: Job): NotificationKind {
  return ['succeeded', 'cancelled', 'skipped'].includes(state) ? 'ended' : 'failed';
}

export function describeEnd(job: Job): string | null {
  const { state, reason, taskCounts, elapsedSeconds } = job;
  if (state !== 'succeeded') return reason?.replace(/\.$/, '') ?? null;
  if (taskCounts) return plural(taskCounts.succeeded ?? 0, 'task');
  const seconds = usedBy(job, elapsedSeconds);
  return seconds === null ? null : `Took ${formatDuration(seconds)}`;
}

function describeTimeLeft(job: Job, now: number): string {
  const limit = job.limitSeconds!;
  const left = formatDuration(Math.max(0, limit - elapsedAt(job, now)!));
  return `${job.taskCounts ? 'A task has ' : ''}${left} left of ${formatDuration(limit)}`;
}

const ALERT_TITLES: Record<UsageAlert['kind'], string> = {
  memory: 'is close to its memory limit',
  'idle-gpu': 'leaves a GPU idle',
  'idle-session': 'sits idle',
  'one-core': 'leaves its CPUs idle',
};

/** A title, and then facts. */
function describeOne(kind: NotificationKind, job: Job, now: number): (string | null)[] {
  const { name, state, partOf, alerts } = job;
  if (kind === 'time') return [`${name} is nearly out of time`, describeTimeLeft(job, now)];
  if (kind === 'ready') return [`${name} is ready`, 'Open it, and choose Connect'];
  if (kind === 'usage')
    return [`${name} ${ALERT_TITLES[alerts[0]!.kind]}`, ...alerts.map(({ message }) => message)];
  return [`${name} ${wordsForEnd(state)}`, describeEnd(job), partOf && `Workflow ${partOf.workflow}`];
}

function notificationOf(kind: NotificationKind, jobs: Job[], now: number): NewNotification {
  const job = jobs[0]!;
  const { state } = job;
  const places = someOf([...new Set(jobs.map(({ cluster }) => clusterLabel(cluster)))]);
  const [title, ...facts] =
    jobs.length > 1
      ? [groupTitle(kind, jobs.length), someOf([...new Set(jobs.map((each) => each.name))])]
      : describeOne(kind, job, now);
  return {
    kind,
    state: jobs.every((other) => other.state === state) ? state : null,
    title: title!,
    body: [...facts, places].filter(Boolean).join(' · '),
    jobIds: jobs.map(({ id }) => id),
    createdAt: new Date(now).toISOString(),
  };
}

export function notificationsOf(kind: NotificationKind, jobs: Job[], now: number): NewNotification[] {
  return (jobs.length > MAX_APART ? [jobs] : jobs.map((job) => [job])).map((group) =>
    notificationOf(kind, group, now),
  );
}

export function notificationsOfPipelines(events: PipelineEvent[], now: number): NewNotification[] {
  const told = events.map((event) => ({
    pipeline: event.pipeline,
    ...describePipelineEvent(event, wordsForEnd),
  }));
  return [...Map.groupBy(told, ({ isFailure }) => (isFailure ? 'failed' : 'ended'))].flatMap(
    ([kind, group]) => {
      const common = { kind, createdAt: new Date(now).toISOString() } as const;
      if (group.length > MAX_APART)
        return {
          ...common,
          state: null,
          title: `${plural(group.length, 'pipeline')} ${kind === 'failed' ? 'have failures' : 'ended'}`,
          body: someOf([...new Set(group.map(({ pipeline }) => titleOf(pipeline)))]),
          jobIds: group.map(({ pipeline }) => leadingJobOf(pipeline)),
        };
      return group.map(({ pipeline, state, title, facts }): NewNotification => ({
        ...common,
        state,
        title,
        body: [...facts, clusterLabel(pipeline.cluster)].join(' · '),
        jobIds: [leadingJobOf(pipeline)],
        pipelineId: pipeline.id,
      }));
    },
  );
}
