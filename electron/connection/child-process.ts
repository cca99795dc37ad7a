import { type ChildProcess, type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { Duplex } from 'node:stream';
import type { Channel } from './transport.ts';

const onWindows = process.platform === 'win32';
const MAX_STDERR = 8192;
const HELPER_SECONDS = 15;
/** How long output may lag behind a program's end. A child of its own may hold the pipes open for ever. */
const LAST_OUTPUT_MS = 500;
/** How long a program that is asked to end gets before it is killed. */
const GRACE_MS = 1000;

interface StartOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  shell?: boolean;
}

interface Started {
  child: ChildProcessWithoutNullStreams;
  /** Settles once it has ended, with the error if it never started. */
  ended: Promise<Error | null>;
  /** The end of what it has written to stderr. */
  said(): string;
}

/** A program that carries a connection on its standard streams. */
export interface Carrier extends Started {
  /** Ends it together with the programs it started, such as a proxy or a prompt helper. */
  end(): void;
}

/** In a session of its own, it can neither prompt on the terminal nor catch its Ctrl-C. */
function start(program: string, args: string[], options: StartOptions): Started {
  const child = spawn(program, args, { ...options, detached: !onWindows, windowsHide: true });
  let said = '';
  child.stderr.on('data', (chunk: Buffer) => (said = (said + chunk.toString()).slice(-MAX_STDERR)));
  // Writing to a program that has gone is noticed through `ended`.
  child.stdin.on('error', () => {});
  const ended = new Promise<Error | null>((resolve) => {
    child.once('error', resolve);
    child.once('close', () => resolve(null));
    // The immediate lets output be read that arrived while this thread was busy.
    child.once('exit', () => setTimeout(() => setImmediate(resolve, null), LAST_OUTPUT_MS).unref());
  });
  return { child, ended, said: () => said.replaceAll('\r', '') };
}

/** Signals a program and those that it started. Windows has no signals, and finds children only by a living parent. */
export function signalTree(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  if (onWindows) {
    if (child.exitCode === null && child.signalCode === null)
      execFile('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true }, () =>
        child.kill(),
      );
    return;
  }
  try {
    process.kill(-child.pid, signal);
  } catch {
    // All of them have ended.
  }
}

/** `startsJobs` marks a shell whose descendants must outlive it. Only on Windows could they be ended with it. */
export function startCarrier(
  program: string,
  args: string[],
  { startsJobs = false, ...options }: StartOptions & { startsJobs?: boolean } = {},
): Carrier {
  const started = start(program, args, options);
  const { child, ended } = started;
  const signal = (name: NodeJS.Signals): void =>
    onWindows && startsJobs ? void child.kill() : signalTree(child, name);
  let hasEnded = false;
  let grace: NodeJS.Timeout | undefined;
  void ended.then(() => {
    hasEnded = true;
    clearTimeout(grace);
    signal('SIGKILL');
  });
  return {
    ...started,
    end: () => {
      child.stdin.destroy();
      if (hasEnded || grace) return;
      signal('SIGTERM');
      grace = setTimeout(signal, GRACE_MS, 'SIGKILL');
    },
  };
}

export function streamOf(carrier: Carrier): Duplex {
  const stream = Duplex.from({ readable: carrier.child.stdout, writable: carrier.child.stdin });
  stream.on('error', () => {}).once('close', () => carrier.end());
  return stream;
}

export function channelOf(carrier: Carrier): Channel {
  const { child, ended } = carrier;
  const { stdin, stdout, stderr } = child;
  const close = (): void => {
    carrier.end();
    stdout.destroy();
    stderr.destroy();
  };
  return { stdin, stdout, stderr, ended: ended.then(() => child.exitCode), close };
}

export class HelperTimeout extends Error {}

interface HelperOptions {
  env?: NodeJS.ProcessEnv;
  input?: Buffer;
  seconds?: number;
  signal?: AbortSignal;
}

/**
 * Runs a short-lived program without a shell, and throws unless it succeeds. Past its time limit, or once `signal`
 * aborts, it is killed with all that it started. What it leaves running on purpose, such as an agent, is left alone.
 */
export async function runHelper(
  program: string,
  args: string[],
  { env, input, seconds = HELPER_SECONDS, signal }: HelperOptions = {},
): Promise<{ stdout: Buffer; stderr: string }> {
  signal?.throwIfAborted();
  const helper = start(program, args, { env });
  const { child } = helper;
  const chunks: Buffer[] = [];
  child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
  child.stdin.end(input);
  const stopped = Promise.withResolvers<unknown>();
  const stop = (reason: unknown): void => {
    signalTree(child, 'SIGKILL');
    stopped.resolve(reason);
  };
  const abort = (): void => stop(signal?.reason);
  const limit = setTimeout(
    stop,
    seconds * 1000,
    new HelperTimeout(`${program} did not finish in ${seconds} s`),
  );
  signal?.addEventListener('abort', abort);
  const error = await Promise.race([helper.ended, stopped.promise]);
  clearTimeout(limit);
  signal?.removeEventListener('abort', abort);
  child.stdout.destroy();
  child.stderr.destroy();
  if (error) throw error;
  const [stdout, stderr] = [Buffer.concat(chunks), helper.said()];
  if (child.exitCode === 0) return { stdout, stderr };
  throw new Error(
    (stderr || stdout.toString()).trim() || `${program} ended with ${child.exitCode ?? child.signalCode}`,
  );
}

export function succeeds(program: string, args: string[], options?: HelperOptions): Promise<boolean> {
  return runHelper(program, args, options).then(
    () => true,
    () => false,
  );
}
