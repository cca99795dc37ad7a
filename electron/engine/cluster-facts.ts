import type { Query } from '../../shared/format/shell.ts';
import { type CapacityFigures, type ClusterChoices, NO_CHOICES } from '../../shared/model/capacity.ts';
import type { Link } from '../connection/link.ts';
import { type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import type { Target } from '../schedulers/scheduler.ts';
import { CachedQuery } from '../queries/cached-query.ts';
import { requireSameUser, survey } from './survey.ts';

const CAPACITY_MS = 30_000;
/** A login may last for weeks, in which queues close and their limits change. */
const CHOICES_MS = 300_000;
const NO_TERMINAL_ENVIRONMENT =
  'Your interactive shell did not start without a terminal, so jobs lack what files such as .bashrc set up, like conda or modules. Put whatever waits or starts tmux there behind `[ -t 0 ] &&`, or load what jobs need in the setup line.';

/** Caches what a cluster says about itself, so that the scheduler is asked seldom. */
export class ClusterFacts {
  readonly #cluster: ClusterContext;
  readonly #link: Link;
  #surveyed: Promise<void> | null = null;
  readonly #choices = new CachedQuery(() =>
    this.#ask(this.#cluster.scheduler.choices?.(this.#target), NO_CHOICES),
  );
  readonly #capacity = new CachedQuery(() =>
    this.#ask(this.#cluster.scheduler.capacity?.(this.#target), { nodes: [], standing: [] }),
  );

  constructor(cluster: ClusterContext, link: Link) {
    this.#cluster = cluster;
    this.#link = link;
  }

  /** Stores the facts about the host, once per login. */
  survey(): Promise<void> {
    const cluster = this.#cluster;
    this.#surveyed ??= survey(this.#link, [cluster.scheduler])
      .then(({ host, hasTerminalEnvironment }) => {
        requireSameUser(cluster, host);
        cluster.warn('environment', hasTerminalEnvironment ? null : NO_TERMINAL_ENVIRONMENT);
        // A scheduler that is down tells less than it did before.
        const traits = { ...cluster.record.host?.traits, ...host.traits };
        cluster.update({ host: { ...host, traits }, needsPerson: this.#link.needsPerson });
      })
      .catch((error: unknown) => {
        this.#surveyed = null;
        throw error;
      });
    return this.#surveyed;
  }

  get knownChoices(): ClusterChoices {
    return this.#choices.known ?? NO_CHOICES;
  }

  async choices(): Promise<ClusterChoices> {
    return (await this.#choices.get(CHOICES_MS)).value;
  }

  /** The queues' states and limits are as fresh as the nodes. */
  async capacity(maxAgeMs = CAPACITY_MS): Promise<CapacityFigures> {
    const [capacity, choices] = await Promise.all([
      this.#capacity.get(maxAgeMs),
      this.#choices.get(maxAgeMs),
    ]);
    const [askedAt] = [capacity.askedAt, choices.askedAt].toSorted();
    return { ...capacity.value, queues: choices.value.queues, askedAt: askedAt! };
  }

  loginEnded(): void {
    this.#surveyed = null;
    this.#choices.forget();
    this.#capacity.forget();
  }

  get #target(): Target {
    return targetOf(this.#cluster, null);
  }

  async #ask<Value>(query: Query<Value> | undefined, otherwise: Value): Promise<Value> {
    return query ? this.#link.query(query) : otherwise;
  }
}
