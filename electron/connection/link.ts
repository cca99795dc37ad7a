import type { Duplex } from 'node:stream';
import PQueue from 'p-queue';
import type { LinkState } from '../../shared/model/cluster.ts';
import type { ClusterSettings } from '../../shared/model/cluster-settings.ts';
import {
  atStep,
  type Failure,
  JobdeckError,
  messageOf,
  problem,
  toFailure,
} from '../../shared/model/failure.ts';
import type { Ask } from '../../shared/api/prompt.ts';
import { type Command, complaint, type Query } from '../../shared/format/shell.ts';
import type { ActivityLog } from './activity-log.ts';
import { openLocal } from './local.ts';
import { LoginAttempt, needsSignIn } from './login-attempt.ts';
import { connectionLost, type RawOutput, RemoteShell, startScript } from './remote-shell.ts';
import type { Secrets } from './secret-vault.ts';
import { NoCommonAlgorithm } from './ssh-failures.ts';
import { openSsh } from './ssh.ts';
import type { Channel, Transport } from './transport.ts';

const MAX_CONCURRENT_REQUESTS = 8;
const MAX_RETRY_SECONDS = 300;
/** A connection that lasted this long was healthy, so its loss starts the back-off afresh. */
const HEALTHY_SECONDS = 10;

export interface LinkOptions {
  cluster: string;
  settings: Pick<ClusterSettings, 'connection' | 'setup'>;
  activity: ActivityLog;
  secrets: Secrets;
  /** The data folder. */
  folder: string;
  /** As the last login left it, also one before a restart. */
  needsPerson: boolean;
}

/** The one login to a cluster. It reconnects by itself only where that needs nobody. */
export class Link {
  readonly #options: LinkOptions;
  readonly #requests = new PQueue({ concurrency: MAX_CONCURRENT_REQUESTS });
  readonly #channels = new Set<Channel>();
  #open: { transport: Transport; shell: RemoteShell } | null = null;
  #opening: Promise<void> | null = null;
  #isOpeningAttended = false;
  #abortOpening: () => void = () => {};
  #retryTimer: NodeJS.Timeout | undefined;
  #failures = 0;
  #isClosed = false;
  /** Learnt from the server, where the configuration could not tell. */
  #reasonForOpenSsh: string | null = null;
  /** The last login prompted, or was keyboard-interactive. */
  needsPerson: boolean;
  state: LinkState = 'offline';
  error: Failure | null = null;
  /** What the last successful login had to do without. */
  warning: string | null = null;
  /** When a key last went to a terminal, by `performance.now()`. Transfers make way for the next ones. */
  typedAt = -Infinity;
  onChange: () => void = () => {};

  constructor(options: LinkOptions) {
    this.#options = options;
    this.needsPerson = options.needsPerson;
  }

  /** Whom it is connected as, and how. */
  get description(): string | null {
    return this.#open?.transport.description ?? null;
  }

  /** The user's terminals and commands, which end with this login. */
  get openChannels(): number {
    return this.#channels.size;
  }

  get secrets(): Secrets {
    return this.#options.secrets;
  }

  /** They hold from the next login on. */
  changeSettings(settings: LinkOptions['settings']): void {
    this.#options.settings = settings;
  }

