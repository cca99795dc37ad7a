import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { type ClusterContext, inboxFolder } from '../jobs/cluster-context.ts';
import { paced } from '../jobs/pace.ts';
import { policyOf } from '../jobs/policy.ts';
import functions from './inbox.sh?raw';
import { hasOwnLiveJobs } from './schedules.ts';
import { wrapperUpdates } from './wrapper-events.ts';

const INTERVAL_MS = 2000;
const EVENTS_PER_READ = 2000;

/** Records the events that wrappers drop into the inbox between polls. It calls no scheduler. */
export class InboxReader {
  readonly #cluster: ClusterContext;
  readonly #isWatched: () => boolean;
  readonly #onEvents: () => void;
  #timer: NodeJS.Timeout | undefined;
  #isReading = false;

  /** `isWatched` tells whether anyone would see a change at once. */
  constructor(cluster: ClusterContext, isWatched: () => boolean, onEvents: () => void) {
    this.#cluster = cluster;
    this.#isWatched = isWatched;
    this.#onEvents = onEvents;
  }

  resume(): void {
    const { scheduler, record } = this.#cluster;
    if (policyOf(scheduler).usesInbox)
      this.#timer ??= setInterval(() => void this.#read(), paced(record, INTERVAL_MS));
  }

  pause(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  async #read(): Promise<void> {
    const cluster = this.#cluster;
    if (this.#isReading || !this.#isWatched() || !hasOwnLiveJobs(cluster)) return;
    this.#isReading = true;
    try {
      const { stdout } = await cluster.link.run({
        purpose: 'Look for jobs that started or ended',
        script:
          withoutComments(functions) + commandLine(['jd_empty_inbox', inboxFolder(cluster), EVENTS_PER_READ]),
      });
      if (cluster.repository.record(wrapperUpdates(cluster, stdout)) > 0) this.#onEvents();
    } catch {
      // The inbox only speeds things up. The Activity view shows the failed command, and the next poll catches up.
    } finally {
      this.#isReading = false;
    }
  }
}
