import type { JobRepository } from '../jobs/repository.ts';
import { type Enqueued, enqueueAll, type Intent } from './enqueue.ts';

interface Arrival extends PromiseWithResolvers<Enqueued> {
  makeIntent: () => Intent;
}

/** Stores the submissions that arrive together in one transaction, as each commit waits for the disk. */
export class Intake {
  readonly #repository: JobRepository;
  readonly #arrivals: Arrival[] = [];

  constructor(repository: JobRepository) {
    this.#repository = repository;
  }

  /** `makeIntent` is called just before the commit, so that its cluster cannot change in between. */
  enqueue(makeIntent: () => Intent): Promise<Enqueued> {
    const arrival = { makeIntent, ...Promise.withResolvers<Enqueued>() };
    if (this.#arrivals.push(arrival) === 1) setImmediate(() => this.#store(this.#arrivals.splice(0)));
    return arrival.promise;
  }

  #store(arrivals: Arrival[]): void {
    const fit = arrivals.flatMap((arrival) => {
      try {
        return { ...arrival, intent: arrival.makeIntent() };
      } catch (error) {
        arrival.reject(error);
        return [];
      }
    });
    try {
      const intents = fit.map(({ intent }) => intent);
      enqueueAll(this.#repository, intents).forEach((enqueued, position) => fit[position]!.resolve(enqueued));
    } catch (error) {
      for (const { reject } of fit) reject(error);
    }
  }
}
