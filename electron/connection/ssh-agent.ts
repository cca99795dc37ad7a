// A client of the SSH agent protocol (draft-miller-ssh-agent). ssh2 has one too, but that has no time limit,
// leaves out certificates and FIDO keys, and shows a console window for Pageant's helper.
import { once } from 'node:events';
import { createServer } from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import ssh2, { type SigningRequestOptions } from 'ssh2';
import { runHelper } from './child-process.ts';
import type { LoginAttempt } from './login-attempt.ts';
import type { Hop } from './ssh-config.ts';
import { fieldAt, keyTypeOf } from './ssh-keys.ts';

export const PAGEANT = 'pageant';

const MESSAGE = { failure: 5, listKeys: 11, keys: 12, sign: 13, signature: 14 };
const RSA_FLAGS: Record<string, number> = { sha256: 2, sha512: 4 };
const FAILURE = Buffer.of(MESSAGE.failure);
/** An agent may ask its owner to unlock it before it lists keys. */
const ANSWER_SECONDS = 20;
/** It may also ask for approval or a touch before it signs. A server commonly allows 120 s for the whole login. */
const SIGN_SECONDS = 60;

/** A host on the way, with its agent and the public keys and certificates that the agent holds. */
export interface LoginHop extends Hop {
  agent: Agent | null;
  agentKeys: Buffer[];
}

type Attempt = Pick<LoginAttempt, 'over' | 'warn' | 'expectProgress'>;

/** One connection to an agent. Messages are given without their length. */
type Exchange = (request: Buffer) => Promise<Buffer>;

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const withLength = (bytes: Buffer): Buffer => Buffer.concat([uint32(bytes.length), bytes]);

async function* messagesFrom(stream: Readable): AsyncGenerator<Buffer, void> {
  let pending = Buffer.alloc(0);
  for await (const chunk of stream) {
    pending = Buffer.concat([pending, chunk as Buffer]);
    for (let next = fieldAt(pending, 0); next.end <= pending.length; next = fieldAt(pending, 0)) {
      yield next.value;
      pending = pending.subarray(next.end);
    }
  }
}

function connectToSocket(path: string, closed: AbortSignal): Exchange {
  // ssh2 knows how to reach a Unix socket, a Windows pipe, and the socket files of Git Bash and Cygwin.
  const opened = new Promise<Duplex>((resolve, reject) =>
    ssh2.createAgent(path).getStream!((error, stream) => (stream ? resolve(stream) : reject(error))),
  ).then((stream) => {
    if (closed.aborted) stream.destroy();
    closed.addEventListener('abort', () => stream.destroy());
    return { stream, replies: messagesFrom(stream) };
  });
  return async (request) => {
    const { stream, replies } = await opened;
    stream.write(withLength(request));
    return (await replies.next()).value ?? FAILURE;
  };
}

/** ssh2 ships a program that passes one message to Pageant. A packaged app keeps it outside its archive. */
function connectToPageant(closed: AbortSignal): Exchange {
  return async (request) => {
    const helper = require.resolve('ssh2/util/pagent.exe').replace('app.asar', 'app.asar.unpacked');
    const input = withLength(request);
    const options = { input, seconds: SIGN_SECONDS, signal: closed };
    return fieldAt((await runHelper(helper, [String(input.length)], options)).stdout, 0).value;
  };
}

/** An agent, for the length of one login. One that is absent or stuck behaves as one that refuses everything. */
export class Agent {
  readonly #path: string;
  readonly #attempt: Attempt;
  #keys: Promise<Buffer[]> | undefined;
  /** It has missed a time limit, and is asked nothing more. */
  isStuck = false;

  constructor(path: string, attempt: Attempt) {
    this.#path = path;
    this.#attempt = attempt;
  }

