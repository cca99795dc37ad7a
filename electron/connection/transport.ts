import type { Readable, Writable } from 'node:stream';

/** A byte stream to one login shell, however it was reached. */
export interface Transport {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles with the cause once the shell is out of reach. */
  closed: Promise<string>;
  /** Drops the link at once, also when it is dead. */
  destroy(): void;
}
