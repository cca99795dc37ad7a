import type { Duplex, Readable, Writable } from 'node:stream';

/** One more program over the same login. */
export interface Channel {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Its exit status, or null if it was cut off. */
  ended: Promise<number | null>;
  /** Lets more output be under way than SSH usually does. Only for a reader that never pauses. */
  widen?(): void;
  close(): void;
}

/** A byte stream to one login shell, however it was reached. */
export interface Transport {
  /** How it was reached, in words. */
  description: string;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles with the cause once the shell is out of reach. */
  closed: Promise<string>;
  /** Connects to a port as seen from the other end, over the same login. */
  dial(host: string, port: number): Promise<Duplex>;
  /** The user's own shell reads `command`. A refusal is a rejection, or a channel that ends. */
  openChannel(command: string, isTerminal: boolean): Promise<Channel>;
  /** Drops the link at once, also when it is dead. */
  destroy(): void;
}

export const REACH_SECONDS = 20;
export const KEEPALIVE = { seconds: 3, misses: 4 };
