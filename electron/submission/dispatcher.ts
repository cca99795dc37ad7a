import { messageOf, toFailure } from '../../shared/model/failure.ts';
import type { JobState } from '../../shared/model/job.ts';
import type { SubmitEvent } from '../jobs/submit-events.ts';
import { type JobUpdate, submitUpdate } from '../jobs/repository.ts';
import type { AccountingReader } from '../monitor/accounting-reader.ts';
import type { PollStatus } from '../monitor/poll-status.ts';
import { type JobLimit, jobLimitOf } from './job-limit.ts';
import { type ClusterContext, submissionDirectory } from '../jobs/cluster-context.ts';
import { paced } from '../jobs/pace.ts';
import { isLive, lastSubmission, liveSubmissions, summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { precedence, skipUpdates } from './after.ts';
import { HungFolders, QueueLimits } from './back-offs.ts';
import { replyIn, type PreparedJob, submitCommand } from './claim.ts';
import { earlierLogsFile } from './earlier-logs.ts';
import { codeReason } from './job-code.ts';
import { inputsReason } from './job-inputs.ts';
import { unmetParent } from './parents.ts';
import { prepare, type Prepared } from './prepare.ts';

const MAX_REQUESTS = 4;
/** A request costs the login node as many processes as a job does, so a backlog shares them. */
const MAX_JOBS_PER_REQUEST = 20;
/** Lets a burst of submissions finish before the queue is asked about them. */
const POLL_DELAY_MS = 1000;

const hasParents = (job: JobRecord): boolean => Boolean(job.own?.request.after.length);
const isUnsent = (job: JobRecord): boolean => ['waiting', 'sending'].includes(lastSubmission(job).phase);

const IN_SCHEDULER: JobState[] = ['queued', 'held', 'running', 'suspended', 'blocked', 'finishing'];

function liveTasksOf(job: JobRecord): number {
  const { state, taskCounts } = summarize(job);
  const counts = taskCounts ?? { [state]: 1 };
  return IN_SCHEDULER.reduce((sum, live) => sum + (counts[live] ?? 0), 0);
}

/** The directory of the try before this one, if that made no job and so was not kept. */
function discardedBy(job: JobRecord): string | null {
  const number = lastSubmission(job).number - 1;
  const isKept = number === 0 || job.submissions.some((submission) => submission.number === number);
  return isKept ? null : submissionDirectory(job.own!.folder, { number });
}

interface Outgoing extends PreparedJob {
  job: JobRecord;
}

interface Options {
  polls: PollStatus;
  /** Asked about parents that no poll has seen. */
  accounting: AccountingReader;
  /** Whether the jobs of this workflow run are kept back. */
  isPaused: (run: string) => boolean;
  onSent: (error?: unknown) => void;
}

/** Submits unsubmitted jobs, oldest first, a few at a time and within the cluster's limits. */
export class Dispatcher {
  readonly #cluster: ClusterContext;
  readonly #polls: PollStatus;
  readonly #accounting: AccountingReader;
  readonly #isPaused: (run: string) => boolean;
  readonly #onSent: (error?: unknown) => void;
  /** By job id: the request that carries it. */
  readonly #inFlight = new Map<number, Promise<void>>();
  readonly #queueLimits = new QueueLimits();
  readonly #hungFolders = new HungFolders((ms) => paced(this.#cluster.record, ms));
  /** By job id, once known. */
  readonly #limitGroups = new Map<number, string>();
  /** By job id: those that wait for a poll to tell more of a parent. */
  readonly #awaitingPoll = new Map<number, { reason: string; checkedAt: number | null }>();
  /** One while the scheduler refuses or is slow, as the rest of a request would only come back untried. */
  #jobsPerRequest = MAX_JOBS_PER_REQUEST;
  #lastUnansweredAt = -Infinity;

  constructor(cluster: ClusterContext, { polls, accounting, isPaused, onSent }: Options) {
    this.#cluster = cluster;
    this.#polls = polls;
    this.#accounting = accounting;
    this.#isPaused = isPaused;
    this.#onSent = onSent;
  }

  /** `obstacle` is why the cluster cannot be reached, if that is known. */
  pump(obstacle: string | null): void {
    const { repository, record } = this.#cluster;
    repository.record(skipUpdates(this.#cluster, repository.where(record.name, hasParents)));
    if (repository.where(record.name, isUnsent).length === 0) return;
    const live = repository.where(record.name, isLive);
    const idle = Map.groupBy(
      live.filter((job) => job.own && !this.#inFlight.has(job.id)),
      (job) => lastSubmission(job).phase,
    );
    const updates: JobUpdate[] = (idle.get('sending') ?? []).map((job) =>
      submitUpdate(job, { kind: 'unanswered', reason: 'Jobdeck stopped while submitting it' }),
    );
    const liveTasks = this.#liveTasks();
    const isRecovering = this.#lastUnansweredAt > this.#polls.goodPollStart;
    const limit = jobLimitOf(this.#cluster);
    let used = live.reduce((sum, job) => sum + this.#occupied(limit, job), 0);
    const ready: JobRecord[] = [];

    for (const job of idle.get('waiting') ?? []) {
      const { server } = lastSubmission(job);
      const ownReason =
        (this.#isPaused(job.own?.request.partOf?.run ?? '') ? 'Its workflow is paused' : null) ??
        codeReason(job) ??
        inputsReason(job) ??
        this.#parentReason(job) ??
        this.#queueLimits.reasonToWait(this.#limitGroups.get(job.id) ?? '\0', job, liveTasks) ??
        this.#hungFolders.reasonToWait(job);
      const needed = ownReason ? 0 : this.#occupied(limit, job, 1) - this.#occupied(limit, job);
      used += needed;
      const outage = obstacle ?? (isRecovering ? 'Waiting for the scheduler to answer again' : null);
      const isReached = this.#polls.reaches(server);
      const reason =
        (server === null ? outage : isReached ? null : (outage ?? `Waiting for ${server} to answer`)) ??
        ownReason ??
        (needed > 0 && used > limit.max ? limit.reason : null);
      if (reason !== lastSubmission(job).reason) updates.push(submitUpdate(job, { kind: 'delayed', reason }));
      if (reason === null && isReached) ready.push(job);
    }
    repository.record(updates);
    for (const jobs of this.#nextRequests(ready)) this.#start(jobs, liveTasks);
  }

  async drain(): Promise<void> {
    await Promise.all(this.#inFlight.values());
  }

  /** Its share of the user's limit, with `more` further submissions. */
  #occupied(limit: JobLimit, job: JobRecord, more = 0): number {
    if (!job.own) return 0;
    const { phase, resources } = lastSubmission(job);
    const isGoingIn =
      phase === 'sending' || phase === 'unconfirmed' || (phase === 'waiting' && this.#inFlight.has(job.id));
    return limit.share(liveSubmissions(job).length + Number(isGoingIn) + more, resources.cpus ?? 1);
  }

  #liveTasks(): number {
    const { repository, record } = this.#cluster;
    return repository.where(record.name, isLive).reduce((sum, job) => sum + liveTasksOf(job), 0);
  }

  #parentReason(job: JobRecord): string | null {
    const awaited = this.#awaitingPoll.get(job.id);
    if (awaited?.checkedAt === this.#cluster.record.checkedAt) return awaited.reason;
    const turn = precedence(this.#cluster, job);
    return 'reason' in turn ? turn.reason : null;
  }

  /** Few jobs go one to a request. Of many, one request's worth is prepared at a time, which keeps the thread free. */
  #nextRequests(ready: JobRecord[]): JobRecord[][] {
    const free = MAX_REQUESTS - new Set(this.#inFlight.values()).size;
    if (free <= 0) return [];
    if (this.#queueLimits.isAnyKnown) return this.#inFlight.size === 0 && ready[0] ? [[ready[0]]] : [];
    if (ready.length <= MAX_REQUESTS) return ready.slice(0, free).map((job) => [job]);
    return [ready.slice(0, Math.min(this.#jobsPerRequest, Math.ceil(ready.length / MAX_REQUESTS)))];
  }

  #start(jobs: JobRecord[], liveTasks: number): void {
    // Deferred, so that the jobs count as in flight before anything is recorded of them.
    const sending = Promise.resolve()
      .then(() => this.#send(jobs, liveTasks))
      .then(
        () => undefined,
        (error: unknown) => error,
      )
      .then((error) => {
        for (const { id } of jobs) this.#inFlight.delete(id);
        this.#onSent(error);
      });
    for (const { id } of jobs) this.#inFlight.set(id, sending);
  }

  /** Null where the job cannot go after all. */
  async #prepare(job: JobRecord): Promise<Outgoing | null> {
    const cluster = this.#cluster;
    const keepBack = (event: SubmitEvent): null => {
      cluster.repository.record([submitUpdate(job, event)]);
      return null;
    };
    const turn = precedence(cluster, job);
    if ('reason' in turn) return null;
    let prepared: Prepared;
    try {
      prepared = prepare(cluster, job.own!, lastSubmission(job), {
        ...turn,
        cancelled: job.taskStop?.indexes ?? [],
        earlierLogs: (indexes) => earlierLogsFile(cluster, job, indexes),
      });
    } catch (error) {
      return keepBack({
        kind: 'answered',
        outcome: { kind: 'refused', failure: toFailure(error) },
        clusterTime: null,
      });
    }
    const { limitGroup } = prepared.plan;
    const isNewToGroup = !this.#limitGroups.has(job.id);
    this.#limitGroups.set(job.id, limitGroup);
    // The next round holds it back with the rest of its group, without asking the scheduler.
    if (isNewToGroup && this.#queueLimits.has(limitGroup)) return null;

    const { checkedAt } = cluster.record;
    const obstacle = await unmetParent(cluster, this.#accounting, prepared.plan);
    if (obstacle?.kind === 'delayed') {
      if (!this.#awaitingPoll.has(job.id)) this.#polls.askEarly('user');
      this.#awaitingPoll.set(job.id, { reason: obstacle.reason, checkedAt });
    } else this.#awaitingPoll.delete(job.id);
    return obstacle
      ? keepBack(obstacle)
      : { job, prepared, request: job.own!.request, discarded: discardedBy(job) };
  }

  /** Comes before anything is sent. Returns those that no cancel has overtaken. */
  #commit(candidates: Outgoing[]): Outgoing[] {
    const { repository } = this.#cluster;
    const unchanged = candidates.filter(({ job }) => repository.get(job.id)?.taskStop === job.taskStop);
    repository.record(
      unchanged.map(({ job, prepared: { command, wrapper, chunk, plan } }) => {
        const planned = { ...chunk, description: plan.description, server: plan.server };
        return submitUpdate(job, { kind: 'sending', command, wrapper, planned });
      }),
    );
    return unchanged.filter(({ job }) => lastSubmission(repository.get(job.id)!).phase === 'sending');
  }

  async #send(jobs: JobRecord[], liveTasks: number): Promise<void> {
    const cluster = this.#cluster;
    const candidates = await Promise.all(jobs.map((job) => this.#prepare(job)));
    const committed = this.#commit(candidates.filter((candidate) => candidate !== null));
    if (committed.length === 0) return;
    const events = await cluster.link.run(submitCommand(cluster, committed)).then(
      (output) => committed.map(({ prepared }) => replyIn(cluster, output, prepared.token, prepared.workdir)),
      (error: unknown) =>
        committed.map((): SubmitEvent => ({ kind: 'unanswered', reason: messageOf(error) })),
    );
    const wentWell = events.every((event) => event.kind === 'answered' && event.outcome.kind === 'accepted');
    this.#jobsPerRequest = wentWell ? Math.min(MAX_JOBS_PER_REQUEST, this.#jobsPerRequest + 1) : 1;
    // Those that went in side by side with these may have taken the last of the room.
    const sideBySide = this.#inFlight.size - jobs.length;
    const inQueue = wentWell ? liveTasks : Math.max(liveTasks, this.#liveTasks() + sideBySide);
    cluster.repository.record(
      committed.map(({ job }, position) => {
        const event = events[position]!;
        return submitUpdate(
          job,
          event.kind === 'answered' ? { ...event, liveTasks: inQueue + position } : event,
        );
      }),
    );
    committed.forEach(({ job, prepared }, position) =>
      this.#learnFrom(events[position]!, job, prepared.plan.limitGroup, liveTasks + position),
    );
  }

  #learnFrom(event: SubmitEvent, job: JobRecord, limitGroup: string, liveTasks: number): void {
    if (event.kind === 'untried') return;
    if (event.kind === 'hung') return this.#hungFolders.hung(job, event.reason);
    this.#hungFolders.answered(job);
    const { repository } = this.#cluster;
    const outcome = event.kind === 'answered' ? event.outcome : null;
    if (outcome?.kind === 'over-limit')
      return this.#queueLimits.refused(limitGroup, repository.get(job.id) ?? job, liveTasks);
    if (outcome?.kind === 'parent-gone')
      this.#awaitingPoll.set(job.id, {
        reason: `Waiting to learn what became of a parent (${outcome.reason})`,
        checkedAt: this.#cluster.record.checkedAt,
      });
    this.#limitGroups.delete(job.id);
    if (outcome?.kind === 'accepted') this.#queueLimits.accepted(limitGroup);
    if (!outcome || (outcome.kind === 'unclear' && outcome.transient))
      this.#lastUnansweredAt = performance.now();
    if (outcome?.kind !== 'refused') this.#polls.askEarly('user', POLL_DELAY_MS);
  }
}
