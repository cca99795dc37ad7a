import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { SshTarget } from '../../shared/cluster.ts';
import { errorCode, messageOf, problem } from '../../shared/failure.ts';

export interface SshSettings {
  hostname: string;
  port: number;
  user: string;
  identityFiles: string[];
  identitiesOnly: boolean;
  agent: string | undefined;
  /** New keys are added to the first. */
  knownHostsFiles: string[];
  /** The name under which known_hosts lists the server. */
  knownAs: string;
}

const WINDOWS_AGENT = String.raw`\\.\pipe\openssh-ssh-agent`;
const DEFAULT_IDENTITIES = ['~/.ssh/id_ed25519', '~/.ssh/id_ecdsa', '~/.ssh/id_rsa'];

/** Lets OpenSSH read its own configuration. Without OpenSSH, the defaults apply. */
async function askOpenSsh({ host, user, port, sshConfigFile }: SshTarget): Promise<Map<string, string[]>> {
  const args = ['-G', ...(sshConfigFile ? ['-F', expandHome(sshConfigFile)] : [])];
  if (user) args.push('-l', user);
  if (port) args.push('-p', String(port));
  const options = new Map<string, string[]>();
  try {
    const { stdout } = await promisify(execFile)('ssh', [...args, '--', host], {
      timeout: 15_000,
      windowsHide: true,
    });
    for (const [, name = '', value = ''] of stdout.matchAll(/^(\S+) (.*)$/gm)) {
      options.set(name, [...(options.get(name) ?? []), value]);
    }
  } catch (error) {
    if (errorCode(error) !== 'ENOENT' || sshConfigFile) {
      const said = messageOf(error).trim().split('\n').slice(-2).join(' ');
      throw problem(
        'invalid',
        `The SSH configuration could not be read: ${said}`,
        `Correct it until \`ssh -G ${host}\` works.`,
        'sshConfigFile',
      );
    }
  }
  return options;
}

function expandHome(path: string): string {
  // OpenSSH spells out its default files under the account's home, even where HOME says otherwise.
  const sshFolder = join(userInfo().homedir, '.ssh', 'known_hosts');
  const portable = path.startsWith(sshFolder) ? `~/.ssh/known_hosts${path.slice(sshFolder.length)}` : path;
  return /^~[\\/]/.test(portable) ? join(homedir(), portable.slice(2)) : portable;
}

function agentSocket(configured: string | undefined): string | undefined {
  if (configured === 'none') return undefined;
  if (configured?.startsWith('$')) return process.env[configured.replace(/[${}]/g, '')];
  if (configured && configured !== 'SSH_AUTH_SOCK') return expandHome(configured);
  return process.env.SSH_AUTH_SOCK ?? (process.platform === 'win32' ? WINDOWS_AGENT : undefined);
}

export async function resolveSsh(target: SshTarget): Promise<SshSettings> {
  const options = await askOpenSsh(target);
  const option = (name: string): string | undefined => options.get(name)?.[0];
  if (option('proxyjump') ?? option('proxycommand')) {
    throw problem(
      'invalid',
      `${target.host} is reached through a jump host or proxy, which Jobdeck cannot use yet.`,
      'Forward a port with `ssh -L 2222:HOST:22 JUMP`, and add the cluster as localhost, port 2222.',
      'host',
    );
  }

  const hostname = option('hostname') ?? target.host;
  const port = Number(option('port') ?? target.port ?? 22);
  const user = option('user') ?? target.user ?? userInfo().username;
  const tokens: Record<string, string> = {
    d: homedir(),
    h: hostname,
    p: String(port),
    r: user,
    u: userInfo().username,
    '%': '%',
  };
  const expand = (path: string): string =>
    expandHome(path.replace(/%(.)/g, (token, letter: string) => tokens[letter] ?? token));
  // The list is joined by spaces, which a path may also hold.
  const paths = (list: string): string[] => list.split(/ (?=[~/]|[A-Za-z]:|__PROGRAMDATA__)/).map(expand);

  const chosenKey = target.identityFile && expandHome(target.identityFile);
  if (chosenKey && !existsSync(chosenKey)) {
    throw problem(
      'sign-in',
      `The key file ${chosenKey} does not exist.`,
      'Choose your private key, such as ~/.ssh/id_ed25519.',
      'identityFile',
    );
  }
  return {
    hostname,
    port,
    user,
    identityFiles: chosenKey
      ? [chosenKey]
      : (options.get('identityfile') ?? DEFAULT_IDENTITIES).map(expand).filter(existsSync),
    identitiesOnly: Boolean(chosenKey) || option('identitiesonly') === 'yes',
    agent: agentSocket(option('identityagent')),
    knownHostsFiles: [
      ...paths(option('userknownhostsfile') ?? '~/.ssh/known_hosts'),
      ...paths(option('globalknownhostsfile') ?? '/etc/ssh/ssh_known_hosts'),
    ],
    knownAs: option('hostkeyalias') ?? (port === 22 ? hostname : `[${hostname}]:${port}`),
  };
}
