// The one place that decides what an event is, for the alerts that Jobdeck itself sends.
import { formatDuration } from '../../shared/format/duration.ts';
import { soleIndex } from '../../shared/format/ranges.ts';
import { plural } from '../../shared/format/words.ts';
import { hasFailures, isFailure, isFinal, type JobState } from '../../shared/model/job.ts';
import type { WebhookEventKind } from '../../shared/model/webhook.ts';
import type { RunSummary } from '../../shared/model/workflow.ts';
import { settledAt } from '../jobs/repository.ts';
import { lastSubmission, partsOf, summarize } from '../jobs/summary.ts';
import { describeEnd, JUST_SUBMITTED_MS, kindOfEnd, wordsForEnd } from '../notifications/wording.ts';
import type { JobRecord } from '../store/records.ts';
import { mayRetry, rootOfJob, shortName, subjectOf, TEST_JOB_NAME, webhookFolder } from './subjects.ts';

/** It is stored while it is due. */
export interface WebhookEvent {
  /** Events of a cluster with the same key are one, and the first that is seen counts. */
  key: string;
  /** The job, sweep or run. Its end makes its other events needless, if they have not gone yet. */
  subject: string;
  kind: WebhookEventKind;
  isEnd: boolean;
  outcome: JobState;
  at: number;
  name: string;
  title: string;
  facts: string[];
  schedulerId: string | null;
  /** The file by which a job that tells of this itself claims it. Null where no job would. */
  claim: string | null;
  /** Whose log goes with it, on request. */
  log: { job: number; task?: number } | null;
  /** The user has done or seen it in Jobdeck. */
  isKnownToUser?: boolean;
}

export type RunOf = (id: string) => RunSummary | undefined;

const present = (facts: (string | null | false)[]): string[] =>
  facts.filter((fact) => typeof fact === 'string');
const ranFor = (seconds: number | null): string | null =>
  seconds === null ? null : `Ran for ${formatDuration(seconds)}`;

/** All that has happened to the job so far. A workflow's jobs share their start and first failure, and its end is the run's. */
export function eventsOfJob(record: JobRecord, runOf: RunOf): WebhookEvent[] {
  const job = summarize(record);
  const { own } = record;
  const { partOf, state, startedAt, schedulerId } = job;
  const run = partOf && runOf(partOf.run);
  if (record.deletion || job.name === TEST_JOB_NAME || (partOf && run?.cluster !== job.cluster)) return [];

  const { retries } = lastSubmission(record);
  const subject = own ? subjectOf(own.key, own.request, retries) : job.id;
  const name = shortName(partOf?.workflow ?? job.name);
  const wasSent = record.submissions.some(({ sent }) => sent);
  const common = (key: string): Pick<WebhookEvent, 'key' | 'subject' | 'name' | 'schedulerId' | 'claim'> => ({
    key,
    subject,
    name,
    schedulerId: partOf ? null : (job.schedulerIds.at(-1) ?? null),
    claim: own && wasSent ? `${webhookFolder(rootOfJob(own.folder))}/${key}` : null,
  });
  const events: WebhookEvent[] = [];

  if (startedAt && state !== 'skipped')
    events.push({
      ...common(`${subject}.start`),
      kind: 'start',
      isEnd: false,
      outcome: 'running',
      at: Date.parse(startedAt),
      title: `${name} started`,
      facts: present([job.hosts && `On ${shortName(job.hosts)}`]),
      log: null,
    });

  const goesOn = run ? run.endedAt === null : !isFinal(state);
  const failed =
    goesOn && hasFailures(job) && !(own && mayRetry(own.request, retries))
      ? partsOf(record).find(({ status }) => isFailure(status.state))
      : undefined;
  if (failed) {
    const { status, indexes } = failed;
    const task = soleIndex(indexes) ?? indexes?.[0]?.[0];
    events.push({
      ...common(`${subject}.failure`),
      kind: 'failure',
      isEnd: false,
      outcome: status.state,
      at: status.endedAt ?? Date.now(),
      title: `${name}: ${partOf ? shortName(partOf.step) : `task ${task}`} ${wordsForEnd(status.state)}`,
      facts: present([status.reason, ranFor(status.elapsedSeconds)]),
      log: { job: record.id, task },
    });
  }

  if (isFinal(state) && !partOf) {
    const end = common(own ? `${own.key}.${retries}.end` : `${subject}.end`);
    const wasJustRefused = schedulerId === null && Date.now() - record.createdAt < JUST_SUBMITTED_MS;
    events.push({
      ...end,
      // A job that is requeued after its end ends once more. It frees the claim when it starts.
      key: own && !job.taskCounts ? `${end.key}.${job.attempts}` : end.key,
      kind: kindOfEnd(job) === 'failed' ? 'failure' : 'end',
      isEnd: true,
      outcome: state,
      at: job.endedAt ? Date.parse(job.endedAt) : (settledAt(record) ?? Date.now()),
      title: `${name} ${wordsForEnd(state)}`,
      facts: job.taskCounts
        ? present([describeEnd(job)])
        : present([
            job.reason,
            startedAt ? ranFor(job.elapsedSeconds) : state !== 'unknown' && 'It never started',
          ]),
      log: startedAt && !job.taskCounts ? { job: record.id } : null,
      isKnownToUser: wasJustRefused || (record.stop?.state === 'cancelled' && !startedAt),
    });
  }
  return events;
}

export function eventsOfRun({
  id,
  name,
  state,
  reason,
  startedAt,
  endedAt,
  counts,
}: RunSummary): WebhookEvent[] {
  if (endedAt === null || state === 'running' || state === 'paused') return [];
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return [
    {
      key: `${id}.end`,
      subject: id,
      kind: state === 'failed' ? 'failure' : 'end',
      isEnd: true,
      outcome: state,
      at: Date.parse(endedAt),
      name: shortName(name),
      title: `${shortName(name)} ${wordsForEnd(state)}`,
      facts: present([
        reason,
        `${counts.succeeded} of ${plural(total, 'task')} succeeded`,
        `Workflow run ${id}, begun ${new Date(startedAt).toLocaleString('sv').slice(0, 16)}`,
      ]),
      schedulerId: null,
      claim: null,
      log: null,
      isKnownToUser: state === 'cancelled',
    },
  ];
}
