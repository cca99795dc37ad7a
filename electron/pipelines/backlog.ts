import { hasPassed } from '../jobs/clock.ts';

/** A link that breaks after a poll must not keep its news back for long. */
const LONGEST_WAIT_MS = 60_000;

interface Batch {
  /** When a job first changed that is, or may be, a run's. Without such a job, no log can explain the others. */
  since: number | null;
  jobs: Set<number>;
}

const emptyBatch = (): Batch => ({ since: null, jobs: new Set() });

/** The jobs that have changed since the tools' logs were last looked at. */
export class Backlog {
  #inLook = emptyBatch();
  #next = emptyBatch();

  add(job: number, mayBeOfRun: boolean): void {
    this.#next.jobs.add(job);
    if (mayBeOfRun) this.#next.since ??= Date.now();
  }

  has(job: number): boolean {
    return [this.#inLook, this.#next].some(
      ({ since, jobs }) => since !== null && jobs.has(job) && !hasPassed(LONGEST_WAIT_MS, since),
    );
  }

  lookBegins(): void {
    [this.#inLook, this.#next] = [this.#next, emptyBatch()];
  }

  lookEnds(): void {
    this.#inLook = emptyBatch();
  }
}
