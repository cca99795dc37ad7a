import { type Readable, Transform, type TransformCallback } from 'node:stream';

const BUFFER_BYTES = 512 * 1024;
const MAX_PREAMBLE = 16_384;

/** Passes on what follows a marking line, byte for byte. Before it stands whatever profiles and launchers have printed. */
export class AfterMark extends Transform {
  readonly #line: RegExp;
  readonly #found = Promise.withResolvers<boolean>();
  #isPast = false;
  #before = '';
  /** False if the stream ended without the mark. */
  readonly found = this.#found.promise;

  constructor(source: Readable, mark: string) {
    super({ highWaterMark: BUFFER_BYTES });
    // Each terminal on the way adds a carriage return.
    this.#line = new RegExp(`${mark}\\r*\\n`);
    source.once('close', () => this.end()).pipe(this);
  }

  get preamble(): string {
    return Buffer.from(this.#before, 'latin1').toString().replaceAll('\r', '');
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    if (this.#isPast) return done(null, chunk);
    const text = this.#before + chunk.toString('latin1');
    const match = this.#line.exec(text);
    this.#before = text.slice(0, match?.index).slice(-MAX_PREAMBLE);
    if (!match) return done();
    this.#isPast = true;
    this.#found.resolve(true);
    done(null, Buffer.from(text.slice(match.index + match[0].length), 'latin1'));
  }

  override _flush(done: TransformCallback): void {
    this.#found.resolve(false);
    done();
  }
}
