import { connect } from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import ssh2, { type Client, type ClientChannel, type ConnectConfig, type ServerHostKeyAlgorithm } from 'ssh2';
import { atStep, errorCode, type JobdeckError, messageOf, problem } from '../../shared/model/failure.ts';
import { nonEmptyLines } from '../../shared/format/shell.ts';
import { askpassEnvironment } from './askpass.ts';
import { type Carrier, startCarrier, streamOf } from './child-process.ts';
import { checkHostKey, readKnownKeys } from './known-hosts.ts';
import type { LoginAttempt } from './login-attempt.ts';
import { connectionLost } from './remote-shell.ts';
import { type LoginHop, withoutStuckAgent } from './ssh-agent.ts';
import type { Hop } from './ssh-config.ts';
import {
  connectionRefused,
  jumpRefused,
  NoCommonAlgorithm,
  noSuchHost,
  notReached,
  noTerminal,
  sessionRefused,
  silenceOf,
  tooManyKeys,
} from './ssh-failures.ts';
import { Ssh2Login } from './ssh2-login.ts';
import { type Channel, KEEPALIVE, REACH_SECONDS, type Transport } from './transport.ts';

const MORE_WINDOW_BYTES = 4 * 1024 * 1024;

const HOST_KEY_ALGORITHMS: Record<string, ServerHostKeyAlgorithm[]> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'],
};

/** Known types first: else a host known only by its RSA key would look changed. */
async function hostKeyAlgorithms(hop: Hop): Promise<ConnectConfig['algorithms']> {
  const known = await readKnownKeys(hop.knownHostsFiles, hop.knownAs);
  const preferred = [
    ...new Set(known.flatMap(({ type, marker }) => (marker ? [] : (HOST_KEY_ALGORITHMS[type] ?? [])))),
  ];
  return preferred.length > 0
    ? { serverHostKey: { remove: preferred, prepend: preferred, append: [] } }
    : undefined;
}

function explain(error: Error, { hostname, port }: Hop): JobdeckError {
  if (/^(ENOTFOUND|EAI_AGAIN)$/.test(errorCode(error))) return noSuchHost(hostname);
  if (errorCode(error) === 'ECONNREFUSED') return connectionRefused(hostname, port);
  if (/too many authentication failures/i.test(error.message)) return tooManyKeys(hostname);
  const mismatch = /^Handshake failed: (no matching .*)/.exec(error.message)?.[1];
  if (mismatch) return new NoCommonAlgorithm(hostname, mismatch);
  // A host with several addresses fails with an error for each, and no message of its own.
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
  return notReached(hostname, causes.map(messageOf).join(', '));
}

function dial(client: Client, host: string, port: number): Promise<Duplex> {
  return new Promise((resolve, reject) =>
    client.forwardOut('127.0.0.1', 0, host, port, (error, stream) =>
      error ? reject(error) : resolve(stream),
    ),
  );
}

/** ssh2 lets a server send only 1 to 2 MB per round trip. It has no setting for that, but never takes back what it was not told of. */
function widen(client: Client, { outgoing }: ClientChannel): void {
  const { _protocol: protocol } = client as unknown as {
    _protocol: { channelWindowAdjust(channel: number, bytes: number): void };
  };
  protocol.channelWindowAdjust((outgoing as { id: number }).id, MORE_WINDOW_BYTES);
}

function openChannel(client: Client, command: string, isTerminal: boolean): Promise<Channel> {
  return new Promise((resolve, reject) =>
    client.exec(command, { pty: isTerminal }, (error, stream) => {
      if (error) return reject(explainChannel(error));
      const ended = new Promise<number | null>((end) =>
        stream.once('close', (status?: number | null) => end(status ?? null)),
      );
      // A write that crosses the channel's end is told by `ended`.
      stream.on('error', () => {});
      const close = (): void => {
        stream.close();
        // ssh2 frees a channel only once all of its output has been read.
        for (const output of [stream, stream.stderr]) output.unpipe().resume();
      };
      resolve({
        stdin: stream,
        stdout: stream,
        stderr: stream.stderr,
        ended,
        widen: () => widen(client, stream),
        close,
      });
    }),
  );
}

function explainChannel(error: Error): JobdeckError {
  if (error.message.includes('pseudo-terminal')) return noTerminal();
  return error.message.includes('Channel open failure') ? sessionRefused() : connectionLost(error.message);
}

/** The clients of one route, which stand and fall together. */
class Chain {
  readonly #attempt: LoginAttempt;
  readonly #clients: Client[] = [];
  readonly #closed = Promise.withResolvers<string>();
  readonly closed = this.#closed.promise;
  #proxy: Carrier | null = null;

  constructor(attempt: LoginAttempt) {
    this.#attempt = attempt;
  }

  destroy(cause = 'Jobdeck closed it'): void {
    this.#closed.resolve(cause);
    this.#clients.forEach((client) => client.destroy());
    this.#proxy?.end();
  }

  async add(hop: LoginHop, folder: string): Promise<Client> {
    const sock = await this.#streamTo(hop, folder);
    const algorithms = await hostKeyAlgorithms(hop);
    this.#attempt.over.throwIfAborted();
    const client = new ssh2.Client();
    this.#clients.push(client);
    await this.#signIn(client, hop, { sock, algorithms });
    return client;
  }

