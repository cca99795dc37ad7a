// Reads one log in the parts that read.sh sends, each going on where the last has ended.
import type { Curves } from '../../shared/model/curves.ts';
import { LogCurves } from './log-curves.ts';
import { MAX_LINE_LENGTH } from './log-line.ts';

type Line = [text: string, weight: number];

// oxlint-disable-next-line no-control-regex -- Keras redraws its bar with backspaces
const LINE_ENDS = /[\n\r\x08\0]+/;
/** A progress bar is not ended until the next is drawn. */
const WHOLE_BAR = /\d\/[\d.]+[kMG]? \[.*\]\s*$/;

/** Lines of `NUMBER KIND SEEN TEXT`, in any order. Kind 0 is context, and the last line is the unfinished one. */
function reducedLines(text: string, scale: number): Line[] {
  const rows = Array.from(
    text.matchAll(/^(\d+) (\d+) (\d+) ([^\n]*)/gm),
    ([, number, kind, seen, line = '']) => ({
      number: Number(number),
      kind: Number(kind),
      seen: Number(seen),
      line,
    }),
  ).toSorted((a, b) => a.number - b.number || b.kind - a.kind);
  const seenBefore = new Map<number, number>();
  return rows
    .filter(({ number }, at) => number !== rows[at - 1]?.number)
    .map(({ kind, seen, line }) => {
      const before = seenBefore.get(kind);
      seenBefore.set(kind, seen);
      return [line, kind === 0 ? 0 : before === undefined ? 1 : Math.round((seen - before) * scale)];
    });
}

export class LogFollower {
  readonly #start: () => LogCurves;
  #curves: LogCurves;
  #unfinished = '';
  #isSampled = false;
  offset = 0;

  constructor(maxPoints: number, pattern?: string) {
    this.#start = () => new LogCurves(maxPoints, pattern);
    this.#curves = this.#start();
  }

  /** `header` is `FROM TO BYTES_READ`, and then `whole` or `reduced`. */
  take([from, to, read, form]: string[], text: string, hasEnded: boolean): void {
    // The file has been written anew.
    if (Number(from) !== this.offset)
      [this.#curves, this.#unfinished, this.#isSampled] = [this.#start(), '', false];
    const scale = (Number(to) - Number(from)) / Number(read) || 1;
    const lines =
      form === 'whole' ? text.split(LINE_ENDS).map((line): Line => [line, 1]) : reducedLines(text, scale);
    if (lines[0]) lines[0][0] = this.#unfinished + lines[0][0];
    const [last = ''] = lines.pop() ?? [];
    const isWhole = hasEnded || WHOLE_BAR.test(last.slice(-MAX_LINE_LENGTH));
    for (const [line, weight] of isWhole ? [...lines, [last, 1] as Line] : lines)
      this.#curves.read(line, weight);
    this.#unfinished = isWhole ? '' : last.slice(0, MAX_LINE_LENGTH);
    this.#isSampled ||= scale > 1;
    this.offset = Number(to);
  }

  get curves(): Curves {
    return { ...this.#curves.curves, isSampled: this.#isSampled };
  }
}
