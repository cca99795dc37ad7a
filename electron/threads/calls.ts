// Calls in both directions between a thread and the one that started it.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { formatBytes } from '../../shared/format/size.ts';
import { type Failure, JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';

/** The functions of the other side, as their caller sees them. */
export type Remote<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (...input: infer Input) => infer Output
    ? (...input: Input) => Promise<Awaited<Output>>
    : never;
};

/** A message of birpc. An error would lose its fields on the way, so its failure travels instead. */
interface Message<Thrown> {
  /** `q` for a call, `s` for its reply. */
  t: 'q' | 's';
  /** What the call returned, or else what it threw. */
  r?: unknown;
  e?: Thrown;
}

export function connect<Functions extends object>(
  port: MessagePort,
  own: object,
  encode: (message: Message<unknown>) => unknown = (message) => message,
): Remote<Functions> {
  return createBirpc<Functions, object>(own, {
    post: (message) => port.postMessage(message),
    on: (receive) => port.on('message', receive),
    serialize: (message: Message<unknown>) =>
      encode(message.e ? { ...message, e: toFailure(message.e) } : message),
    deserialize: (data: Message<Failure> | string) => {
      const message = typeof data === 'string' ? (JSON.parse(data) as Message<Failure>) : data;
      return message.e ? { ...message, e: new JobdeckError(message.e) } : message;
    },
    timeout: -1,
  }) as unknown as Remote<Functions>;
}

/** The other side must hold a message, what it parses to, and a copy to store or send on, within its own limit. */
const MAX_MESSAGE_BYTES = 250 * 1024 * 1024;

/** Null past V8's greatest length of a string. */
function stringified(message: Message<unknown>): string | null {
  try {
    return JSON.stringify(message);
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

/** JSON can be measured before it is sent. A structured clone cannot, and is made outside the thread's memory limit. */
function asJson(message: Message<unknown>): string {
  const json = stringified(message);
  if (json !== null && Buffer.byteLength(json) <= MAX_MESSAGE_BYTES) return json;
  const tooLarge = problem(
    'invalid',
    `What this file describes is too large to hold: more than the limit of ${formatBytes(MAX_MESSAGE_BYTES)}.`,
    'Split it into smaller ones, or put long values in files and list their paths.',
  );
  if (message.t === 'q') throw tooLarge;
  return JSON.stringify({ ...message, r: undefined, e: tooLarge.failure });
}

/** The body of a thread that `LimitedThreads` runs. Each use of the thread brings a port of its own. */
export function serve<Host extends object>(functionsFor: (host: Remote<Host>) => object): void {
  parentPort!.on('message', (port: MessagePort) => {
    const functions = {};
    Object.assign(functions, functionsFor(connect<Host>(port, functions, asJson)));
  });
}
