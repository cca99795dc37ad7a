import PQueue from 'p-queue';
import pTimeout from 'p-timeout';
import { withoutComments } from '../../shared/format/shell.ts';
import type { TransferProgress } from '../../shared/model/files.ts';
import type { Link } from '../connection/link.ts';
import { ByteChannel, ChannelEnded, type Reply } from './byte-channel.ts';
import { Pace } from './pace.ts';
import functions from './pieces.sh?raw';
import type { Piece } from './pieces.ts';
import { ahead } from './side.ts';

export type FileLink = Pick<Link, 'run' | 'runUnlisted' | 'openBulkChannel' | 'typedAt'>;

const FUNCTIONS = withoutComments(functions);
/** Half of what a link carries at once, so that polls and submissions never wait for a place. */
const MAX_REQUESTS = 4;
export const TIMEOUT_SECONDS = 300;
/** Less than this is through the login's shell before a channel would be open. */
const FEW_BYTES = 128 * 1024;
const PIECES_UNDER_WAY = 4;
const MAX_PIECE_BYTES = 1024 * 1024;
const CHANNEL_RETRY_MS = 60_000;
/** How long a cancel waits for the pieces that are under way. */
const CANCEL_MS = 10_000;

interface Share {
  requests: PQueue;
  channelFailedAt: number;
}

const shares = new WeakMap<FileLink, Share>();

/** What the transfers over one link share. */
export function shareOf(link: FileLink): Share {
  if (!shares.has(link))
    shares.set(link, { requests: new PQueue({ concurrency: MAX_REQUESTS }), channelFailedAt: -Infinity });
  return shares.get(link)!;
}

/** Takes one transfer's pieces to the cluster and back: on a channel of their own where it can, else through the login's shell. */
export class Carrier {
  readonly #link: FileLink;
  readonly #signal: AbortSignal;
  readonly #pace: Pace;
  #opening: Promise<ByteChannel | null> | undefined;
  #channel: ByteChannel | null = null;
  via: TransferProgress['via'] = null;

  constructor(link: FileLink, signal: AbortSignal) {
    this.#link = link;
    this.#signal = signal;
    this.#pace = new Pace(link);
    signal.addEventListener('abort', this.#closeSoon);
  }

  readonly #closeSoon = (): void => void setTimeout(() => this.close(), CANCEL_MS).unref();

  readonly pieceBytes = (): number =>
    Math.min(MAX_PIECE_BYTES, Math.ceil(this.#pace.bytes / (this.#channel ? PIECES_UNDER_WAY : 1)));

  /** Starts to open a channel, if so many bytes are worth one. */
  prepare(bytes: number): void {
    const share = shareOf(this.#link);
    if (bytes <= FEW_BYTES || performance.now() - share.channelFailedAt < CHANNEL_RETRY_MS) return;
    this.#opening ??= ByteChannel.open(this.#link, FUNCTIONS).then(async (channel) => {
      if (!channel) await this.#blameChannel().catch(() => {});
      return channel;
    });
  }

  close(): void {
    this.#signal.removeEventListener('abort', this.#closeSoon);
    void this.#opening?.then((channel) => channel?.close());
  }

  /** Gives the replies in order. It ends, or throws, only once no piece is under way. */
  async *carry<Some extends Piece>(
    pieces: Iterable<Some> | AsyncIterable<Some>,
  ): AsyncIterable<[Some, Reply]> {
    this.#channel = this.#opening
      ? await pTimeout(this.#opening, { milliseconds: Infinity, signal: this.#signal })
      : null;
    this.via = this.#channel ? 'channel' : 'shell';
    const underWay: { piece: Some; reply: Promise<Reply> }[] = [];
    // The login's shell keeps no order among its requests.
    const isFull = (): boolean =>
      !this.#channel || underWay.reduce((sum, { piece }) => sum + piece.load, 0) >= this.#pace.bytes;
    try {
      for await (const piece of pieces) {
        this.#signal.throwIfAborted();
        underWay.push({ piece, reply: ahead(this.#send(piece)) });
        while (underWay.length > 0 && isFull()) yield await nextOf(underWay);
      }
      while (underWay.length > 0) yield await nextOf(underWay);
    } finally {
      await Promise.allSettled(underWay.map(({ reply }) => reply));
    }
  }

  async #send({ script, input, load }: Piece): Promise<Reply> {
    try {
      if (this.#channel) return await this.#pace.time(load, this.#channel.run(script, input));
    } catch (error) {
      if (!(error instanceof ChannelEnded)) throw error;
      this.#signal.throwIfAborted();
      await this.#blameChannel();
      return { status: 1, bytes: Buffer.alloc(0), stderr: 'the channel for files ended.' };
    }
    const feed = input ? `printf '%s\\n' '${input.toString('base64')}' | base64 -d | ` : '';
    const command = {
      purpose: 'Copy part of a file',
      script: FUNCTIONS + feed + script,
      timeoutSeconds: TIMEOUT_SECONDS,
    };
    return shareOf(this.#link).requests.add(() => {
      this.#signal.throwIfAborted();
      return this.#pace.time(load, this.#link.runUnlisted(command));
    });
  }

  /** Throws instead if a lost link is the cause. */
  async #blameChannel(): Promise<void> {
    const share = shareOf(this.#link);
    await share.requests.add(() => this.#link.runUnlisted({ purpose: 'Check the link', script: 'true' }));
    share.channelFailedAt = performance.now();
  }
}

async function nextOf<Some>(underWay: { piece: Some; reply: Promise<Reply> }[]): Promise<[Some, Reply]> {
  const { piece, reply } = underWay.shift()!;
  return [piece, await reply];
}
