import { once } from 'node:events';
import { type Command, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import type { ShellPlace, TerminalSize } from '../../shared/api/shells.ts';
import { problem } from '../../shared/model/failure.ts';
import { withEngine } from './engine-client.ts';
import { countOption } from './option-values.ts';
import { printNotice } from './output.ts';
import { ownIds } from './scheduler-ids.ts';
import { soleCluster } from './sole-cluster.ts';

interface PlaceOptions {
  cluster?: string;
  job?: string;
  task?: number;
  folder?: string;
}

const NOT_FOUND = 127;
/** Undoes what a full-screen program that is cut off leaves on: its screen, the mouse, its keys and a hidden cursor. */
const RESET_MODES =
  '\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l\x1b[?1l\x1b>\x1b[?25h\x1b[0m';

/** A terminal that has been given no size reports 0. */
const sizeHere = (): TerminalSize => ({
  rows: process.stdout.rows || 24,
  columns: process.stdout.columns || 80,
});

async function sendInput(api: Api, shell: number): Promise<void> {
  for await (const chunk of process.stdin as AsyncIterable<Buffer>)
    await api.writeShell({ shell, base64: chunk.toString('base64') });
  await api.writeShell({ shell, base64: null });
}

async function printOutput(api: Api, shell: number): Promise<number> {
  for (;;) {
    const { stdout, stderr, status } = await api.readShell({ shell });
    if (status === null)
      throw problem(
        'unreachable',
        'The connection was lost, or the job has ended.',
        'What was running may not have finished. Check that before you start it again.',
      );
    if (status !== undefined) return status;
    for (const [stream, base64] of [
      [process.stdout, stdout],
      [process.stderr, stderr],
    ] as const)
      if (base64 && !stream.write(Buffer.from(base64, 'base64'))) await once(stream, 'drain');
  }
}

/** Joins this process's streams to a remote program's, and takes on its status. */
export async function attach(
  api: Api,
  place: ShellPlace,
  { command, wantsTerminal }: { command?: [string, ...string[]]; wantsTerminal: boolean },
): Promise<void> {
  const isTerminal = wantsTerminal && process.stdin.isTTY === true;
  const { shell, note } = await api.openShell({
    place,
    command,
    terminal: isTerminal ? sizeHere() : undefined,
  });
  if (isTerminal) {
    if (note) printNotice(note);
    process.stdin.setRawMode(true);
    process.stdout.on('resize', () => void api.resizeShell({ shell, terminal: sizeHere() }).catch(() => {}));
  }
  // A failure here shows in the output too.
  sendInput(api, shell).catch(() => {});
  try {
    process.exitCode = await printOutput(api, shell);
  } finally {
    if (isTerminal) process.stdin.setRawMode(false);
    if (isTerminal && process.stdout.isTTY && process.exitCode !== 0) process.stdout.write(RESET_MODES);
    process.stdin.destroy();
  }
}

/** A call that a restart of the engine cuts short is not made again: the command would run twice. */
export const ONCE = { repeatsCalls: false };

async function placeFrom(api: Api, { cluster, job, task, folder }: PlaceOptions): Promise<ShellPlace> {
  if (job !== undefined) return { id: (await ownIds(api, [job]))[0]!, task, isInside: true };
  if (cluster !== undefined) return { cluster, folder };
  throw problem('invalid', 'It is not said where to run the command.', 'Add --cluster NAME or --job ID.');
}

/** rsync and git name a host, perhaps with a user, and then words that they have quoted for a shell. */
async function execAsSsh(api: Api, given: string[]): Promise<void> {
  const [destination = '', ...words] =
    given[0] === '-l' ? [`${given[1]}@${given[2]}`, ...given.slice(3)] : given;
  const [, user, host = ''] = /^(?:(.*)@)?(.*)$/s.exec(destination)!;
  const isJob = /^j\d+$/.test(host) && !(await api.listClusters({})).some(({ name }) => name === host);
  const [cluster] = await api.listClusters({
    cluster: isJob ? (await api.showJob({ id: host })).cluster : host,
  });
  if (user !== undefined && user !== cluster?.host?.user)
    throw problem(
      'invalid',
      `The login to ${cluster?.name} is not ${user}’s.`,
      `Write ${host} without a user.`,
    );
  const place = isJob ? { id: host, isInside: true } : { cluster: host };
  await attach(api, place, { command: ['eval', ...words], wantsTerminal: false });
}

function exec(
  command: [string, ...string[]],
  options: PlaceOptions & { ssh?: boolean; tty?: boolean },
): Promise<void> {
  return withEngine(async (api) => {
    if (options.ssh) return execAsSsh(api, command);
    if (options.tty && !process.stdin.isTTY)
      printNotice('The input is not a terminal, so the command gets none.');
    await attach(api, await placeFrom(api, options), { command, wantsTerminal: options.tty === true });
    if (process.exitCode === NOT_FOUND && command.length === 1 && /\s/.test(command[0]))
      printNotice("Each word is passed on as it is. For a line of shell, write -- bash -c '…'.");
  }, ONCE);
}

function openShell(id: string | undefined, options: PlaceOptions & { loginNode?: boolean }): Promise<void> {
  const { cluster, task, folder, loginNode } = options;
  if (id === undefined ? task !== undefined || loginNode : (cluster ?? folder) !== undefined)
    throw problem(
      'invalid',
      '--task and --login-node go with a job’s id, and --cluster and --folder without one.',
      'Leave one of them out.',
    );
  return withEngine(async (api) => {
    const place =
      id === undefined
        ? { cluster: await soleCluster(api, cluster), folder }
        : { id, task, isInside: !loginNode };
    await attach(api, place, { wantsTerminal: true });
  }, ONCE);
}

export function addShellCommands(program: Command): void {
  const taskOption = (): Option =>
    new Option('--task <index>', 'the task of an array').argParser(countOption);
  const folderOption = (): Option => new Option('--folder <folder>', 'start there, not in your home folder');
  program
    .command('shell [id]')
    .description('open a shell inside a running job, or else on a login node, over the open login')
    .option('--cluster <name>', 'whose login node (default: your only cluster)')
    .addOption(folderOption())
    .addOption(taskOption())
    .option('--login-node', 'in the job’s working folder on the login node, also once it has ended')
    .action(openShell);
  program
    .command('exec <command...>')
    .usage('(--cluster NAME | --job ID) [options] -- COMMAND...')
    .description('run a command on a login node or inside a running job, and pass on its streams and status')
    .addOption(new Option('--cluster <name>', 'on this cluster’s login node').conflicts(['job', 'task']))
    .addOption(folderOption().conflicts('job'))
    .option('--job <id>', 'inside this job, in its working folder')
    .addOption(taskOption())
    .option('--tty', 'give it a terminal, as htop needs')
    .addOption(
      new Option(
        '--ssh',
        'stand in for ssh, as rsync and git need: the first word is the cluster or job, and a shell reads the rest',
      ).conflicts(['cluster', 'job', 'folder', 'task', 'tty']),
    )
    .action(exec);
}
