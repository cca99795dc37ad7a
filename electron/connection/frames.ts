// The two halves of the protocol that runtime.sh speaks.

export interface Frame {
  id: number;
  kind: string;
  data: string;
}

const MAX_LINE_LENGTH = 4096;
/** Past this, the two processes of a watchdog cost the remote shell less than reading with a time limit does. */
const MAX_INLINE_SCRIPT = 2048;

/** For `printf %b`. Printable ASCII only, so that no locale can make the remote `read` change it. */
export function escapeScript(script: string): string {
  return Buffer.from(script)
    .toString('latin1')
    .replace(/[^ -[\]-~]|^ | $/g, (byte) =>
      byte === '\n' ? '\\n' : `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
    );
}

export function encodeRequest(id: number, timeoutSeconds: number, maxBytes: number, script: string): string {
  const escaped = escapeScript(script);
  const length = escaped.length > MAX_INLINE_SCRIPT ? `\\${escaped.length}\n` : '';
  return `${id} ${timeoutSeconds} ${maxBytes} ${length}${escaped}\n`;
}

// oxfmt-ignore
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', e: '\x1b', E: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Undoes bash's `printf %q`, which gives `a\ b`, or `$'a\n'` where there are bytes that it cannot print. */
export function unquote(word: string): Buffer {
  const text = word.startsWith("$'")
    ? word
        .slice(2, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
        )
    : word.replace(/\\(.)/g, '$1');
  return Buffer.from(text, 'latin1');
}

/** Picks our frames out of a stream that also carries whatever the user's profile prints. */
export class FrameReader {
  readonly #pattern: RegExp;
  #partialLine = '';
  /** The end of everything else, for error messages. */
  #noise = '';

  constructor(mark: string) {
    this.#pattern = new RegExp(`${mark} (\\d+) (\\S)(?: (.*))?$`);
  }

  push(chunk: Buffer): Frame[] {
    const lines = (this.#partialLine + chunk.toString('latin1')).split('\n');
    this.#partialLine = (lines.pop() ?? '').slice(-MAX_LINE_LENGTH);
    const frames: Frame[] = [];
    for (const line of lines) {
      const match = this.#pattern.exec(line);
      if (match?.[2]) frames.push({ id: Number(match[1]), kind: match[2], data: match[3] ?? '' });
      else this.addNoise(Buffer.from(`${line}\n`, 'latin1'));
    }
    return frames;
  }

  addNoise(chunk: Buffer): void {
    this.#noise = (this.#noise + chunk.toString()).slice(-MAX_LINE_LENGTH);
  }

  takeNoise(): string {
    const noise = this.#noise;
    this.#noise = '';
    return noise;
  }
}