  /** With `ask`, the user may be prompted. Throws the cause if the cluster stays out of reach. */
  async connect(ask: Ask | null): Promise<void> {
    const underWay = this.#opening;
    const wasAttended = this.#isOpeningAttended;
    try {
      if (underWay) await underWay;
    } catch (error) {
      // One that could not prompt may have failed only for that.
      if (!ask || wasAttended || this.state === 'offline') throw error;
    }
    if (this.#open) return;
    if (!ask && !this.#opening && !this.#mayReconnect) {
      const failure = this.error ?? needsSignIn().failure;
      this.#lose(failure);
      throw new JobdeckError(failure);
    }
    if (!this.#opening) {
      this.#isOpeningAttended = ask !== null;
      this.#opening = this.#signIn(ask).finally(() => (this.#opening = null));
    }
    return this.#opening;
  }

  /** The outcome is kept in `state` and `error`. */
  connectInBackground(): void {
    this.connect(null).catch(() => {});
  }

  async run(command: Command): Promise<RawOutput> {
    return this.#requests.add(async () => {
      const { shell } = this.#connected();
      const record = this.#startRecord(command);
      try {
        const output = await shell.run(command);
        record(
          output.status === 0,
          output.status === 0 ? 'OK' : complaint(output),
          command.callsMade?.(output),
        );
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

  /** For the chunks of a file, which would push everything else out of the activity log. */
  async runUnlisted(command: Command): Promise<RawOutput> {
    return this.#requests.add(async () => this.#connected().shell.run(command));
  }

  /** For the bytes of a transfer. Its output must be read as it comes. */
  async openBulkChannel(command: string): Promise<Channel> {
    const channel = await this.#connected().transport.openChannel(command, false);
    channel.widen?.();
    return channel;
  }

  async openChannel(command: string, isTerminal: boolean): Promise<Channel> {
    const channel = await this.#connected().transport.openChannel(command, isTerminal);
    this.#channels.add(channel);
    void channel.ended.then(() => this.#channels.delete(channel));
    return channel;
  }

  async dial(host: string, port: number): Promise<Duplex> {
    return this.#connected().transport.dial(host, port);
  }

  /** After sleep or a change of network the link may be dead without anyone knowing, or the host may be back. */
  wake(): void {
    this.#failures = 0;
    if (this.state === 'offline') this.connectInBackground();
    else if (this.#options.settings.connection.kind === 'ssh') this.#open?.shell.probe();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#retryTimer);
    this.#abortOpening();
    await this.#opening?.catch(() => {});
    await this.#open?.shell.close();
  }

  get #mayReconnect(): boolean {
    const { connection } = this.#options.settings;
    return connection.kind === 'local' || (connection.reconnect && !this.needsPerson);
  }

  /** Returns the function that ends this command's entry in the activity log. */
  #startRecord({
    purpose,
    script,
    shownScript = script,
    schedulerCalls: planned = 0,
  }: Command): (ok: boolean, result: string, schedulerCalls?: number) => void {
    const { activity, cluster } = this.#options;
    const startedAt = Date.now();
    const began = performance.now();
    return (ok, result, schedulerCalls = planned) =>
      activity.record(
        {
          cluster,
          purpose,
          startedAt: new Date(startedAt).toISOString(),
          milliseconds: Math.round(performance.now() - began),
          ok,
          result,
          schedulerCalls,
        },
        shownScript,
      );
  }

  /** Work that meets a closed link fails as unreachable, whatever closed it; the cluster's own error says more. */
  #connected(): { transport: Transport; shell: RemoteShell } {
    if (this.#open) return this.#open;
    throw new JobdeckError({
      ...(this.error ?? notConnected(this.#options.cluster).failure),
      code: 'unreachable',
    });
  }

  async #reach(ask: Ask | null): Promise<Transport> {
    const { cluster, settings, activity, secrets, folder } = this.#options;
    const { connection } = settings;
    if (connection.kind === 'local') return openLocal();
    const attempt = new LoginAttempt(ask, secrets);
    this.#abortOpening = () => attempt.fail(notConnected(cluster));
    try {
      const transport = await attempt.run(() => openSsh(connection, attempt, folder, this.#reasonForOpenSsh));
      activity.recordLogin(cluster);
      this.needsPerson = attempt.needsPerson;
      this.warning = attempt.warning;
      return transport;
    } catch (error) {
      this.needsPerson ||= attempt.needsPerson;
      if (!(error instanceof NoCommonAlgorithm) || connection.transport !== 'auto') throw error;
      this.#reasonForOpenSsh = 'the server’s algorithms';
      // Starting again is free, unless a jump host has already asked for something.
      if (attempt.needsPerson || this.#isClosed) throw error;
      return this.#reach(ask);
    }
  }

  async #signIn(ask: Ask | null): Promise<void> {
    if (this.#isClosed) throw notConnected(this.#options.cluster);
    clearTimeout(this.#retryTimer);
    this.#set('connecting', this.error);
    const { connection, setup } = this.#options.settings;
    const record = this.#startRecord({
      purpose: connection.kind === 'ssh' ? 'Sign in and start the shell' : 'Start the shell',
      script: startScript(setup),
    });
    try {
      const transport = await this.#reach(ask);
      this.#abortOpening = () => transport.destroy();
      if (this.#isClosed) transport.destroy();
      const shell = await RemoteShell.open(transport, setup).catch((error: unknown) =>
        Promise.reject(atStep('shell', error)),
      );
      this.#open = { transport, shell };
      record(true, this.warning ?? 'OK');
    } catch (error) {
      record(false, messageOf(error));
      this.#lose(toFailure(error));
      throw error;
    } finally {
      this.#abortOpening = () => {};
    }
    const openedAt = performance.now();
    void this.#open.shell.closed.then((cause) => {
      this.#open = null;
      if (performance.now() - openedAt > HEALTHY_SECONDS * 1000) this.#failures = 0;
      const { failure } = connectionLost(cause);
      this.#lose(
        this.#mayReconnect
          ? failure
          : {
              ...failure,
              nextStep: `Submitted jobs go on. ${needsSignIn().failure.nextStep}`,
            },
      );
    });
    this.#set('connected', null);
  }

  #lose(failure: Failure): void {
    if (this.#isClosed) return;
    // Repeating a refused login could lock the account, and would not correct a key or a setup line.
    if (failure.code !== 'unreachable' || !this.#mayReconnect) return this.#set('signed-out', failure);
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

function notConnected(cluster: string): JobdeckError {
  return problem('unreachable', `${cluster} is not connected.`, 'Try again in a moment.');
}
