import PQueue from 'p-queue';
import type { ClusterSettings, LinkState } from '../../shared/cluster.ts';
import { type Failure, JobdeckError, messageOf, problem, toFailure } from '../../shared/failure.ts';
import type { Ask } from '../../shared/prompt.ts';
import { type Command, complaint, type Query } from '../../shared/shell.ts';
import type { ActivityLog } from './activity-log.ts';
import { openLocal } from './local.ts';
import { connectionLost, type RawOutput, RemoteShell } from './remote-shell.ts';
import { openSsh } from './ssh.ts';

const MAX_CONCURRENT_REQUESTS = 8;
const MAX_RETRY_SECONDS = 300;
/** A connection that lasted this long was healthy, so its loss starts the back-off afresh. */
const HEALTHY_SECONDS = 10;

interface LinkOptions {
  cluster: string;
  settings: Pick<ClusterSettings, 'connection' | 'setup'>;
  activity: ActivityLog;
}

/** The one login to a cluster. It reconnects by itself only where that needs nobody. */
export class Link {
  readonly #options: LinkOptions;
  readonly #requests = new PQueue({ concurrency: MAX_CONCURRENT_REQUESTS });
  readonly #closing = new AbortController();
  #shell: RemoteShell | null = null;
  #opening: Promise<void> | null = null;
  #retryTimer: NodeJS.Timeout | undefined;
  #failures = 0;
  state: LinkState = 'offline';
  error: Failure | null = null;
  onChange: () => void = () => {};

  constructor(options: LinkOptions) {
    this.#options = options;
  }

  /** With `ask`, the user may be prompted. Throws the cause if the cluster stays out of reach. */
  async connect(ask: Ask | null): Promise<void> {
    if (this.#opening) {
      try {
        return await this.#opening;
      } catch (error) {
        // The attempt under way may have failed only because it could not prompt.
        if (!ask || this.state === 'offline') throw error;
      }
    }
    if (this.#shell) return;
    this.#opening ??= this.#open(ask).finally(() => (this.#opening = null));
    return this.#opening;
  }

  async run(command: Command): Promise<RawOutput> {
    return this.#requests.add(async () => {
      if (!this.#shell)
        throw this.error
          ? new JobdeckError(this.error)
          : problem('unreachable', `${this.#options.cluster} is not connected.`, 'Try again in a moment.');
      const startedAt = Date.now();
      const record = (ok: boolean, result: string): void =>
        this.#options.activity.record(
          {
            cluster: this.#options.cluster,
            purpose: command.purpose,
            startedAt: new Date(startedAt).toISOString(),
            milliseconds: Date.now() - startedAt,
            ok,
            result,
            schedulerCalls: command.schedulerCalls ?? 0,
          },
          command.script,
        );
      try {
        const output = await this.#shell.run(command);
        record(output.status === 0, output.status === 0 ? 'OK' : complaint(output));
        return output;
      } catch (error) {
        record(false, messageOf(error));
        throw error;
      }
    });
  }

  async query<T>(query: Query<T>): Promise<T> {
    return query.parse(await this.run(query));
  }

  /** After sleep the link may be dead without anyone knowing, or the network may be back. */
  wake(): void {
    this.#failures = 0;
    if (this.state === 'offline') this.connectInBackground();
    else if (this.#shell)
      this.run({ purpose: 'Check the link', script: 'true', timeoutSeconds: 1 }).catch(() => {});
  }

  /** The outcome is kept in `state` and `error`. */
  connectInBackground(): void {
    this.connect(null).catch(() => {});
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#retryTimer);
    await this.#opening?.catch(() => {});
    await this.#shell?.close();
  }

  async #open(ask: Ask | null): Promise<void> {
    const { cluster, settings, activity } = this.#options;
    const { signal } = this.#closing;
    signal.throwIfAborted();
    clearTimeout(this.#retryTimer);
    this.#set('connecting', this.error);
    try {
      const transport =
        settings.connection.kind === 'ssh'
          ? await openSsh(settings.connection, ask, signal)
          : await openLocal();
      if (settings.connection.kind === 'ssh') activity.recordLogin(cluster);
      const abort = (): void => transport.destroy();
      signal.addEventListener('abort', abort);
      this.#shell = await RemoteShell.open(transport, settings.setup).finally(() =>
        signal.removeEventListener('abort', abort),
      );
    } catch (error) {
      this.#lose(toFailure(error));
      throw error;
    }
    const openedAt = Date.now();
    void this.#shell.closed.then((cause) => {
      this.#shell = null;
      if (Date.now() - openedAt > HEALTHY_SECONDS * 1000) this.#failures = 0;
      this.#lose(connectionLost(cause).failure);
    });
    this.#set('connected', null);
  }

  #lose(failure: Failure): void {
    if (this.#closing.signal.aborted) return;
    // Repeating a refused login could lock the account, and would not mend a key or a setup line.
    if (failure.code !== 'unreachable') return this.#set('signed-out', failure);
    const seconds = Math.min(MAX_RETRY_SECONDS, 2 ** this.#failures++);
    this.#retryTimer = setTimeout(() => this.connectInBackground(), seconds * 1000);
    this.#set('offline', failure);
  }

  #set(state: LinkState, error: Failure | null): void {
    this.state = state;
    this.error = error;
    this.onChange();
  }
}
