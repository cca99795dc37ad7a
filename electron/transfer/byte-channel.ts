import { randomBytes } from 'node:crypto';
import pTimeout from 'p-timeout';
import { withoutComments } from '../../shared/format/shell.ts';
import { escapeScript } from '../connection/frames.ts';
import type { Link } from '../connection/link.ts';
import type { Channel } from '../connection/transport.ts';
import server from './byte-channel.sh?raw';

const SERVER = withoutComments(server);
/** The user's own shell starts first, and reads its profile. */
const START_MS = 30_000;

export interface Reply {
  status: number;
  bytes: Buffer;
  stderr: string;
}

export class ChannelEnded extends Error {}

/** A second shell on the same login, as byte-channel.sh describes it. Requests may be sent ahead, and run in their order. */
export class ByteChannel {
  readonly #channel: Channel;
  readonly #mark = `jd${randomBytes(12).toString('hex')}`;
  readonly #awaited: PromiseWithResolvers<Reply>[] = [];
  /** Since the last mark. The end is kept apart, as it may be the start of the next. */
  #heard: Buffer[] = [];
  #end: Buffer = Buffer.alloc(0);
  #output: Buffer | null = null;
  #isClosed = false;

  private constructor(channel: Channel) {
    this.#channel = channel;
    channel.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    channel.stderr.resume();
    void channel.ended.then(() => this.close());
  }

  /** Null where the site gives no second session, or one that is not like the first. Requests may call `functions`. */
  static async open(
    link: Pick<Link, 'run' | 'openBulkChannel'>,
    functions: string,
  ): Promise<ByteChannel | null> {
    // With -p, bash takes over no functions or options, such as a profile's own `cd`.
    const opening = link.openBulkChannel('exec bash -p').then((channel) => new ByteChannel(channel));
    const starting = Promise.all([
      opening,
      link.run({ purpose: 'Open a channel for files', script: `${SERVER}jd_print_start` }),
    ]).then(([channel, { stdout }]) => channel.#start(stdout + functions));
    const started = await pTimeout(starting, { milliseconds: START_MS }).catch(() => null);
    if (!started) opening.then((channel) => channel.close()).catch(() => {});
    return started;
  }

  run(script: string, input?: Buffer): Promise<Reply> {
    if (this.#isClosed) return Promise.reject(new ChannelEnded());
    const line = `${this.#mark} ${input ? input.length + 1 : 0} ${escapeScript(script)}\n`;
    for (const part of input ? [`${line}\n`, input, '\n'] : [line]) this.#channel.stdin.write(part);
    this.#awaited.push(Promise.withResolvers());
    return this.#awaited.at(-1)!.promise;
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#channel.close();
    for (const { reject } of this.#awaited.splice(0)) reject(new ChannelEnded());
  }

  async #start(lines: string): Promise<this> {
    // A profile may swallow the first line, and what it prints ends up in the first reply.
    this.#channel.stdin.write(`\n${lines}${SERVER}jd_carry ${this.#mark}\n`);
    await this.run('true');
    return this;
  }

  #receive(chunk: Buffer): void {
    let rest = Buffer.concat([this.#end, chunk]);
    for (let at; (at = rest.indexOf(this.#mark)) >= 0; rest = rest.subarray(at + this.#mark.length))
      this.#take(Buffer.concat([...this.#heard.splice(0), rest.subarray(0, at)]));
    this.#heard.push(rest.subarray(0, -this.#mark.length));
    this.#end = rest.subarray(-this.#mark.length);
  }

  /** The parts between marks are in turn a script's output and its outcome. */
  #take(part: Buffer): void {
    const bytes = this.#output;
    this.#output = bytes ? null : part;
    if (!bytes) return;
    const [, status, stderr = ''] = /^ (\d+) (.*)/s.exec(part.toString()) ?? [];
    this.#awaited.shift()?.resolve({ status: Number(status), bytes, stderr });
  }
}
