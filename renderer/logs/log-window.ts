// The stretch of a log that is on screen. It moves through a file of any size in bounded memory.
import { createStore } from 'zustand';
import { fromBase64 } from '../../shared/format/base64.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import type { LogPart, ReadPart } from '../../shared/api/logs.ts';
import { type Line, LogScreen } from './log-screen.ts';

export const STEP_BYTES = 64 * 1024;
export const MAX_WEIGHT = 1_000_000;
/** Read again with every step on, to notice a file that has been written anew and is no shorter. */
const OVERLAP_BYTES = 64;

export interface Spot {
  /** The line that holds this byte is scrolled to. */
  offset: number;
  place: 'start' | 'center' | 'end';
}

export interface LogState {
  /** The latest read; null until the first. */
  part: LogPart | null;
  lines: Line[];
  /** The bytes that the lines come from. */
  start: number;
  end: number;
  /** What the job writes next is added. */
  follows: boolean;
  /** Null to stay at the end. */
  spot: Spot | null;
  wasRewritten: boolean;
  failure: Failure | null;
}

const UNREAD: LogState = {
  part: null,
  lines: [],
  start: 0,
  end: 0,
  follows: true,
  spot: null,
  wasRewritten: false,
  failure: null,
};

const NEWLINE = 0x0a;

/** Leaves out a first line whose start was not read, unless that is most of what there is. */
function screenFrom(start: number, bytes: Uint8Array): LogScreen {
  const skipped = start === 0 ? 0 : bytes.slice(0, bytes.length / 2).indexOf(NEWLINE) + 1;
  return new LogScreen(start + skipped).feed(bytes.slice(skipped));
}

export class LogWindow {
  readonly store = createStore(() => UNREAD);
  /** While the user reads further up, no line is taken away. */
  isScrolledUp = false;
  readonly #read: ReadPart;
  #screen = new LogScreen(0);
  #lastBytes: Uint8Array = new Uint8Array();
  #turn = Promise.resolve();

  constructor(read: ReadPart) {
    this.#read = read;
  }

  get state(): LogState {
    return this.store.getState();
  }

  noteScroll(isScrolledUp: boolean): boolean {
    return (this.isScrolledUp = isScrolledUp);
  }

  /** Reads what the job has written since. */
  poll(): Promise<void> {
    return this.#inTurn(async () => {
      const { part, follows } = this.state;
      if (!part || part.notice !== null) return this.#openEnd();
      if (!follows) return this.#checkSize();
      return this.#readOn(async (now, bytes) => {
        const isBehind = now.end < now.size;
        if (this.isScrolledUp && (isBehind || this.#screen.first(MAX_WEIGHT) !== this.#screen))
          return { follows: false };
        // A job that writes faster than we read is rejoined at its end.
        if (isBehind) return this.#openEnd();
        this.#append(bytes);
        if (!this.isScrolledUp) this.#screen.keepLast(MAX_WEIGHT);
        return {};
      });
    });
  }

  showEnd(): Promise<void> {
    return this.#inTurn(async () => (this.state.follows ? { spot: null } : this.#openEnd()));
  }

  showAround(offset: number, place: Spot['place']): Promise<void> {
    return this.#inTurn(async () => {
      const spot = { offset, place };
      if (offset >= this.state.start && offset < this.state.end) return { spot };
      const part = await this.#open(Math.max(0, offset - STEP_BYTES / 2));
      return { part, spot, follows: part.end >= part.size };
    });
  }

  showEarlier(): Promise<void> {
    return this.#inTurn(async () => {
      const { start, follows } = this.state;
      if (start === 0) return {};
      const offset = Math.max(0, start - STEP_BYTES);
      const part = await this.#read({ offset, bytes: start - offset });
      if (part.end !== start || part.path !== this.state.part?.path) return this.#openAnew();
      const earlier = screenFrom(offset, fromBase64(part.base64)).lines.filter((line) => line.offset < start);
      const whole = this.#screen;
      whole.lines = [...earlier, ...whole.lines];
      this.#screen = whole.first(MAX_WEIGHT);
      if (this.#screen !== whole) this.#lastBytes = new Uint8Array();
      return { part, follows: follows && this.#screen === whole, spot: { offset: start, place: 'start' } };
    });
  }

  showLater(): Promise<void> {
    return this.#inTurn(() =>
      this.#readOn((part, bytes) => {
        const spot = { offset: this.#screen.end, place: 'end' } as const;
        this.#append(bytes);
        this.#screen.keepLast(MAX_WEIGHT);
        return { spot, follows: part.end >= part.size };
      }),
    );
  }

  /** Away from the end nothing is added, but the text on screen must still be this file's. */
  async #checkSize(): Promise<Partial<LogState>> {
    const part = await this.#read({ offset: -1, bytes: 1 });
    if (this.#isAnother(part)) return this.#openAnother();
    return part.size < this.state.part!.size ? this.#openAnew() : { part };
  }

  #isAnother({ path, notice }: LogPart): boolean {
    return path !== this.state.part?.path || notice !== null;
  }

  #append(bytes: Uint8Array): void {
    this.#screen.feed(bytes);
    this.#lastBytes = Uint8Array.of(...this.#lastBytes, ...bytes.slice(-OVERLAP_BYTES)).slice(-OVERLAP_BYTES);
  }

  async #readOn(
    take: (part: LogPart, bytes: Uint8Array) => Partial<LogState> | Promise<Partial<LogState>>,
  ): Promise<Partial<LogState>> {
    const known = this.#lastBytes;
    const offset = this.#screen.end - known.length;
    const part = await this.#read({ offset, bytes: known.length + STEP_BYTES });
    const bytes = fromBase64(part.base64);
    if (this.#isAnother(part)) return this.#openAnother();
    if (part.start !== offset || known.some((byte, at) => byte !== bytes[at])) return this.#openAnew();
    return { part, ...(await take(part, bytes.slice(known.length))) };
  }

  async #open(offset: number): Promise<LogPart> {
    const part = await this.#read({ offset, bytes: STEP_BYTES });
    const bytes = fromBase64(part.base64);
    this.#screen = screenFrom(part.start, bytes);
    this.#lastBytes = bytes.slice(-OVERLAP_BYTES);
    return part;
  }

  async #openEnd(): Promise<Partial<LogState>> {
    return { part: await this.#open(-STEP_BYTES), follows: true, spot: null };
  }

  async #openAnother(): Promise<Partial<LogState>> {
    return { ...(await this.#openEnd()), wasRewritten: false };
  }

  async #openAnew(): Promise<Partial<LogState>> {
    return { ...(await this.#openEnd()), wasRewritten: true };
  }

  #inTurn(step: () => Promise<Partial<LogState>>): Promise<void> {
    return (this.#turn = this.#turn.then(async () => {
      const change = await step().catch((error: unknown) => ({ failure: toFailure(error) }));
      const { lines, end } = this.#screen;
      this.store.setState({ failure: null, ...change, lines: [...lines], start: lines[0]!.offset, end });
    }));
  }
}
