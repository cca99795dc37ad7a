import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import { redact } from './redact.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_ENTRY_CHARACTERS = 4000;

/** What went wrong and when, in `jobdeck.log` and two older files. */
export class LogFile {
  readonly path: string;

  constructor(folder: string) {
    this.path = join(folder, 'jobdeck.log');
  }

  /** Synchronous, so that the last words before a crash are kept. */
  write(...parts: unknown[]): void {
    // Indenting keeps a server's text from passing for an entry of its own.
    const text = redact(format('%s', ...parts).slice(0, MAX_ENTRY_CHARACTERS)).replace(/\r\n?|\n/g, '\n  ');
    try {
      this.#rotateIfFull();
      appendFileSync(this.path, `${new Date().toISOString()} ${text}\n`, { mode: 0o600 });
    } catch {
      // A full disk is reported where it matters, and must not turn one failure into two.
    }
  }

  lastLines(count: number): string[] {
    return [`${this.path}.1`, this.path]
      .filter(existsSync)
      .flatMap((path) => readFileSync(path, 'utf8').split('\n').slice(0, -1))
      .slice(-count);
  }

  /** Sends this thread's unexpected errors here, until the returned function is called. */
  captureErrors(): () => void {
    const { error: print } = console;
    const onCrash = (error: unknown): void => this.write('Uncaught:', error);
    console.error = (...parts: unknown[]) => this.write(...parts);
    // What ends a worker thread is logged by its parent, which also hears of an error in loading it.
    if (isMainThread) process.on('uncaughtExceptionMonitor', onCrash);
    return () => {
      console.error = print;
      process.off('uncaughtExceptionMonitor', onCrash);
    };
  }

  #rotateIfFull(): void {
    if ((statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) < MAX_FILE_BYTES) return;
    if (existsSync(`${this.path}.1`)) renameSync(`${this.path}.1`, `${this.path}.2`);
    renameSync(this.path, `${this.path}.1`);
  }
}
