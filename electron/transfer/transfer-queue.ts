import { problem, toFailure } from '../../shared/model/failure.ts';
import { isUnderWay, NO_PROGRESS, type Transfer } from '../../shared/model/files.ts';
import type { LinkState } from '../../shared/model/cluster.ts';
import { speedometer } from './pace.ts';
import type { TransferSpec } from './plan.ts';
import { download, type TransferCluster, upload } from './transfer.ts';

const MAX_RUNNING = 3;
const MAX_ENDED_KEPT = 100;

export interface Order extends TransferSpec, Pick<Transfer, 'direction' | 'job'> {
  /** It is ordered again after a restart, so its partial files are worth keeping. */
  outlivesEngine?: boolean;
}

interface QueuedTransfer {
  order: Order;
  view: Transfer;
  ended: PromiseWithResolvers<Transfer>;
  attempt: { stop: AbortController; over: Promise<void> } | null;
  /** Removes what an interrupted try has left. */
  discard: (() => Promise<void>) | null;
}

export type QueueCluster = TransferCluster & { readonly link: { readonly state: LinkState } };

const sharesSource = (a: QueuedTransfer, b: QueuedTransfer): boolean =>
  a.view.folder === b.view.folder && a.view.sources.some((path) => b.view.sources.includes(path));

/** One cluster's transfers: a few at a time, each going on where it was when a lost link comes back. */
export class TransferQueue {
  readonly #cluster: QueueCluster;
  readonly #entries = new Map<string, QueuedTransfer>();
  readonly #leftovers: (() => Promise<void>)[] = [];
  #isClosed = false;

  constructor(cluster: QueueCluster) {
    this.#cluster = cluster;
  }

  get isBusy(): boolean {
    return this.list().some(isUnderWay);
  }

  /** Oldest first. */
  list(): Transfer[] {
    return Array.from(this.#entries.values(), ({ view }) => view);
  }

  get(id: string): Transfer | undefined {
    return this.#entries.get(id)?.view;
  }

  /** The order's key is the transfer's id. While that one is under way, ordering it again changes nothing. */
  start(order: Order): Transfer {
    const { key: id, direction, job, items, folder } = order;
    const known = this.get(id);
    if (known && isUnderWay(known)) return known;
    const view: Transfer = {
      ...NO_PROGRESS,
      id,
      cluster: this.#cluster.record.name,
      direction,
      job,
      sources: items.map(({ from }) => from),
      folder,
      state: 'waiting',
      bytesPerSecond: null,
      reason: null,
      failure: null,
      createdAt: new Date().toISOString(),
    };
    this.#entries.delete(id);
    this.#entries.set(id, { order, view, ended: Promise.withResolvers(), attempt: null, discard: null });
    this.forgetEnded(MAX_ENDED_KEPT);
    this.pump();
    return this.get(id)!;
  }

  orderOf(id: string): Order {
    return this.#entries.get(id)!.order;
  }

  ended(id: string): Promise<Transfer> {
    return this.#entries.get(id)!.ended.promise;
  }

  /** Resolves once it has stopped, and its partial files are gone if they can be reached. */
  cancel(id: string): Promise<Transfer> {
    const entry = this.#entries.get(id)!;
    if (entry.attempt) entry.attempt.stop.abort();
    else if (isUnderWay(entry.view)) this.#end(entry, { state: 'cancelled' });
    this.pump();
    return entry.ended.promise;
  }

  forgetEnded(keep = 0): void {
    const ended = this.list().filter((view) => !isUnderWay(view));
    for (const { id } of ended.toReversed().slice(keep)) this.#entries.delete(id);
  }

  /** Call when the link's state has changed. */
  pump(): void {
    if (this.#isClosed) return;
    const { record, link } = this.#cluster;
    const isConnected = link.state === 'connected';
    if (isConnected)
      for (const discard of this.#leftovers.splice(0))
        discard().catch(
          (error: unknown) => toFailure(error).code === 'unreachable' && this.#leftovers.push(discard),
        );
    const entries = [...this.#entries.values()];
    const running = entries.filter(({ attempt }) => attempt);
    for (const entry of entries.filter(({ view }) => view.state === 'waiting')) {
      // Many jobs may name one input; the later ones then find it there.
      if (
        isConnected &&
        running.length < MAX_RUNNING &&
        !running.some((other) => sharesSource(entry, other))
      ) {
        const stop = new AbortController();
        entry.attempt = { stop, over: this.#try(entry, stop.signal) };
        running.push(entry);
      } else {
        const reason = isConnected
          ? 'Waiting for other transfers'
          : `Waiting until ${record.name} can be reached`;
        entry.view = { ...entry.view, reason };
      }
    }
  }

  /** Stops everything. Call it while the link is still open. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const entries = [...this.#entries.values()];
    const interruption = problem('unreachable', 'Jobdeck has stopped.', 'Start it again.');
    for (const { attempt } of entries) attempt?.stop.abort(interruption);
    await Promise.all(entries.flatMap(({ attempt }) => attempt?.over ?? []));
    for (const entry of entries.filter(({ view, order }) => isUnderWay(view) && !order.outlivesEngine))
      this.#end(entry, { state: 'cancelled' });
    await Promise.allSettled(this.#leftovers.splice(0).map((discard) => discard()));
  }

  async #try(entry: QueuedTransfer, signal: AbortSignal): Promise<void> {
    const update = (change: Partial<Transfer>): void => void (entry.view = { ...entry.view, ...change });
    update({ state: 'running', stage: 'comparing', reason: null });
    const speedAt = speedometer();
    try {
      const progress = await (entry.order.direction === 'upload' ? upload : download)(
        this.#cluster,
        entry.order,
        {
          signal,
          onProgress: (now) => update({ ...now, bytesPerSecond: speedAt(now.bytesDone) }),
          onInterrupted: (discard) => (entry.discard = discard),
        },
      );
      this.#end(entry, { ...progress, state: 'done' });
    } catch (error) {
      const failure = toFailure(error);
      if (signal.aborted && !this.#isClosed) this.#end(entry, { state: 'cancelled' });
      else if (failure.code === 'unreachable' || signal.aborted) update({ state: 'waiting' });
      else this.#end(entry, { state: 'failed', failure });
    }
    entry.attempt = null;
    // Not at once: the link may not know yet that it is lost.
    setImmediate(() => this.pump());
  }

  #end(entry: QueuedTransfer, outcome: Partial<Transfer>): void {
    entry.view = { ...entry.view, ...outcome, reason: null };
    if (entry.discard && entry.view.state !== 'done') this.#leftovers.push(entry.discard);
    entry.ended.resolve(entry.view);
  }
}
