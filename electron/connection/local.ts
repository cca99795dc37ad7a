import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { homedir } from 'node:os';
import { win32 } from 'node:path';
import { problem } from '../../shared/model/failure.ts';
import { channelOf, startCarrier, succeeds } from './child-process.ts';
import onTerminal from './local-terminal.sh?raw';
import type { Transport } from './transport.ts';

interface WindowsSystem {
  env: NodeJS.ProcessEnv;
  exists: (path: string) => boolean;
  wslWorks: () => Promise<boolean>;
}

/** `bash` on a Windows PATH may be a stub that only advertises WSL, so Git's copy is looked up by place. */
export async function findWindowsBash({
  env,
  exists,
  wslWorks,
}: WindowsSystem): Promise<[string, ...string[]]> {
  const installs = [
    env.ProgramFiles,
    env['ProgramFiles(x86)'],
    env.LOCALAPPDATA && win32.join(env.LOCALAPPDATA, 'Programs'),
  ].flatMap((folder) => (folder ? [win32.join(folder, 'Git')] : []));
  const besideGit = (env.PATH ?? '')
    .split(';')
    .filter((folder) => exists(win32.join(folder, 'git.exe')))
    .map((folder) => win32.dirname(folder));
  const gitBash = [...installs, ...besideGit]
    .map((folder) => win32.join(folder, 'bin', 'bash.exe'))
    .find(exists);
  if (gitBash) return [gitBash, '-l'];
  if (await wslWorks()) return ['wsl.exe', '--exec', 'bash', '-l'];
  throw problem(
    'shell',
    'Jobs on this computer need bash, and neither Git Bash nor WSL is installed.',
    'Install Git for Windows or run `wsl --install`, then refresh. Clusters work without either.',
  );
}

/** Turns `C:\data` into the path that the shell with this home folder sees. */
export function localShellPath(path: string, shellHome: string): string {
  const match = /^([A-Za-z]):[\\/](.*)$/.exec(path);
  if (!match) return path;
  const drives = /^\/[a-z]\//.test(shellHome) ? '' : '/mnt';
  return `${drives}/${match[1]?.toLowerCase()}/${match[2]?.replaceAll('\\', '/')}`;
}

function wslWorks(): Promise<boolean> {
  return succeeds('wsl.exe', ['--exec', 'bash', '-c', 'true'], { seconds: 20 });
}

export async function openLocal(): Promise<Transport> {
  const onWindows = process.platform === 'win32';
  const [program, ...args] = onWindows
    ? await findWindowsBash({ env: process.env, exists: existsSync, wslWorks })
    : ['bash', '-l'];
  const carrier = startCarrier(program, args, { cwd: homedir(), startsJobs: true });
  const { stdin, stdout, stderr } = carrier.child;
  return {
    description: `${program} on this computer`,
    stdin,
    stdout,
    stderr,
    closed: carrier.ended.then((error) => error?.message ?? 'the shell ended'),
    dial: async (host, port) => {
      const socket = connect({ host, port, allowHalfOpen: true });
      await once(socket, 'connect');
      return socket;
    },
    openChannel: async (command, isTerminal) => {
      const words = ['-c', ...(isTerminal ? [onTerminal, 'bash'] : []), command];
      const withoutLogin = args.filter((word) => word !== '-l');
      return channelOf(startCarrier(program, [...withoutLogin, ...words], { cwd: homedir() }));
    },
    destroy: () => carrier.end(),
  };
}