  keys(): Promise<Buffer[]> {
    return (this.#keys ??= this.#askOnce(Buffer.of(MESSAGE.listKeys)).then((reply) => {
      const keys: Buffer[] = [];
      // After the type and a count, each key is followed by its comment.
      for (let at = 5; reply[0] === MESSAGE.keys && at < reply.length;) {
        const key = fieldAt(reply, at);
        keys.push(key.value);
        at = fieldAt(reply, key.end).end;
      }
      return keys;
    }));
  }

  /** The signature without its algorithm's name, as ssh2 takes it; null if the agent gave none. */
  async sign(key: Buffer, data: Buffer, { hash }: SigningRequestOptions): Promise<Buffer | null> {
    const flags = keyTypeOf(key) === 'ssh-rsa' ? (RSA_FLAGS[hash ?? ''] ?? 0) : 0;
    const reply = await this.#askOnce(
      Buffer.concat([Buffer.of(MESSAGE.sign), withLength(key), withLength(data), uint32(flags)]),
    );
    if (reply[0] !== MESSAGE.signature) return null;
    const named = fieldAt(reply, 1).value;
    return fieldAt(named, fieldAt(named, 0).end).value;
  }

  /** Offers the agent at another socket until the login is over. OpenSSH by itself would wait for it for ever. */
  async relayAt(path: string): Promise<void> {
    const { over } = this.#attempt;
    const relay = async (client: Duplex): Promise<void> => {
      // One connection for each client, because an agent ties what it will sign to the connection.
      const connection = this.#connect();
      client.once('close', () => connection.close());
      over.addEventListener('abort', () => client.destroy());
      for await (const request of messagesFrom(client))
        client.write(withLength(await connection.ask(request)));
    };
    const server = createServer((client) => void relay(client).catch(() => client.destroy()));
    over.throwIfAborted();
    await once(server.listen({ path, signal: over }), 'listening', { signal: over });
  }

  async #askOnce(request: Buffer): Promise<Buffer> {
    const connection = this.#connect();
    return connection.ask(request).finally(() => connection.close());
  }

  #connect(): { ask: Exchange; close(): void } {
    const closing = new AbortController();
    const closed = AbortSignal.any([closing.signal, this.#attempt.over]);
    const givenUp = once(closed, 'abort').then(() => FAILURE);
    let exchange: Exchange | undefined;
    const giveUp = (seconds: number): void => {
      this.isStuck = true;
      const name = this.#path === PAGEANT ? 'Pageant' : `The SSH agent at ${this.#path}`;
      this.#attempt.warn(`${name} gave no answer in ${seconds} s, so the login went on without it.`);
      closing.abort();
    };
    const ask: Exchange = async (request) => {
      if (this.isStuck || closed.aborted) return FAILURE;
      exchange ??= this.#path === PAGEANT ? connectToPageant(closed) : connectToSocket(this.#path, closed);
      const seconds = request[0] === MESSAGE.sign ? SIGN_SECONDS : ANSWER_SECONDS;
      const limit = setTimeout(giveUp, seconds * 1000, seconds);
      const reply = await Promise.race([exchange(request).catch(() => FAILURE), givenUp]);
      clearTimeout(limit);
      this.#attempt.expectProgress();
      return reply;
    };
    return { ask, close: () => closing.abort() };
  }
}

/** For a proxy command, which is often ssh itself and would wait for the same agent. */
export function withoutStuckAgent(env: NodeJS.ProcessEnv, route: LoginHop[]): NodeJS.ProcessEnv {
  const isStuck = route.some(({ agent, agentPath }) => agent?.isStuck && agentPath === env.SSH_AUTH_SOCK);
  return isStuck ? { ...env, SSH_AUTH_SOCK: undefined } : env;
}

/** Asks each agent on the way once, however many hosts share it. */
export function withAgents(route: Hop[], attempt: Attempt): Promise<LoginHop[]> {
  const agents = new Map(
    route.map(({ agentPath }) => [agentPath, agentPath ? new Agent(agentPath, attempt) : null]),
  );
  return Promise.all(
    route.map(async (hop) => {
      const agent = agents.get(hop.agentPath) ?? null;
      return { ...hop, agent, agentKeys: (await agent?.keys()) ?? [] };
    }),
  );
}
