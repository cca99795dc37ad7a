import { plural } from '../../shared/format/words.ts';
import { isFailure } from '../../shared/model/job.ts';
import { type CallResult, wentOut } from '../../shared/model/webhook.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { paced } from '../jobs/pace.ts';
import { MAX_APART } from '../notifications/wording.ts';
import type { WebhookRecord } from '../store/records.ts';
import type { WebhookStore } from '../store/webhook-store.ts';
import { type Claim, claim } from './claims.ts';
import type { WebhookEvent } from './events.ts';
import type { Message } from './formats.ts';
import { digestOf, endOfLog, messageFor } from './messages.ts';
import { postFromComputer, postFromLogin } from './post.ts';

/** A job's call takes 8 s at the most. */
const CALL_MS = 15_000;
const LOOK_AGAIN_MS = 5000;
const FIRST_RETRY_MS = 15_000;
const LONGEST_RETRY_MS = 900_000;

export interface WebhookCluster extends ClusterContext {
  readonly link: ClusterContext['link'] & { state: string };
}

export const isConnected = ({ link, record }: WebhookCluster): boolean =>
  link.state === 'connected' && record.host !== null;

/** Sends one cluster's due events, unless their jobs have. */
export class Outbox {
  readonly #store: WebhookStore<WebhookEvent>;
  /** By key, since when a job has been seen to be calling. */
  readonly #callingSince = new Map<string, number>();
  #failures = 0;
  /** Infinity while nothing is due. */
  #dueAt = 0;

  constructor(store: WebhookStore<WebhookEvent>) {
    this.#store = store;
  }

  get isDue(): boolean {
    return this.#dueAt <= performance.now();
  }

  wake(): void {
    this.#dueAt = 0;
  }

  /** `current` gives the webhook as it is by now; none once it, its cluster or the engine has gone. */
  async flush(cluster: WebhookCluster, current: () => WebhookRecord | null): Promise<void> {
    const { name } = cluster.record;
    const save = (events: WebhookEvent[], isDue: boolean): void =>
      this.#store.save(name, events, () => isDue);
    const comeBack = (ms: number): void => {
      this.#dueAt = Math.min(this.#dueAt, performance.now() + paced(cluster.record, ms));
    };
    this.#dueAt = Infinity;
    const due = this.#store.due(name);
    const ended = new Set(due.filter(({ isEnd }) => isEnd).map(({ subject }) => subject));
    const claims = isConnected(cluster) ? await claim(cluster, due) : new Map<string, Claim>();
    if (!current()) return this.wake();
    const {
      ours = [],
      done = [],
      later = [],
    } = Object.groupBy(due, (event) =>
      !event.isEnd && ended.has(event.subject) ? 'done' : this.#whose(cluster, event, claims.get(event.key)),
    );
    save(done, false);
    if (later.length > 0) comeBack(LOOK_AGAIN_MS);

    for (const events of ours.length > MAX_APART ? [ours] : ours.map((event) => [event])) {
      const [first] = events;
      const message =
        events.length > 1
          ? digestOf(cluster, events)
          : messageFor(cluster, first!, await endOfLog(cluster, first!, current()?.logLines ?? 0));
      const webhook = current();
      if (!webhook) return this.wake();
      // First, so that a crash during the call cannot lead to a second alert.
      save(events, false);
      const result = await this.#post(cluster, webhook, message);
      if (wentOut(result)) {
        this.#failures = 0;
        cluster.warn(
          'alerts',
          result.outcome === 'sent'
            ? null
            : 'The service for alerts gave no answer to the last one, which may not have arrived.',
        );
        continue;
      }
      save(events, true);
      const waiting = plural(ours.length - ours.indexOf(first!), 'alert');
      cluster.warn('alerts', `Jobdeck could not send ${waiting}: ${result.detail}. It will try again.`);
      return comeBack(Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++));
    }
  }

  async #post(cluster: WebhookCluster, webhook: WebhookRecord, message: Message): Promise<CallResult> {
    const result = await postFromComputer(webhook, message);
    if (result.outcome !== 'unreachable' || !isConnected(cluster)) return result;
    const fromLogin = await postFromLogin(cluster, webhook, message);
    return wentOut(fromLogin) || fromLogin.outcome === 'refused' ? fromLogin : result;
  }

  #whose(
    { record }: WebhookCluster,
    event: WebhookEvent,
    said: Claim | undefined,
  ): 'ours' | 'done' | 'later' {
    if (!event.claims && !event.outside) return 'ours';
    if (!said) return 'later';
    const since = this.#callingSince.get(event.key) ?? performance.now();
    this.#callingSince.delete(event.key);
    if (said === 'ours' || said === 'told') return said === 'ours' ? 'ours' : 'done';
    // A script can exit with 0 in a job that the scheduler then fails, as for the memory of one of its steps.
    if (said === 'told of success') return isFailure(event.outcome) ? 'ours' : 'done';
    this.#callingSince.set(event.key, since);
    // The job was killed in the middle of its call.
    return performance.now() - since > CALL_MS + record.settings.lagSeconds * 1000 ? 'ours' : 'later';
  }
}
