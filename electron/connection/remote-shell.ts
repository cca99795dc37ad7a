import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import { type Command, complaint, type Output, quote, withoutComments } from '../../shared/format/shell.ts';
import { formatBytes } from '../../shared/format/size.ts';
import beforeSetup from './before-setup.sh?raw';
import { encodeRequest, type Frame, FrameReader, unquote } from './frames.ts';
import loginEnvironment from './login-environment.sh?raw';
import runtime from './runtime.sh?raw';
import type { Transport } from './transport.ts';

const DEFAULT_TIMEOUT_SECONDS = 30;
const DEFAULT_MAX_BYTES = 8 * 1024 * 1024;
const START_SECONDS = 90;
/** For the files of an interactive shell. It may be spent twice within START_SECONDS. */
const PROFILE_SECONDS = 30;
/** A request that misses even its own time-out notice by this much shows that the link is dead. */
const GRACE_SECONDS = 15;
const PROBE_SECONDS = 5;
const HEARTBEAT_SECONDS = 60;
const REMOTE_IDLE_SECONDS = 900;

/** Every shell can read this line, and only bash has `shopt`. */
const BECOME_BASH = 'shopt >/dev/null || exec bash';

/** Aliases such as `rm -i` would be built into our own code as it is read. */
const DROP_ALIASES = '\\unalias -a';

