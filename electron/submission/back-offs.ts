// What the dispatcher has learnt from submissions that did not go in, and when each kind may be tried again.
import { countOf } from '../../shared/format/ranges.ts';
import type { JobRecord } from '../store/records.ts';
import { lastSubmission } from '../jobs/summary.ts';

/** Jobs that we cannot see may also count towards the scheduler's limit. */
const LIMIT_RETRY_MS = 300_000;
const FIRST_FOLDER_PAUSE_MS = 30_000;
const LONGEST_FOLDER_PAUSE_MS = 600_000;

interface QueueLimit {
  reason: string;
  retryAt: number;
  /** The size of the submission that was refused. A smaller one may still fit. */
  tasks: number;
  /** The most live tasks seen since then; fewer means there may be room. */
  liveTasks: number;
}

function sizeOf(job: JobRecord): number {
  const { indexes, rest, maxTasks = Infinity } = lastSubmission(job);
  return indexes ? Math.min(maxTasks, countOf(indexes) + countOf(rest)) : 1;
}

/** The scheduler's own limits on queued jobs, by the group of jobs that count against each. */
export class QueueLimits {
  readonly #byGroup = new Map<string, QueueLimit>();

  get isAnyKnown(): boolean {
    return this.#byGroup.size > 0;
  }

  has(group: string): boolean {
    return this.#byGroup.has(group);
  }

  /** `job` is as it waits again. */
  refused(group: string, job: JobRecord, liveTasks: number): void {
    const { reason } = lastSubmission(job);
    // Without a reason to wait, it has been cut smaller and goes again at once.
    if (reason === null) return;
    const retryAt = performance.now() + LIMIT_RETRY_MS;
    this.#byGroup.set(group, { reason, retryAt, tasks: sizeOf(job), liveTasks });
  }

  accepted(group: string): void {
    this.#byGroup.delete(group);
  }

  reasonToWait(group: string, job: JobRecord, liveTasks: number): string | null {
    const limit = this.#byGroup.get(group);
    if (!limit || sizeOf(job) < limit.tasks) return null;
    limit.liveTasks = Math.max(limit.liveTasks, liveTasks);
    return liveTasks < limit.liveTasks || performance.now() >= limit.retryAt ? null : limit.reason;
  }
}

/** Jobs that would touch the same folders. */
function placeOf(job: JobRecord): string {
  const { workdir, logs } = lastSubmission(job).description;
  return JSON.stringify([workdir, logs]);
}

/** Folders that did not answer. Each is tried again by one job, ever more seldom. */
export class HungFolders {
  readonly #paced: (ms: number) => number;
  readonly #byPlace = new Map<string, { reason: string; pauseMs: number; retryAt: number }>();

  constructor(paced: (ms: number) => number) {
    this.#paced = paced;
  }

  hung(job: JobRecord, reason: string): void {
    const pauseMs = this.#byPlace.get(placeOf(job))?.pauseMs ?? FIRST_FOLDER_PAUSE_MS;
    this.#byPlace.set(placeOf(job), { reason, pauseMs, retryAt: performance.now() + this.#paced(pauseMs) });
  }

  answered(job: JobRecord): void {
    this.#byPlace.delete(placeOf(job));
  }

  /** Null for the first job that asks once the pause is over. */
  reasonToWait(job: JobRecord): string | null {
    const known = this.#byPlace.size > 0 && this.#byPlace.get(placeOf(job));
    if (!known) return null;
    if (performance.now() < known.retryAt) return known.reason;
    known.pauseMs = Math.min(LONGEST_FOLDER_PAUSE_MS, 2 * known.pauseMs);
    known.retryAt = performance.now() + this.#paced(known.pauseMs);
    return null;
  }
}
