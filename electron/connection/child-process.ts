import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Duplex } from 'node:stream';

const onWindows = process.platform === 'win32';
const MAX_STDERR = 8192;

/** A program that carries a connection on its standard streams. */
export interface Carrier {
  child: ChildProcessWithoutNullStreams;
  /** Settles once it has ended, with the error if it never started. */
  ended: Promise<Error | null>;
  /** The end of what it has written to stderr. */
  said(): string;
  /** Ends it together with the programs it started, such as a proxy or a prompt helper. */
  end(): void;
}

/** In a session of its own, it can neither prompt on the terminal nor catch its Ctrl-C. */
export function startCarrier(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv; shell?: boolean } = {},
): Carrier {
  const child = spawn(program, args, { ...options, detached: !onWindows, windowsHide: true });
  let said = '';
  let hasEnded = false;
  child.stderr.on('data', (chunk: Buffer) => (said = (said + chunk.toString()).slice(-MAX_STDERR)));
  // Writing to a program that has gone is noticed through `ended`.
  child.stdin.on('error', () => {});
  const ended = new Promise<Error | null>((resolve) => {
    child.once('error', resolve);
    // Its last words may still be in the pipe, but a child of its own may hold that open for ever.
    child.once('exit', () => {
      hasEnded = true;
      if (child.stderr.closed) resolve(null);
      child.stderr.once('close', () => resolve(null));
      setTimeout(resolve, 500, null).unref();
    });
  });
  return {
    child,
    ended,
    said: () => said.replaceAll('\r', ''),
    end: () => {
      child.stdin.destroy();
      if (hasEnded || child.pid === undefined) return;
      try {
        process.kill(onWindows ? child.pid : -child.pid);
      } catch {
        // It has ended, and we have not heard yet.
      }
    },
  };
}

export function streamOf(carrier: Carrier): Duplex {
  const stream = Duplex.from({ readable: carrier.child.stdout, writable: carrier.child.stdin });
  stream.on('error', () => {}).once('close', () => carrier.end());
  return stream;
}
