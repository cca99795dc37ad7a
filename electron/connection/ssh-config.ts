import { existsSync } from 'node:fs';
import { devNull, homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { SshTarget } from '../../shared/model/cluster-settings.ts';
import { errorCode, messageOf, problem } from '../../shared/model/failure.ts';
import { commandLine, nonEmptyLines } from '../../shared/format/shell.ts';
import { HelperTimeout, runHelper } from './child-process.ts';

export type Destination = Pick<SshTarget, 'host' | 'user' | 'port' | 'identityFile' | 'sshConfigFile'>;

/** One host on the way, as the user's SSH configuration describes it. */
export interface Hop {
  /** The name that ssh is given, which `Host` lines match. */
  alias: string;
  hostname: string;
  port: number;
  user: string;
  identityFiles: string[];
  certificateFiles: string[];
  identitiesOnly: boolean;
  agentPath: string | undefined;
  /** New keys are added to the first. */
  knownHostsFiles: string[];
  /** The name under which known_hosts lists the server. */
  knownAs: string;
  proxyCommand: string | undefined;
  /** Any other setting, by its lower-cased name. */
  option(name: string): string | undefined;
}

const WINDOWS_AGENT = String.raw`\\.\pipe\openssh-ssh-agent`;
const DEFAULT_IDENTITIES = ['~/.ssh/id_ed25519', '~/.ssh/id_ecdsa', '~/.ssh/id_rsa'];
const MAX_HOPS = 8;

export function expandHome(path: string): string {
  // OpenSSH spells out its default files under the account's home, even where HOME says otherwise.
  const defaultFile = join(userInfo().homedir, '.ssh', 'known_hosts');
  const portable = path.startsWith(defaultFile)
    ? `~/.ssh/known_hosts${path.slice(defaultFile.length)}`
    : path;
  return /^~[\\/]/.test(portable) ? join(homedir(), portable.slice(2)) : portable;
}

/** OpenSSH for Windows prints the folder of its system-wide files under this name. */
function expandProgramData(path: string): string {
  return path.replace(/^__PROGRAMDATA__/, (name) => process.env.ProgramData ?? name);
}

export function userConfigFile(sshConfigFile: string | undefined): string {
  return expandHome(sshConfigFile ?? '~/.ssh/config');
}

function configArguments({ sshConfigFile }: Destination): string[] {
  if (!sshConfigFile && homedir() === userInfo().homedir) return [];
  const file = userConfigFile(sshConfigFile);
  return ['-F', sshConfigFile || existsSync(file) ? file : 'none'];
}

/** The end of an ssh command line. */
export function destinationArguments({ host, user, port, identityFile }: Destination): string[] {
  return [
    ...(user ? ['-l', user] : []),
    ...(port ? ['-p', String(port)] : []),
    ...(identityFile ? ['-i', expandHome(identityFile), '-o', 'IdentitiesOnly=yes'] : []),
    '--',
    host,
  ];
}

/** Lets OpenSSH read its own configuration. Without OpenSSH, the defaults apply. */
async function askOpenSsh(destination: Destination, signal?: AbortSignal): Promise<Map<string, string[]>> {
  const options = new Map<string, string[]>();
  try {
    const args = ['-G', ...configArguments(destination), ...destinationArguments(destination)];
    const { stdout } = await runHelper('ssh', args, { signal });
    for (const [, name = '', value = ''] of stdout.toString().matchAll(/^(\S+) (.*)$/gm))
      options.set(name, [...(options.get(name) ?? []), value]);
  } catch (error) {
    if (errorCode(error) === 'ENOENT' && !destination.sshConfigFile) return options;
    const said =
      errorCode(error) === 'ENOENT'
        ? 'OpenSSH is not installed.'
        : nonEmptyLines(messageOf(error)).slice(-2).join(' ');
    const check = commandLine([
      'ssh',
      '-G',
      ...(destination.sshConfigFile ? configArguments(destination) : []),
      destination.host,
    ]);
    // A `Match exec` command often probes the network, so a later try may succeed.
    if (error instanceof HelperTimeout)
      throw problem(
        'unreachable',
        `The SSH configuration could not be read: ${said}.`,
        `Run \`${check}\` in a terminal to see what it waits for, such as a \`Match exec\` command.`,
      );
    throw problem(
      'invalid',
      `The SSH configuration could not be read: ${said}`,
      errorCode(error) === 'ENOENT'
        ? 'Install the OpenSSH client, or give the host, user and key instead of a configuration file.'
        : `Correct it until \`${check}\` works.`,
      'sshConfigFile',
    );
  }
  return options;
}

function agentSocket(configured: string | undefined): string | undefined {
  if (configured === 'none') return undefined;
  if (configured?.startsWith('$')) return process.env[configured.replace(/[${}]/g, '')];
  if (configured && configured !== 'SSH_AUTH_SOCK') return expandHome(configured);
  return process.env.SSH_AUTH_SOCK ?? (process.platform === 'win32' ? WINDOWS_AGENT : undefined);
}

async function resolveHop(destination: Destination, signal?: AbortSignal): Promise<Hop> {
  const [, bareHost, typedPort] = /^([^:]+):(\d+)$/.exec(destination.host) ?? [];
  if (typedPort)
    throw problem(
      'invalid',
      `A host name cannot hold a port, as ${destination.host} does.`,
      `Give ${bareHost} as the host and ${typedPort} as the port.`,
      'host',
    );
  const chosenKey = destination.identityFile && expandHome(destination.identityFile);
  if (chosenKey && !existsSync(chosenKey)) {
    throw problem(
      'invalid',
      `The key file ${chosenKey} does not exist.`,
      'Choose your private key, such as ~/.ssh/id_ed25519.',
      'identityFile',
    );
  }
  const options = await askOpenSsh(destination, signal);
  const option = (name: string): string | undefined => options.get(name)?.[0];
  const hostname = option('hostname') ?? destination.host;
  const port = Number(option('port') ?? destination.port ?? 22);
  const user = option('user') ?? destination.user ?? userInfo().username;
  const tokens: Record<string, string> = {
    d: homedir(),
    h: hostname,
    k: option('hostkeyalias') ?? destination.host,
    n: destination.host,
    p: String(port),
    r: user,
    u: userInfo().username,
    '%': '%',
  };
  const fill = (text: string): string =>
    text.replace(/%(.)/g, (token, letter: string) => tokens[letter] ?? token);
  const expand = (path: string): string =>
    expandHome(
      expandProgramData(fill(path)).replace(
        /\$\{(\w+)\}/g,
        (variable, name: string) => process.env[name] ?? variable,
      ),
    );
  // The list is joined by spaces, which a path may also hold.
  const paths = (list: string): string[] =>
    list === 'none' ? [devNull] : list.split(/ (?=[~/]|[A-Za-z]:|__PROGRAMDATA__)/).map(expand);

  const identities = chosenKey
    ? [chosenKey]
    : (options.get('identityfile') ?? DEFAULT_IDENTITIES).map(expand);
  const proxyCommand = option('proxycommand');
  return {
    alias: destination.host,
    hostname,
    port,
    user,
    identityFiles: identities.filter(existsSync),
    certificateFiles: [
      ...(options.get('certificatefile') ?? []).map(expand),
      ...identities.map((file) => `${file}-cert.pub`),
    ].filter(existsSync),
    identitiesOnly: Boolean(chosenKey) || option('identitiesonly') === 'yes',
    agentPath: agentSocket(option('identityagent')),
    knownHostsFiles: [
      ...paths(option('userknownhostsfile') ?? '~/.ssh/known_hosts'),
      ...paths(option('globalknownhostsfile') ?? '/etc/ssh/ssh_known_hosts'),
    ],
    knownAs: option('hostkeyalias') ?? (port === 22 ? hostname : `[${hostname}]:${port}`),
    proxyCommand: proxyCommand && fill(proxyCommand),
    option,
  };
}

/** Reads `[ssh://][user@]host[:port]`. */
function jumpDestination(text: string, { sshConfigFile }: Destination): Destination {
  const [, user, host = '', port] = /^(?:ssh:\/\/)?(?:(.+)@)?(\[.+\]|[^:]+)(?::(\d+))?\/?$/.exec(text) ?? [];
  return { host: host.replace(/^\[|\]$/g, ''), user, port: Number(port) || undefined, sshConfigFile };
}

/** The jump hosts in order, then the destination. As in OpenSSH, only the first jump host's own proxy counts. */
export async function resolveRoute(
  destination: Destination,
  signal?: AbortSignal,
  depth = 0,
): Promise<Hop[]> {
  if (depth > MAX_HOPS)
    throw problem(
      'invalid',
      `The jump hosts of ${destination.host} lead in a circle.`,
      'Give the jump host `ProxyJump none` in your SSH configuration.',
      'host',
    );
  const hop = await resolveHop(destination, signal);
  const [first, ...later] = (hop.option('proxyjump')?.split(',') ?? []).map((text) =>
    jumpDestination(text, destination),
  );
  return first
    ? [
        ...(await resolveRoute(first, signal, depth + 1)),
        ...(await Promise.all(later.map((jump) => resolveHop(jump, signal)))),
        hop,
      ]
    : [hop];
}

/** `ada@login.example.edu, through gate.example.edu`. */
export function describeRoute(route: Hop[]): string {
  const { user, hostname, port } = route.at(-1)!;
  const proxies = [
    ...(route[0]?.proxyCommand ? ['a proxy command'] : []),
    ...route.slice(0, -1).map((hop) => hop.hostname),
  ];
  return `${user}@${hostname}${port === 22 ? '' : `:${port}`}${proxies.length > 0 ? `, through ${proxies.join(' and ')}` : ''}`;
}
