// Turns a log's bytes into lines, as a terminal would leave them.
/* oxlint-disable no-control-regex -- control characters are the subject */
import stripAnsi from 'strip-ansi';
import { classOf, restyled, type Style } from './log-style.ts';

export interface Span {
  text: string;
  className: string;
  /** For a run of zero bytes, which stands as one short remark. */
  zeros?: number;
}

/** Never changed once made, so that only what differs is drawn again. */
export interface Line {
  /** Of its first byte in the file. */
  offset: number;
  spans: Span[];
  /** Roughly what it costs to show. */
  weight: number;
}

const SPAN_WEIGHT = 20;
/** A longer line goes on in the next. */
const MAX_LINE_WEIGHT = 16_000;

const TOKENS = new RegExp(
  [
    /(?<text>[^\0-\x08\n-\x1f\x7f]{1,2000})/,
    /(?<zeros>\0+)/,
    /\x1b\[(?<parameters>[0-?]{0,64})[ -/]{0,4}(?<command>[@-~])/,
    // A title or a link's address, and the choice of a character set.
    /\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\x1b[()][0-9A-B]|\x1b[78=>]/,
    /(?<control>[^])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** The start of an escape sequence, whose rest is yet to be read. */
const UNFINISHED = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}|\][^\x07\x1b\n]{0,2000}\x1b?|[()])?$/;

/** Control codes are ASCII, so they are looked for in a view with one character per byte, where positions are offsets. */
const SINGLE_BYTES = new TextDecoder('latin1');

const isContinuation = (byte = 0): boolean => byte >> 6 === 0b10;

function lineOf(offset: number, spans: Span[]): Line {
  return { offset, spans, weight: spans.reduce((sum, { text }) => sum + text.length + SPAN_WEIGHT, 1) };
}

export class LogScreen {
  lines: Line[];
  /** The offset that the next bytes come from. */
  end: number;
  /** How far the cursor is above the last line, as nested progress bars move it. */
  #above = 0;
  #isReturned = false;
  #style: Style = {};
  #className = '';
  #unfinished = new Uint8Array();
  readonly #utf8 = new TextDecoder();

  constructor(start: number, lines = [lineOf(start, [])]) {
    this.lines = lines;
    this.end = start;
  }

  feed(more: Uint8Array): this {
    const bytes = new Uint8Array([...this.#unfinished, ...more]);
    const start = this.end - this.#unfinished.length;
    this.end += more.length;
    const codes = SINGLE_BYTES.decode(bytes);
    const length = bytes.length - (UNFINISHED.exec(codes.slice(-2100))?.[0].length ?? 0);
    this.#unfinished = bytes.slice(length);
    for (const { groups, index } of codes.slice(0, length).matchAll(TOKENS)) {
      const { text, zeros, parameters, command, control } = groups!;
      const offset = start + index;
      if (text) {
        this.#writeText(bytes.subarray(index, index + text.length), offset);
        continue;
      }
      // A character that a control code cuts short ends here.
      this.#write({ text: this.#utf8.decode(), className: this.#className });
      if (zeros) this.#write({ text: '', className: 'log-binary', zeros: zeros.length }, offset);
      else if (command) this.#obey(command, parameters!);
      else if (control) this.#control(control, offset);
    }
    return this;
  }

  /** The file may be read again from where a line starts, so a long one is never broken within a character. */
  #writeText(bytes: Uint8Array, offset: number): void {
    const decode = (part: Uint8Array): Span => ({
      text: this.#utf8.decode(part, { stream: true }),
      className: this.#className,
    });
    let cut = 0;
    while (cut < 3 && isContinuation(bytes[cut])) cut++;
    if (cut > 0) this.#write(decode(bytes.subarray(0, cut)));
    this.#write(decode(bytes.subarray(cut)), offset + cut);
  }

  get #line(): Line {
    return this.lines.at(-1 - this.#above)!;
  }

  #setSpans(spans: Span[]): void {
    this.lines[this.lines.length - 1 - this.#above] = lineOf(this.#line.offset, spans);
  }

  /** `breakAt` is the span's offset, if a line that is too long may be broken before it. */
  #write(span: Span, breakAt?: number): void {
    if (!span.text && !span.zeros) return;
    if (this.#isReturned) this.#setSpans([]);
    else if (breakAt !== undefined && this.#line.weight > MAX_LINE_WEIGHT) this.#openLine(breakAt);
    this.#isReturned = false;
    const { spans } = this.#line;
    const last = spans.at(-1);
    const joins = last?.className === span.className && !last.zeros === !span.zeros;
    const zeros = span.zeros && span.zeros + (joins ? last.zeros! : 0);
    const text = zeros
      ? zeros === 1
        ? '^@'
        : `[${zeros.toLocaleString('en')} zero bytes]`
      : (joins ? last.text : '') + span.text;
    this.#setSpans([...(joins ? spans.slice(0, -1) : spans), { ...span, text, zeros }]);
  }

  #openLine(offset: number): void {
    this.lines.push(lineOf(offset, []));
    this.#above = 0;
  }

  #control(character: string, offset: number): void {
    if (character === '\r') this.#isReturned = true;
    else if (character === '\n') {
      if (this.#above > 0) this.#above--;
      else this.#openLine(offset + 1);
      this.#isReturned = true;
    } else if (character === '\b') this.#rubOut();
    else if (character !== '\x07') {
      const text = `^${String.fromCharCode(character.charCodeAt(0) ^ 64)}`;
      this.#write({ text, className: 'log-binary' }, offset);
    }
  }

  #rubOut(): void {
    const { spans } = this.#line;
    const last = spans.at(-1);
    if (!last || last.zeros || this.#isReturned) return;
    const text = last.text.replace(/.$/su, '');
    this.#setSpans([...spans.slice(0, -1), ...(text ? [{ ...last, text }] : [])]);
  }

  /** Whatever else a program asks of a terminal, such as clearing it, would only lose text. */
  #obey(command: string, parameters: string): void {
    const count = Number(parameters) || 1;
    if (command === 'm') {
      this.#style = restyled(this.#style, parameters);
      this.#className = classOf(this.#style);
    } else if (command === 'A' || command === 'F')
      this.#above = Math.min(this.lines.length - 1, this.#above + count);
    else if (command === 'B') this.#above = Math.max(0, this.#above - count);
    else if (command === 'G' && count === 1) this.#isReturned = true;
    else if (command === 'K' && (parameters === '2' || this.#isReturned)) this.#setSpans([]);
  }

  /** Drops lines from the top until the rest weigh at most this. */
  keepLast(weight: number): void {
    this.lines = this.lines.slice(-countWithin(this.lines.toReversed(), weight));
    this.#above = Math.min(this.#above, this.lines.length - 1);
  }

  /** Returns a screen of the first lines that weigh at most this. */
  first(weight: number): LogScreen {
    const count = countWithin(this.lines, weight);
    const cut = this.lines[count]?.offset;
    return cut === undefined ? this : new LogScreen(cut, [...this.lines.slice(0, count), lineOf(cut, [])]);
  }
}

function countWithin(lines: Line[], weight: number): number {
  let sum = 0;
  const over = lines.findIndex((line) => (sum += line.weight) > weight);
  return over < 0 ? lines.length : Math.max(1, over);
}

/** For an excerpt: without its colour codes, of which the last may be cut short, and control characters. */
export function plainText(text: string): string {
  return stripAnsi(text.replace(UNFINISHED, '')).replace(/\p{Cc}/gu, (found) => (found === '\t' ? ' ' : ''));
}
