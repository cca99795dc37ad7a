// The one place that decides what an event is, for the alerts that Jobdeck itself sends.
import { formatDuration } from '../../shared/format/duration.ts';
import { soleIndex } from '../../shared/format/ranges.ts';
import { plural } from '../../shared/format/words.ts';
import { hasFailures, isFailure, isFinal, jobNumber, type JobState, usedBy } from '../../shared/model/job.ts';
import { titleOf } from '../../shared/model/pipeline.ts';
import { parseToken } from '../../shared/model/scheduler-status.ts';
import type { WebhookEventKind } from '../../shared/model/webhook.ts';
import type { RunSummary } from '../../shared/model/workflow.ts';
import { settledAt } from '../jobs/repository.ts';
import { lastSubmission, partsOf, summarize } from '../jobs/summary.ts';
import { describeEnd, JUST_SUBMITTED_MS, kindOfEnd, wordsForEnd } from '../notifications/wording.ts';
import type { PipelineEvent } from '../pipelines/events.ts';
import { describePipelineEvent } from '../pipelines/wording.ts';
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
  /** The files by which a job that tells of them itself claims this event, and its subject's end. Null where no job would. */
  claims: { own: string; end: string } | null;
  /** For a job that Jobdeck on another computer sees too: a name on which both agree, and the key of the job if one of them submitted it. */
  outside?: { name: string; foreignKey: string };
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

/** As call.sh names it. */
const endKeyOf = (owner: string, round: number): string => `${owner}.${round}.end`;

function claimsIn(root: string, key: string, endKey: string): WebhookEvent['claims'] {
  return { own: `${webhookFolder(root)}/${key}`, end: `${webhookFolder(root)}/${endKey}` };
}

function asSeenByAll(
  { submissions: [first] }: JobRecord,
  { kind, isEnd }: WebhookEvent,
): WebhookEvent['outside'] {
  const { schedulerId, notBefore, foreignToken = '' } = first!;
  return {
    name: `${schedulerId}.${notBefore}.${isEnd ? 'end' : kind}`.replace(/[^\w.]/g, '_'),
    foreignKey: parseToken(foreignToken)?.key ?? '',
  };
}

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
  const endKey = own ? endKeyOf(partOf?.run ?? own.key, partOf ? 0 : retries) : `${subject}.end`;
  const wasSent = record.submissions.some(({ sent }) => sent);
  const common = (
    key: string,
  ): Pick<WebhookEvent, 'key' | 'subject' | 'name' | 'schedulerId' | 'claims'> => ({
    key,
    subject,
    name,
    schedulerId: partOf ? null : (job.schedulerIds.at(-1) ?? null),
    claims: own && wasSent ? claimsIn(rootOfJob(own.folder), key, endKey) : null,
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

  const goesOn = run && !partOf?.isLast ? run.endedAt === null : !isFinal(state);
  const failed =
    goesOn && hasFailures(job) && !(own && mayRetry(own.request, retries))
      ? partsOf(record).find(
          ({ status, submission }) => submission.retries === retries && isFailure(status.state),
        )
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
    const hasRun = startedAt !== null || (job.continuation !== null && job.totalSeconds !== null);
    const wasJustRefused = schedulerId === null && Date.now() - record.createdAt < JUST_SUBMITTED_MS;
    events.push({
      ...common(endKey),
      // A job that is requeued after its end ends once more. It frees the claim when it starts.
      key: own && !job.taskCounts ? `${endKey}.${job.attempts}` : endKey,
      kind: kindOfEnd(job) === 'failed' ? 'failure' : 'end',
      isEnd: true,
      outcome: state,
      at: job.endedAt ? Date.parse(job.endedAt) : (settledAt(record) ?? Date.now()),
      title: `${name} ${wordsForEnd(state)}`,
      facts: job.taskCounts
        ? present([describeEnd(job)])
        : present([
            job.reason,
            hasRun ? ranFor(usedBy(job, job.elapsedSeconds)) : state !== 'unknown' && 'It never started',
          ]),
      log: hasRun && !job.taskCounts ? { job: record.id } : null,
      isKnownToUser: wasJustRefused || (record.stop?.state === 'cancelled' && !hasRun),
    });
  }
  return own ? events : events.map((event) => ({ ...event, outside: asSeenByAll(record, event) }));
}

/** `root` is the cluster's folder, in which the run's last job may have claimed its end. */
export function eventsOfRun(run: RunSummary, root: string): WebhookEvent[] {
  const { id, state, reason, startedAt, endedAt, counts } = run;
  if (endedAt === null || state === 'running' || state === 'paused') return [];
  const [key, name, at] = [endKeyOf(id, 0), shortName(run.name), Date.parse(endedAt)];
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return [
    {
      key,
      subject: id,
      kind: state === 'failed' ? 'failure' : 'end',
      isEnd: true,
      outcome: state,
      at,
      name,
      title: `${name} ${wordsForEnd(state)}`,
      facts: present([
        reason,
        `${counts.succeeded} of ${plural(total, 'task')} succeeded`,
        ranFor((at - Date.parse(startedAt)) / 1000),
      ]),
      schedulerId: null,
      claims: claimsIn(root, key, key),
      log: null,
      isKnownToUser: state === 'cancelled',
    },
  ];
}

/** `leader` is the job that stands for the pipeline. A head that Jobdeck submitted tells of the end itself, also with the laptop shut. */
export function eventsOfPipeline(told: PipelineEvent, leader: JobRecord): WebhookEvent[] {
  const { pipeline } = told;
  const { own } = leader;
  const isEnd = told.kind === 'end';
  if (own && isEnd) return [];
  const { isFailure: hasFailed, state, title, facts } = describePipelineEvent(told, wordsForEnd);
  const subject = own ? subjectOf(own.key, own.request, lastSubmission(leader).retries) : pipeline.id;
  const event: WebhookEvent = {
    key: `${pipeline.id}.${isEnd ? state : 'first'}`,
    subject,
    kind: hasFailed ? 'failure' : 'end',
    isEnd,
    outcome: state,
    at: pipeline.endedAt ? Date.parse(pipeline.endedAt) : Date.now(),
    name: shortName(titleOf(pipeline)),
    title: title
      .replace(/\p{Cc}/gu, ' ')
      .slice(0, 200)
      .toWellFormed(),
    facts,
    schedulerId: null,
    claims: null,
    log:
      isEnd || !told.failure.jobId || pipeline.tool === 'submitit' || pipeline.tool === 'hydra'
        ? null
        : { job: jobNumber(told.failure.jobId) },
  };
  return [own ? event : { ...event, outside: asSeenByAll(leader, event) }];
}
