import ssh2, { type Client, type ConnectConfig, type ServerHostKeyAlgorithm } from 'ssh2';
import type { SshTarget } from '../../shared/cluster.ts';
import { errorCode, type JobdeckError, problem } from '../../shared/failure.ts';
import type { Ask } from '../../shared/prompt.ts';
import { checkHostKey, type KnownKey, readKnownKeys } from './known-hosts.ts';
import { resolveSsh, type SshSettings } from './ssh-config.ts';
import { SshLogin } from './ssh-login.ts';
import type { Transport } from './transport.ts';

const ANSWER_SECONDS = 20;
/** Once the user has answered, the server may wait for a tap on their phone. */
const APPROVAL_SECONDS = 120;

const HOST_KEY_ALGORITHMS: Record<string, ServerHostKeyAlgorithm[]> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'],
};

/** Known types first: else a host known only by its RSA key would look changed. */
function hostKeyAlgorithms(known: KnownKey[]): ConnectConfig['algorithms'] {
  const preferred = [
    ...new Set(known.flatMap(({ type, revoked }) => (revoked ? [] : (HOST_KEY_ALGORITHMS[type] ?? [])))),
  ];
  return preferred.length > 0
    ? { serverHostKey: { remove: preferred, prepend: preferred, append: [] } }
    : undefined;
}

function unreachable(error: Error, { hostname, port }: SshSettings): JobdeckError {
  switch (errorCode(error)) {
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return problem(
        'unreachable',
        `No host named ${hostname} was found.`,
        'Check the spelling, and your network or VPN.',
        'host',
      );
    case 'ECONNREFUSED':
      return problem(
        'unreachable',
        `${hostname} refused the connection on port ${port}.`,
        'Check the host and port; the login node may be down.',
        'host',
      );
    default:
      return problem(
        'unreachable',
        `Could not reach ${hostname} on port ${port}: ${error.message}.`,
        'Check the host, and whether it needs a VPN.',
        'host',
      );
  }
}

function startShell(client: Client, closed: Promise<string>): Promise<Transport> {
  return new Promise((resolve, reject) => {
    // The user's own shell parses this line, so it holds nothing that tcsh or fish would misread.
    client.exec('bash -l', (error, channel) => {
      if (error)
        return reject(
          problem(
            'shell',
            `The server refused to start a shell: ${error.message}`,
            'Check that `ssh HOST bash -l` works.',
          ),
        );
      channel.once('close', () => client.end());
      resolve({
        stdin: channel,
        stdout: channel,
        stderr: channel.stderr,
        closed,
        destroy: () => client.destroy(),
      });
    });
  });
}

export async function openSsh(target: SshTarget, ask: Ask | null, signal: AbortSignal): Promise<Transport> {
  const settings = await resolveSsh(target);
  const known = await readKnownKeys(settings);
  signal.throwIfAborted();
  const client = new ssh2.Client();
  const opened = Promise.withResolvers<Transport>();
  const closed = Promise.withResolvers<string>();
  const fail = (error: Error): void => opened.reject(unreachable(error, settings));
  const abort = (): void => fail(new Error('Jobdeck is disconnecting'));

  // ssh2's own time limit would keep running while a person types.
  let deadline: NodeJS.Timeout | undefined;
  const allow = (seconds: number): void => {
    deadline = setTimeout(() => fail(new Error(`no answer in ${seconds} s`)), seconds * 1000).unref();
  };
  const patientAsk: Ask | null =
    ask &&
    ((prompt) => {
      clearTimeout(deadline);
      return ask(prompt).finally(() => allow(APPROVAL_SECONDS));
    });
  const login = new SshLogin(settings, patientAsk, opened.reject);

  client.on('ready', () => void startShell(client, closed.promise).then(opened.resolve, opened.reject));
  client.on('error', (error) => {
    // An unreachable agent is reported here, yet the login goes on.
    if (error.level === 'agent') return;
    fail(error);
    closed.resolve(error.message);
    client.destroy();
  });
  client.on('close', () => {
    fail(new Error('the server closed the connection'));
    closed.resolve('the server closed it');
  });
  signal.addEventListener('abort', abort);
  allow(ANSWER_SECONDS);
  try {
    client.connect({
      host: settings.hostname,
      port: settings.port,
      username: settings.user,
      readyTimeout: 0,
      keepaliveInterval: 5000,
      keepaliveCountMax: 3,
      algorithms: hostKeyAlgorithms(known),
      // Must return nothing: ssh2 takes a returned promise for a yes.
      hostVerifier: (key: Buffer, verify: (trusted: boolean) => void): void => {
        checkHostKey(key, known, settings, patientAsk).then(() => verify(true), opened.reject);
      },
      authHandler: (allowed, _partialSuccess, next): void => {
        login.next(allowed).then(next).catch(opened.reject);
      },
    });
    client.setNoDelay(true);
    return await opened.promise;
  } catch (error) {
    client.destroy();
    throw error;
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener('abort', abort);
  }
}
