import { EventEmitter } from 'node:events';
import type { MessagePort } from 'node:worker_threads';
import pTimeout from 'p-timeout';
import type { EngineStatus } from '../../shared/api/desktop-bridge.ts';
import { type Failure, JobdeckError } from '../../shared/model/failure.ts';
import { LogFile } from '../support/log-file.ts';
import { ThreadHandle } from './thread-handle.ts';
import type { AppFunctions } from './thread-protocol.ts';

const FIRST_PAUSE_MS = 250;
/** This many crashes within this many minutes are a crash loop. */
const MAX_CRASHES = 5;
const CRASH_MINUTES = 15;
/** An engine that hangs must not keep the app from quitting. */
const ANSWER_MS = 10_000;

/** How long to wait before starting again after the last of these crashes. Null for a crash loop. */
export function restartPauseMs(crashTimes: number[]): number | null {
  const recent = crashTimes.filter((at) => crashTimes.at(-1)! - at < CRASH_MINUTES * 60_000).length;
  return recent < MAX_CRASHES ? FIRST_PAUSE_MS * 2 ** (recent - 1) : null;
}

/** Runs the engine on a worker thread, and starts it again when it dies. The app and the command line both use it. */
export class EngineSupervisor extends EventEmitter<{ status: [EngineStatus] }> {
  readonly #folder: string;
  readonly #app: AppFunctions | null;
  readonly #log: LogFile;
  #status: EngineStatus = { state: 'starting' };
  #thread: ThreadHandle | null = null;
  #crashTimes: number[] = [];
  #pause: NodeJS.Timeout | undefined;
  #closing: Promise<void> | null = null;

  constructor(folder: string, app: AppFunctions | null) {
    super();
    this.#folder = folder;
    this.#app = app;
    this.#log = new LogFile(folder);
  }

  get status(): EngineStatus {
    return this.#status;
  }

  get #running(): ThreadHandle | null {
    return this.#status.state === 'running' ? this.#thread : null;
  }

  /** Throws if the engine cannot start. A background engine that finds the folder taken ends as `closed`. */
  async start(): Promise<void> {
    const crash = await this.#startThread();
    if (crash !== null)
      throw new JobdeckError(this.#crashFailure(`The Jobdeck engine crashed as it started (${crash}).`));
    if (this.#status.state === 'failed') throw new JobdeckError(this.#status.failure);
  }

  /** Tries again after it has given up. */
  retry(): void {
    if (this.#status.state !== 'failed') return;
    this.#crashTimes = [];
    this.#setStatus({ state: 'starting' });
    void this.#restart();
  }

  /** A port for one client, which closes if the engine dies. Null while the engine is not running. */
  connect(): MessagePort | null {
    return this.#running?.connect() ?? null;
  }

  wake(): void {
    this.#running?.calls.wake().catch(() => {});
  }

  markNotificationsRead(ids: number[]): void {
    this.#running?.calls.markNotificationsRead(ids).catch(() => {});
  }

  /** Empty if the engine does not answer, as its work has then stopped already. */
  async clustersWithWaitingWork(): Promise<string[]> {
    const asked = this.#running?.calls.clustersWithWaitingWork();
    return asked ? pTimeout(asked, { milliseconds: ANSWER_MS }).catch(() => []) : [];
  }

  /** With `handOver`, clients are left to find the next engine. */
  close(handOver: boolean): Promise<void> {
    return (this.#closing ??= this.#close(handOver));
  }

  async #close(handOver: boolean): Promise<void> {
    clearTimeout(this.#pause);
    const thread = this.#thread;
    if (thread) {
      await pTimeout(thread.calls.close(handOver), { milliseconds: ANSWER_MS }).catch((error: unknown) =>
        this.#log.write('The engine did not stop in order:', error),
      );
      await thread.terminate();
    }
    this.#setStatus({ state: 'closed' });
  }

  /** Returns the reason if the thread crashed before it served. */
  async #startThread(): Promise<string | null> {
    const thread = new ThreadHandle(this.#folder, this.#app, (handOver) => void this.close(handOver));
    this.#thread = thread;
    const started = await thread.calls.start().catch(() => null);
    if (this.#closing) return null;
    if (started?.ok && started.value) {
      void thread.ended.then((reason) => this.#afterCrash(reason));
      this.#setStatus({ state: 'running' });
      return null;
    }
    await thread.terminate();
    this.#thread = null;
    if (!started) return thread.ended;
    this.#setStatus(started.ok ? { state: 'closed' } : { state: 'failed', failure: started.failure });
    return null;
  }

  async #restart(): Promise<void> {
    const crash = await this.#startThread();
    if (crash !== null) this.#afterCrash(crash);
  }

  #afterCrash(reason: string): void {
    if (this.#closing) return;
    this.#thread = null;
    this.#log.write(`The engine crashed: ${reason}`);
    this.#crashTimes = [...this.#crashTimes, performance.now()].slice(-MAX_CRASHES);
    const pauseMs = restartPauseMs(this.#crashTimes);
    if (pauseMs === null) {
      const message = `The Jobdeck engine crashed ${MAX_CRASHES} times within ${CRASH_MINUTES} minutes, and has stopped (${reason}).`;
      this.#log.write(message);
      return this.#setStatus({ state: 'failed', failure: this.#crashFailure(message) });
    }
    this.#setStatus({ state: 'starting' });
    this.#pause = setTimeout(() => void this.#restart(), pauseMs);
  }

  #crashFailure(message: string): Failure {
    return {
      code: 'engine-gone',
      message,
      nextStep: `Submitted jobs go on. Start it again, and if it keeps crashing, please report that with ${this.#log.path}.`,
    };
  }

  #setStatus(status: EngineStatus): void {
    this.#status = status;
    this.emit('status', status);
  }
}
