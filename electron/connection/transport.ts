import type { Duplex, Readable, Writable } from 'node:stream';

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
  /** Starts the server's SFTP program over the same login. A refusal is a rejection, or a stream that ends. */
  openSftp?(): Promise<Duplex>;
  /** Drops the link at once, also when it is dead. */
  destroy(): void;
}

export const REACH_SECONDS = 20;
export const KEEPALIVE = { seconds: 3, misses: 4 };
