// The few requests of SFTP version 3 that move a file's bytes. ssh2's client works only on ssh2's own
// channels, and this one also on a stream from OpenSSH.
import type { Duplex } from 'node:stream';
import { inPieces, type Pace } from './pace.ts';

const TYPE = { init: 1, version: 2, open: 3, close: 4, read: 5, write: 6, status: 101 };
const OPEN_FOR = { read: 1, write: 2 };
const STATUS = { ok: 0, endOfFile: 1 };
/** What every server takes. */
const PIECE_BYTES = 32 * 1024;
const MAX_PACKET_BYTES = 256 * 1024;
const GREETING_MS = 10_000;

/** The server said no, or the session has ended. */
export class SftpError extends Error {}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const uint64 = (value: number): Buffer[] => [uint32(Math.floor(value / 2 ** 32)), uint32(value % 2 ** 32)];
const sized = (bytes: Buffer): Buffer[] => [uint32(bytes.length), bytes];
const sizedAt = (packet: Buffer, at: number): Buffer =>
  packet.subarray(at + 4, at + 4 + packet.readUInt32BE(at));

/** For an answer that is awaited later, or never if an earlier one fails. */
function ahead<T>(answer: Promise<T>): Promise<T> {
  answer.catch(() => {});
  return answer;
}

export class Sftp {
  readonly #stream: Duplex;
  readonly #pace: Pace;
  readonly #awaited = new Map<number, PromiseWithResolvers<Buffer>>();
  #unread = Buffer.alloc(0);
  #lastId = 0;
  #isClosed = false;

  constructor(stream: Duplex, pace: Pace) {
    this.#stream = stream;
    this.#pace = pace;
    stream.on('data', (chunk: Buffer) => {
      try {
        this.#receive(chunk);
      } catch {
        this.close();
      }
    });
    for (const event of ['end', 'close', 'error']) stream.on(event, () => this.close());
  }

  async greet(): Promise<void> {
    const deadline = setTimeout(() => this.close(), GREETING_MS);
    await this.#send(0, [Buffer.of(TYPE.init), uint32(3)]).finally(() => clearTimeout(deadline));
  }

  /** Never creates the file. Returns its handle. */
  open(path: string, purpose: keyof typeof OPEN_FOR): Promise<Buffer> {
    return this.#request(TYPE.open, [...sized(Buffer.from(path)), uint32(OPEN_FOR[purpose]), uint32(0)]);
  }

  /** Closes the handle. */
  async *read(handle: Buffer, start: number, end: number): AsyncIterable<Buffer> {
    const answers: Promise<Buffer>[] = [];
    for (let at = start; at < end; at += PIECE_BYTES) {
      const bytes = Math.min(PIECE_BYTES, end - at);
      answers.push(ahead(this.#pace.time(bytes, this.#readPiece(handle, at, bytes))));
      while (answers.length * PIECE_BYTES >= this.#pace.bytes) yield await answers.shift()!;
    }
    yield* answers;
    await this.#request(TYPE.close, sized(handle));
  }

  /** Closes the handle. */
  async write(handle: Buffer, start: number, chunks: AsyncIterable<Buffer>): Promise<void> {
    const answers: Promise<Buffer>[] = [];
    let at = start;
    for await (const piece of inPieces(chunks, () => PIECE_BYTES)) {
      const answer = this.#request(TYPE.write, [...sized(handle), ...uint64(at), ...sized(piece)]);
      answers.push(ahead(this.#pace.time(piece.length, answer)));
      at += piece.length;
      while (answers.length * PIECE_BYTES >= this.#pace.bytes) await answers.shift();
    }
    await Promise.all([...answers, this.#request(TYPE.close, sized(handle))]);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#stream.destroy();
    for (const { reject } of this.#awaited.values()) reject(new SftpError('the SFTP session ended'));
  }

  /** A server may send less than it was asked for. */
  async #readPiece(handle: Buffer, at: number, bytes: number): Promise<Buffer> {
    const data = await this.#request(TYPE.read, [...sized(handle), ...uint64(at), uint32(bytes)]);
    if (data.length === 0 || data.length >= bytes) return data.subarray(0, bytes);
    return Buffer.concat([data, await this.#readPiece(handle, at + data.length, bytes - data.length)]);
  }

  /** Resolves with the handle or the data, and with nothing for a plain success or the end of the file. */
  #request(type: number, fields: Buffer[]): Promise<Buffer> {
    const id = ++this.#lastId;
    return this.#send(id, [Buffer.of(type), uint32(id), ...fields]);
  }

  #send(id: number, fields: Buffer[]): Promise<Buffer> {
    if (this.#isClosed) return Promise.reject(new SftpError('the SFTP session ended'));
    const answer = Promise.withResolvers<Buffer>();
    this.#awaited.set(id, answer);
    this.#stream.write(Buffer.concat(sized(Buffer.concat(fields))));
    return answer.promise;
  }

  /** Throws at what is not SFTP, such as the words of a profile that prints. */
  #receive(chunk: Buffer): void {
    this.#unread = Buffer.concat([this.#unread, chunk]);
    while (this.#unread.length >= 4) {
      const length = this.#unread.readUInt32BE();
      if (length > MAX_PACKET_BYTES) throw new RangeError('Not a packet');
      if (this.#unread.length < 4 + length) return;
      this.#settle(sizedAt(this.#unread, 0));
      this.#unread = this.#unread.subarray(4 + length);
    }
  }

  #settle(packet: Buffer): void {
    const id = packet[0] === TYPE.version ? 0 : packet.readUInt32BE(1);
    const answer = this.#awaited.get(id);
    if (id !== 0 && packet[0] !== TYPE.status) answer?.resolve(sizedAt(packet, 5));
    else if (id === 0 || [STATUS.ok, STATUS.endOfFile].includes(packet.readUInt32BE(5)))
      answer?.resolve(Buffer.alloc(0));
    else answer?.reject(new SftpError(`the SFTP server said “${sizedAt(packet, 9).toString()}”`));
    this.#awaited.delete(id);
  }
}
