import { type Capacity, type ClusterChoices, NO_CHOICES } from '../../shared/model/capacity.ts';
import type { Link } from '../connection/link.ts';
import { type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import { requireSameUser, survey } from './survey.ts';

const CAPACITY_MS = 30_000;
const NO_TERMINAL_ENVIRONMENT =
  'Your interactive shell did not start without a terminal, so jobs lack what files such as .bashrc set up, like conda or modules. Put whatever waits or starts tmux there behind `[ -t 0 ] &&`, or load what jobs need in the setup line.';

/** Caches what a cluster says about itself, so that the scheduler is asked seldom. */
export class ClusterFacts {
  readonly #cluster: ClusterContext;
  readonly #link: Link;
  #surveyed: Promise<void> | null = null;
  #choices: ClusterChoices | null = null;
  #askingChoices: Promise<ClusterChoices> | null = null;
  #capacity: { at: number; value: Capacity } | null = null;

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
    return this.#choices ?? NO_CHOICES;
  }

  /** Asked once per login, however often the form is opened. */
  async choices(): Promise<ClusterChoices> {
    const query = this.#cluster.scheduler.choices?.(targetOf(this.#cluster, null));
    if (this.#choices || !query) return this.knownChoices;
    // Commands that start side by side share one query.
    this.#askingChoices ??= this.#link.query(query).finally(() => (this.#askingChoices = null));
    return (this.#choices = await this.#askingChoices);
  }

  async capacity(): Promise<Capacity> {
    if (this.#capacity && performance.now() - this.#capacity.at < CAPACITY_MS) return this.#capacity.value;
    const query = this.#cluster.scheduler.capacity?.(targetOf(this.#cluster, null));
    const value = query ? await this.#link.query(query) : { nodes: [], standing: [] };
    this.#capacity = { at: performance.now(), value };
    return value;
  }

  loginEnded(): void {
    this.#surveyed = this.#choices = null;
  }
}
