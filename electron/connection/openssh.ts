import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { homedir, tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { SshTarget } from '../../shared/model/cluster-settings.ts';
import { problem } from '../../shared/model/failure.ts';
import { nonEmptyLines } from '../../shared/format/shell.ts';
import { askpassEnvironment } from './askpass.ts';
import { channelOf, startCarrier, streamOf, succeeds } from './child-process.ts';
import type { LoginAttempt } from './login-attempt.ts';
import { explainOpenSsh } from './openssh-failure.ts';
import { type LoginHop, withoutStuckAgent } from './ssh-agent.ts';
import { describeRoute, destinationArguments, expandHome, type Hop, userConfigFile } from './ssh-config.ts';
import { silenceOf } from './ssh-failures.ts';
import { type Channel, KEEPALIVE, REACH_SECONDS, type Transport } from './transport.ts';

const onWindows = process.platform === 'win32';
const SYSTEM_CONFIG = onWindows
  ? join(process.env.ProgramData ?? '', 'ssh', 'ssh_config')
  : '/etc/ssh/ssh_config';

const asOptions = (settings: string[]): string[] => settings.flatMap((setting) => ['-o', setting]);

/** Talks to a master alone. The proxy that fails keeps ssh from making a login of its own if the master has gone. */
function masterArguments(controlPath: string): string[] {
  return [
    '-F',
    'none',
    '-S',
    controlPath.replaceAll('%', '%%'),
    ...asOptions(['ProxyCommand=false', 'BatchMode=yes']),
  ];
}

function isRunning(controlPath: string, signal?: AbortSignal): Promise<boolean> {
  return succeeds('ssh', [...masterArguments(controlPath), '-O', 'check', 'master'], { signal });
}

/** The socket of the user's own ControlMaster for this host, if that is running. */
export async function openMaster(hop: Hop, signal: AbortSignal): Promise<string | null> {
  const path = hop.option('controlpath');
  if (onWindows || !path || !existsSync(path)) return null;
  return (await isRunning(path, signal)) ? path : null;
}

/** A path as the value of a setting in which ssh expands `%`. */
const asSetting = (path: string): string => `"${path.replaceAll('%', '%%')}"`;

/** Configuration that keeps ssh from a stuck agent, and puts a time limit on the others where there are Unix sockets. */
async function agentSettings(route: LoginHop[], scratch: string): Promise<string> {
  let text = '';
  for (const [index, { alias, agent }] of route.entries()) {
    if (!agent || (onWindows && !agent.isStuck)) continue;
    const relay = agent.isStuck ? null : join(scratch, `agent${index}`);
    if (relay) await agent.relayAt(relay);
    text += `Host "${alias}"\nIdentityAgent ${relay ? asSetting(relay) : 'none'}\n`;
  }
  return `${text}Host *\n`;
}

/** Our settings, then the user's. A file, because ssh hands `-F` on to jump hosts and `-o` options not. */
export function configText(
  target: SshTarget,
  attempt: Pick<LoginAttempt, 'isAttended' | 'canAnswer'>,
  platform = process.platform,
): string {
  const files = [
    userConfigFile(target.sshConfigFile),
    ...(target.sshConfigFile ? [] : [SYSTEM_CONFIG]),
  ].filter(existsSync);
  return [
    // Neither `no` nor `accept-new`: a new key is always shown, and a changed one refused.
    `StrictHostKeyChecking ${attempt.canAnswer ? 'ask' : 'yes'}`,
    'ControlMaster no',
    // Connection sharing does not work on Windows, and a ControlPath there breaks the connection.
    ...(platform === 'win32' ? ['ControlPath none'] : []),
    `BatchMode ${attempt.canAnswer ? 'no' : 'yes'}`,
    ...(attempt.isAttended ? [] : ['KbdInteractiveAuthentication no', 'NumberOfPasswordPrompts 1']),
    `ServerAliveInterval ${KEEPALIVE.seconds}`,
    `ServerAliveCountMax ${KEEPALIVE.misses}`,
    'LogLevel INFO',
    'PermitLocalCommand no',
    'ForwardAgent no',
    'ForwardX11 no',
    ...files.map((file) => `Include "${file.replaceAll('\\', '/')}"`),
    ...(homedir() === userInfo().homedir ? [] : [`UserKnownHostsFile "${expandHome('~/.ssh/known_hosts')}"`]),
    '',
  ].join('\n');
}

function dialThroughMaster(controlPath: string, host: string, port: number): Promise<Duplex> {
  if (onWindows) {
    return Promise.reject(
      problem(
        'invalid',
        'OpenSSH for Windows cannot add a port to an open login.',
        `Choose the built-in SSH client, or run \`ssh -L ${port}:${host}:${port}\` in a terminal.`,
      ),
    );
  }
  const carrier = startCarrier('ssh', [
    ...masterArguments(controlPath),
    '-v',
    '-W',
    `[${host}]:${port}`,
    'master',
  ]);
  return new Promise((resolve, reject) => {
    // Only its debugging output tells that the other end has accepted.
    carrier.child.stderr.on(
      'data',
      () => carrier.said().includes('master session id') && resolve(streamOf(carrier)),
    );
    carrier.child.once('close', () => reject(new Error(nonEmptyLines(carrier.said()).at(-1))));
  });
}

async function channelThroughMaster(
  controlPath: string,
  command: string,
  isTerminal: boolean,
): Promise<Channel> {
  if (onWindows)
    throw problem(
      'invalid',
      'OpenSSH for Windows cannot add a session to an open login.',
      'Choose the built-in SSH client in the cluster’s settings, or use ssh in a terminal.',
    );
  const options = [...masterArguments(controlPath), isTerminal ? '-tt' : '-T', '-e', 'none'];
  const channel = channelOf(startCarrier('ssh', [...options, 'master', command]));
  // ssh has the same status for a lost connection as for a command that exits with 255.
  const ended = channel.ended.then(async (status) =>
    status !== 255 || (await isRunning(controlPath)) ? status : null,
  );
  return { ...channel, ended };
}

export async function openOpenSsh(
  target: SshTarget,
  route: LoginHop[],
  usersMaster: string | null,
  attempt: LoginAttempt,
  folder: string,
): Promise<Omit<Transport, 'description'>> {
  const hop = route.at(-1)!;
  const env = await askpassEnvironment(folder, attempt, () => carrier.said());
  // In the system's temporary folder, as a socket's path must be short.
  const scratch = await mkdtemp(join(tmpdir(), 'jobdeck-'));
  const controlPath = usersMaster ?? join(scratch, 'master');
  const configFile = join(scratch, 'config');
  // Windows cannot remove the folder until the programs that run in it have gone.
  const removeScratch = (): Promise<void> =>
    rm(scratch, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
  try {
    await writeFile(configFile, (await agentSettings(route, scratch)) + configText(target, attempt));
  } catch (error) {
    await removeScratch();
    throw error;
  }
  const options = [
    'RemoteCommand=none',
    'ClearAllForwardings=yes',
    // An OpenSSH before 8.7 would refuse these names, and does not list them.
    ...(hop.option('sessiontype')
      ? ['SessionType=default', 'StdinNull=no', 'ForkAfterAuthentication=no']
      : []),
    // It also covers the wait for the server's greeting, which behind a proxy may be a wait for a person.
    ...(route.length > 1 || hop.proxyCommand ? [] : [`ConnectTimeout=${REACH_SECONDS}`]),
    // Being a master is how ports are opened later without a second login.
    ...(usersMaster || onWindows
      ? []
      : ['ControlMaster=yes', `ControlPath=${asSetting(controlPath)}`, 'ControlPersist=no']),
  ];
  // The blank line tells us that the login has succeeded. Every shell, tcsh and fish too, reads this alike.
  const carrier = startCarrier(
    'ssh',
    [
      '-T',
      '-F',
      // ssh puts this name unquoted into the command for a jump host, where a space or a backslash would break it.
      /^[\w./-]+$/.test(configFile) ? configFile : 'config',
      ...asOptions(options),
      ...destinationArguments(target),
      'echo; exec bash -l',
    ],
    { env: withoutStuckAgent(env, route), cwd: scratch },
  );
  const ended = carrier.ended.finally(removeScratch);
  attempt.explainSilence = () => silenceOf(`ssh to reach ${describeRoute(route)}`, carrier.said());
  const abandon = (): void => carrier.end();
  if (attempt.over.aborted) abandon();
  attempt.over.addEventListener('abort', abandon);

  const { stdin, stdout, stderr } = carrier.child;
  const signedIn = new Promise<'in'>((resolve) =>
    stdout.once('readable', () => stdout.readableLength > 0 && resolve('in')),
  );
  const outcome = await Promise.race([signedIn, ended]);
  if (outcome instanceof Error)
    throw problem(
      'sign-in',
      `OpenSSH could not be started: ${outcome.message}`,
      'Install the OpenSSH client, or choose the built-in one in the cluster’s settings.',
    );
  if (outcome === null) throw await explainOpenSsh(carrier.said(), route, attempt.isAttended);
  attempt.over.removeEventListener('abort', abandon);
  const loginWords = carrier.said().length;
  return {
    stdin,
    stdout,
    stderr,
    closed: ended.then(
      () => nonEmptyLines(carrier.said().slice(loginWords)).at(-1)?.replace(/\.$/, '') ?? 'the shell ended',
    ),
    dial: (host, port) => dialThroughMaster(controlPath, host, port),
    openChannel: (command, isTerminal) => channelThroughMaster(controlPath, command, isTerminal),
    destroy: () => carrier.end(),
  };
}