/** What a login runs before its first request, for people to read. */
export function startScript(setup: string | undefined): string {
  const body = (source: string): string => source.replace(/^# shellcheck.*\n/, '');
  return [
    'bash -l',
    BECOME_BASH,
    '',
    `jd_profile_seconds=${PROFILE_SECONDS}`,
    body(loginEnvironment),
    ...(setup ? [body(beforeSetup), '# The setup line', setup, ''] : []),
    DROP_ALIASES,
    body(runtime),
    `jd_serve RANDOM_MARK ${REMOTE_IDLE_SECONDS}`,
  ].join('\n');
}

export interface RawOutput extends Output {
  bytes: Buffer;
}

interface Request {
  stdout: Buffer[];
  stderr: Buffer[];
  status: number;
  finish(error?: JobdeckError): void;
  timedOut(): JobdeckError;
}

/** One persistent login shell that carries concurrent requests, each with a time limit and an output cap. */
export class RemoteShell {
  readonly #transport: Transport;
  readonly #mark = `jd${randomBytes(6).toString('hex')}`;
  readonly #reader = new FrameReader(this.#mark);
  readonly #requests = new Map<number, Request>();
  #onStartFrame: ((frame: Frame) => void) | null = null;
  #lastId = 0;
  #chunksHeard = 0;
  #closeCause: string | null = null;
  readonly closed: Promise<string>;

  private constructor(transport: Transport) {
    this.#transport = transport;
    transport.stdout.on('data', (chunk: Buffer) =>
      this.#reader.push(chunk).forEach((frame) => this.#receive(frame)),
    );
    transport.stdout.on('data', () => this.#chunksHeard++);
    transport.stderr.on('data', (chunk: Buffer) => this.#reader.addNoise(chunk));
    transport.stdin.on('error', () => transport.destroy());
    this.closed = transport.closed.then((cause) => {
      this.#closeCause ??= cause;
      for (const request of this.#requests.values()) request.finish(this.#lost());
      return this.#closeCause;
    });
  }

  static async open(
    transport: Transport,
    setup?: string,
    profileSeconds = PROFILE_SECONDS,
  ): Promise<RemoteShell> {
    const shell = new RemoteShell(transport);
    try {
      await shell.#start(setup, profileSeconds);
    } catch (error) {
      transport.destroy();
      throw error;
    }
    const heartbeat = setInterval(() => transport.stdin.write('\n'), HEARTBEAT_SECONDS * 1000);
    void shell.closed.then(() => clearInterval(heartbeat));
    return shell;
  }

  run({
    purpose,
    script,
    timeoutSeconds = DEFAULT_TIMEOUT_SECONDS,
    maxBytes = DEFAULT_MAX_BYTES,
  }: Command): Promise<RawOutput> {
    if (this.#closeCause !== null) return Promise.reject(this.#lost());
    const id = ++this.#lastId;
    const { promise, resolve, reject } = Promise.withResolvers<RawOutput>();
    const deadline = setTimeout(
      () => this.#drop('it stopped answering'),
      (timeoutSeconds + GRACE_SECONDS) * 1000,
    );
    const request: Request = {
      stdout: [],
      stderr: [],
      status: -1,
      timedOut: () =>
        problem(
          'timeout',
          `“${purpose}” got no answer in ${timeoutSeconds} s.`,
          'The cluster may be busy or down; try again later.',
        ),
      finish: (error) => {
        clearTimeout(deadline);
        this.#requests.delete(id);
        const bytes = Buffer.concat(request.stdout);
        const stderr = Buffer.concat(request.stderr).toString();
        if (error) reject(error);
        else if (bytes.length <= maxBytes)
          resolve({ status: request.status, bytes, stdout: bytes.toString(), stderr });
        else
          reject(
            problem(
              'shell',
              `“${purpose}” printed more than ${formatBytes(maxBytes)}.`,
              'Run it in a terminal to see why.',
            ),
          );
      },
    };
    this.#requests.set(id, request);
    this.#transport.stdin.write(encodeRequest(id, timeoutSeconds, maxBytes + 1, script));
    return promise;
  }

  /** Ends the remote shell, which ends its requests. */
  async close(): Promise<void> {
    this.#closeCause ??= 'Jobdeck closed it';
    this.#transport.stdin.end();
    await Promise.race([this.closed, sleep(2000, undefined, { ref: false })]);
    this.#transport.destroy();
  }

  /** Drops the link unless it shows a sign of life at once. */
  probe(): void {
    const heardBefore = this.#chunksHeard;
    this.run({ purpose: 'Check the link', script: 'true' }).catch(() => {});
    setTimeout(
      () =>
        this.#chunksHeard > heardBefore || this.#drop('it did not answer after sleep or a change of network'),
      PROBE_SECONDS * 1000,
    ).unref();
  }

  #drop(cause: string): void {
    this.#closeCause ??= cause;
    this.#transport.destroy();
  }

  async #start(setup: string | undefined, profileSeconds: number): Promise<void> {
    // A profile may swallow a line of input, or replace bash with another shell.
    await this.#startStep('a', `echo ${this.#mark} 0 a`, true);
    this.#transport.stdin.write(`${BECOME_BASH}\n`);
    await this.#startStep('b', `echo ${this.#mark} 0 b`, true);
    await this.#startStep(
      'p',
      `jd_profile_seconds=${profileSeconds}\n${withoutComments(loginEnvironment)}echo ${this.#mark} 0 p`,
    );
    if (setup) {
      this.#transport.stdin.write(withoutComments(beforeSetup));
      this.#reader.takeNoise();
      const status = await this.#startStep(
        's',
        `eval ${quote(setup)} </dev/null 2>&1; printf '\\n%s\\n' "${this.#mark} 0 s $?"`,
      );
      if (status !== '0') {
        const said = complaint({ status: Number(status), stdout: this.#reader.takeNoise(), stderr: '' });
        throw problem(
          'shell',
          `The setup line failed: ${said.replaceAll(/-?bash: (eval: )?line \d+: /g, '')}`,
          'Try the line in a terminal on the cluster, and correct it.',
          'setup',
        );
      }
    }
    await this.#startStep(
      '.',
      `${DROP_ALIASES}\n${withoutComments(runtime)}jd_serve ${this.#mark} ${REMOTE_IDLE_SECONDS}`,
    );
  }

  async #startStep(kind: string, lines: string, repeat = false): Promise<string> {
    const send = (): boolean => this.#transport.stdin.write(`${lines}\n`);
    const answer = new Promise<Frame>((resolve) => {
      this.#onStartFrame = (frame) => frame.kind === kind && resolve(frame);
    });
    const resend = repeat ? setInterval(send, 1000) : undefined;
    const deadline = setTimeout(() => this.#drop(`no answer in ${START_SECONDS} s`), START_SECONDS * 1000);
    send();
    const outcome = await Promise.race([answer, this.closed]);
    clearInterval(resend);
    clearTimeout(deadline);
    if (typeof outcome !== 'string') return outcome.data;
    const said = this.#reader.takeNoise().trim().slice(-400);
    throw problem(
      'unreachable',
      `The login shell did not start (${outcome}).${said && ` It said: ${said}`}`,
      outcome.startsWith('no answer')
        ? 'Check that your profile and the setup line finish without a terminal. Start another shell only in a terminal, as in `[[ $- == *i* ]] && exec fish`.'
        : 'Check that `bash -l` works there, and that neither your profile nor the setup line ends the shell.',
    );
  }

  #receive(frame: Frame): void {
    if (frame.id === 0) return this.#onStartFrame?.(frame);
    const request = this.#requests.get(frame.id);
    if (!request) return;
    if (frame.kind === 'O') request.stdout.push(unquote(frame.data));
    else if (frame.kind === 'E') request.stderr.push(unquote(frame.data));
    else if (frame.kind === 'o') request.stdout.push(Buffer.from(frame.data, 'base64'));
    else if (frame.kind === 'e') request.stderr.push(Buffer.from(frame.data, 'base64'));
    else if (frame.kind === 'x') request.status = Number(frame.data);
    else request.finish(frame.kind === 't' ? request.timedOut() : undefined);
  }

  #lost(): JobdeckError {
    return connectionLost(this.#closeCause ?? 'unknown cause');
  }
}

export function connectionLost(cause: string): JobdeckError {
  return problem(
    'unreachable',
    `The connection was lost: ${cause}.`,
    'Jobdeck reconnects by itself. Submitted jobs go on meanwhile.',
  );
}