  async #streamTo(hop: LoginHop, folder: string): Promise<Duplex | undefined> {
    const previous = this.#clients.at(-1);
    if (previous)
      return pTimeout(dial(previous, hop.hostname, hop.port), {
        milliseconds: REACH_SECONDS * 1000,
        message: `no answer in ${REACH_SECONDS} s`,
        signal: this.#attempt.over,
      }).catch((error: unknown) => Promise.reject(jumpRefused(hop.hostname, messageOf(error))));
    if (!hop.proxyCommand) return undefined;
    // The command is often ssh itself, with prompts of its own.
    const env = await askpassEnvironment(folder, this.#attempt, () => this.#proxy?.said() ?? '');
    this.#attempt.over.throwIfAborted();
    const proxy = (this.#proxy = startCarrier(hop.proxyCommand, [], {
      env: withoutStuckAgent(env, [hop]),
      shell: true,
    }));
    this.#attempt.explainSilence = () => silenceOf('the proxy command', proxy.said());
    void proxy.ended.then(() => {
      const said = nonEmptyLines(proxy.said()).at(-1);
      const cause = said ? `the proxy command said: ${said}` : 'the proxy command ended';
      this.#attempt.fail(notReached(hop.hostname, cause));
      this.destroy(cause);
    });
    return streamOf(proxy);
  }

  #signIn(client: Client, hop: LoginHop, config: Pick<ConnectConfig, 'sock' | 'algorithms'>): Promise<void> {
    const attempt = this.#attempt;
    const fail = (error: unknown): void => attempt.fail(error);
    const login = new Ssh2Login(hop, attempt);
    let hostKey: Buffer | null = null;
    const lose = async (error: Error): Promise<void> => {
      // A proxy command that is giving up knows better why.
      if (this.#proxy && !hostKey) await Promise.race([this.#proxy.ended, sleep(2000)]);
      const failure = explain(error, hop);
      fail(hostKey ? atStep('login', failure) : failure);
      this.destroy(error.message);
    };
    // A proxy command may be waiting for a person, so only the login's own time limit applies to it.
    const isThroughProxy = this.#proxy !== null && this.#clients.length === 1;
    const reach = isThroughProxy
      ? undefined
      : setTimeout(
          () => void lose(new Error(`no answer in ${REACH_SECONDS} s`)),
          REACH_SECONDS * 1000,
        ).unref();
    // A key that was not signed with is reported as an error, yet the login goes on.
    client.on('error', (error) => void (error.level === 'agent' || lose(error)));
    client.on('banner', (text) => login.showBanner(text));
    client.on('close', () => void lose(new Error('the server closed the connection')));
    const sock = config.sock ?? connect(hop.port, hop.hostname);
    client.once('ready', () => readInTurns(sock));
    client.connect({
      sock,
      algorithms: config.algorithms,
      username: hop.user,
      // ssh2's own time limit would keep running while a person types.
      readyTimeout: 0,
      keepaliveInterval: KEEPALIVE.seconds * 1000,
      keepaliveCountMax: KEEPALIVE.misses,
      // Must return nothing: ssh2 takes a returned promise for a yes.
      hostVerifier: (key: Buffer, verify: (trusted: boolean) => void): void => {
        clearTimeout(reach);
        attempt.explainSilence = () => '';
        // A long connection renews its keys, and the server then shows the same one again.
        if (hostKey) return verify(hostKey.equals(key));
        hostKey = key;
        checkHostKey(key, hop, attempt)
          .then(() => verify(true))
          .catch(fail);
      },
      authHandler: (allowed, _partialSuccess, next): void => void login.next(allowed).then(next).catch(fail),
    });
    client.setNoDelay(true);
    return new Promise((resolve) => client.once('ready', resolve));
  }
}

/** Node reads up to 2 MB of a socket without a break, and decrypting that much would stall the window. */
function readInTurns(socket: Readable): void {
  socket.on('data', () => {
    socket.pause();
    setImmediate(() => socket.resume());
  });
}

export async function openSsh2(
  route: LoginHop[],
  attempt: LoginAttempt,
  folder: string,
): Promise<Omit<Transport, 'description'>> {
  const chain = new Chain(attempt);
  const abandon = (): void => chain.destroy();
  attempt.over.addEventListener('abort', abandon);
  for (const jump of route.slice(0, -1)) await chain.add(jump, folder);
  const client = await chain.add(route.at(-1)!, folder);
  return new Promise((resolve, reject) => {
    // The user's own shell parses this line, so it holds nothing that tcsh or fish would misread.
    client.exec('bash -l', (error, channel) => {
      if (error)
        return reject(
          atStep(
            'shell',
            problem(
              'unreachable',
              `The server did not start a shell: ${error.message}`,
              'Check that `ssh HOST bash -l` works.',
            ),
          ),
        );
      attempt.over.removeEventListener('abort', abandon);
      channel.once('close', () => chain.destroy('the shell ended'));
      resolve({
        stdin: channel,
        stdout: channel,
        stderr: channel.stderr,
        closed: chain.closed,
        dial: async (host, port) => dial(client, host, port),
        openChannel: (command, isTerminal) => openChannel(client, command, isTerminal),
        destroy: () => chain.destroy(),
      });
    });
  });
}
