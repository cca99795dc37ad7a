import { isFinal, type Job, jobNumber } from '../../shared/model/job.ts';
import type { Tool } from '../../shared/model/pipeline.ts';
import type { MemberFacts, PipelineRecord } from '../store/pipeline-store.ts';

const MINUTE_MS = 60_000;
/** Schedulers cut times to whole seconds, and nodes' clocks differ a little. */
export const SLACK_MS = 2000;

/** For how long a tool may have no job in the queue, and yet submit another. */
export const PAUSE_MS: Record<Tool, number> = {
  snakemake: 10 * MINUTE_MS,
  nextflow: 10 * MINUTE_MS,
  submitit: MINUTE_MS,
  hydra: MINUTE_MS,
  dask: 2 * MINUTE_MS,
};

export interface Member {
  job: Job;
  facts: MemberFacts;
}

export function timeOf(instant: string | null): number | null {
  return instant === null ? null : Date.parse(instant);
}

/** One run of a tool, and its jobs as they last were. */
export class Run {
  record: PipelineRecord;
  readonly members = new Map<number, Member>();
  readonly live = new Set<number>();
  /** On the cluster's clock. They only ever widen, so that placing a job costs the same in a run of any size. */
  firstSubmittedAt = Infinity;
  lastSubmittedAt = 0;
  lastEndedAt = 0;

  constructor(record: PipelineRecord) {
    this.record = record;
  }

  get id(): string {
    return `p${this.record.id}`;
  }

  /** One plain submitit job is all that its call submitted. One job of any other tool may be the first of many. */
  get isGuess(): boolean {
    const { log, key, tool } = this.record;
    return !log && !key && (this.members.size > 1 || (tool !== 'submitit' && tool !== 'hydra'));
  }

  get activeAt(): number {
    return Math.max(this.lastSubmittedAt, this.lastEndedAt, this.record.grewAt);
  }

  put(member: Member): void {
    const { id, state, submittedAt, endedAt } = member.job;
    this.members.set(jobNumber(id), member);
    if (isFinal(state)) this.live.delete(jobNumber(id));
    else this.live.add(jobNumber(id));
    this.firstSubmittedAt = Math.min(this.firstSubmittedAt, timeOf(submittedAt) ?? Infinity);
    this.lastSubmittedAt = Math.max(this.lastSubmittedAt, timeOf(submittedAt) ?? 0);
    this.lastEndedAt = Math.max(this.lastEndedAt, timeOf(endedAt) ?? 0);
  }

  drop(job: number): void {
    this.members.delete(job);
    this.live.delete(job);
  }

  /** For after jobs have left. */
  narrow(): void {
    [this.firstSubmittedAt, this.lastSubmittedAt, this.lastEndedAt] = [Infinity, 0, 0];
    for (const member of this.members.values()) this.put(member);
  }

  /** Whether its head job has been requeued or run again since, so that the job's state is no longer this run's. */
  isOutlivedBy({ attempts, startedAt }: Job): boolean {
    return attempts > 1 && (timeOf(startedAt) ?? Infinity) > this.firstSubmittedAt + SLACK_MS;
  }

  /** Whether this job ran so close to the others that it may be one of them. */
  isNear({ submittedAt, endedAt }: Job): boolean {
    const { tool } = this.record;
    const from = timeOf(submittedAt) ?? Date.now();
    // submitit hands over all of its jobs at once; the others go on as their jobs end.
    const isAtOnce = tool === 'submitit' || tool === 'hydra';
    const until = isAtOnce ? from : (timeOf(endedAt) ?? Infinity);
    const ownUntil = isAtOnce ? this.lastSubmittedAt : this.live.size > 0 ? Infinity : this.activeAt;
    return from <= ownUntil + PAUSE_MS[tool] && until >= this.firstSubmittedAt - PAUSE_MS[tool];
  }
}
