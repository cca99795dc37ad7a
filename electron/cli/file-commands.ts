import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import type { Api } from '../../shared/api/contract.ts';
import { HOW_WRITTEN_ARE_CHOSEN } from '../../shared/api/file-actions.ts';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import {
  describeTransfer,
  ENTRY_SORTS,
  type EntrySort,
  type Existing,
  type FolderEntry,
  sortEntries,
  type Transfer,
} from '../../shared/model/files.ts';
import { randomKey } from '../../shared/model/request.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { type ClusterOptions, clusterPaths } from './cluster-paths.ts';
import { withEngine } from './engine-client.ts';
import { addFileContentCommands } from './file-content-commands.ts';
import { addFolderCommands } from './folder-commands.ts';
import { countOption } from './option-values.ts';
import { type JsonOption, print, printNotice, table } from './output.ts';
import { followTransfer } from './transfer-progress.ts';

interface ListOptions extends ClusterOptions {
  sort: EntrySort;
  reverse?: boolean;
}

interface CopyOptions extends JsonOption {
  to?: string;
  overwrite?: boolean;
  keepExisting?: boolean;
}

function entryRow({ name, kind, bytes, modifiedAt }: FolderEntry): string[] {
  const modified = new Date(modifiedAt).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });
  return [kind === 'file' ? formatBytes(bytes) : '-', modified, kind === 'folder' ? `${name}/` : name];
}

const entryTable = (entries: FolderEntry[]): string =>
  table([['SIZE', 'MODIFIED', 'NAME'], ...entries.map(entryRow)]);

function written(id: string, { task, ...options }: JsonOption & { task?: number }): Promise<void> {
  return withEngine(async (api) => {
    await api.signIn({ cluster: (await api.showJob({ id })).cluster });
    const found = await api.writtenFiles({ id, task });
    if (!found.isComplete) printNotice('There are too many to show them all.');
    print(options, found, () =>
      found.files.length > 0
        ? `${found.folder}\n${entryTable(found.files)}\n${HOW_WRITTEN_ARE_CHOSEN}`
        : `No file in ${found.folder} was last changed while it ran.`,
    );
  });
}

function list(folder: string, { cluster, sort, reverse, ...options }: ListOptions): Promise<void> {
  return withEngine(async (api) => {
    const [path] = await clusterPaths(api, cluster, [folder]);
    const listing = await api.listFolder({ cluster, path });
    if (listing.omitted > 0)
      printNotice(`${listing.omitted.toLocaleString('en')} more entries are not shown.`);
    const entries = sortEntries(listing.entries, sort, reverse);
    print(options, { ...listing, entries }, () =>
      listing.entries.length > 0 ? `${listing.path}\n${entryTable(entries)}` : `${listing.path} is empty.`,
    );
  });
}

function copy(
  options: CopyOptions,
  start: (api: Api, common: { key: string; existing: Existing }) => Promise<Transfer>,
): Promise<void> {
  return withEngine(async (api) => {
    const existing = options.overwrite ? 'replace' : options.keepExisting ? 'keep' : 'refuse';
    const started = await start(api, { key: randomKey(), existing });
    const cancel = (): Promise<unknown> => api.cancelTransfer({ transfer: started.id }).catch(() => {});
    process.once('SIGINT', () => void cancel());
    const ended = await followTransfer(api, started).catch(async (error: unknown) => {
      await cancel();
      throw error;
    });
    if (options.json || !ended.failure) print(options, ended, () => describeTransfer(ended));
    if (ended.failure) throw new JobdeckError(ended.failure);
    if (ended.state === 'cancelled') process.exitCode = 130;
    else if (ended.missing.length > 0)
      throw problem('not-found', `Not every output is on ${ended.cluster}.`, 'The job’s log may tell why.');
  });
}

function listTransfers(options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const transfers = await api.listTransfers({});
    const rows = transfers.map((transfer) => {
      const { id, cluster, job, direction, state, folder } = transfer;
      return [id, cluster, job ?? '-', direction, state, folder, describeTransfer(transfer)];
    });
    print(options, { transfers }, () =>
      rows.length > 0
        ? table([['ID', 'CLUSTER', 'JOB', 'DIRECTION', 'STATE', 'TO', 'PROGRESS'], ...rows])
        : 'No transfers since the engine started.',
    );
  });
}

export function addFileCommands(program: Command): void {
  const files = program.command('files').description('list, read, change and copy files');
  const command = (usage: string, description: string): Command =>
    files.command(usage).description(description).option('--json', 'print JSON');
  const copyCommand = (usage: string, description: string): Command =>
    command(usage, description)
      .option('--overwrite', 'replace files that differ')
      .addOption(
        new Option('--keep-existing', 'leave files that differ, and copy the rest').conflicts('overwrite'),
      );

  const clusterCommand = (usage: string, description: string): Command =>
    command(usage, description).option(
      '--cluster <name>',
      'whose files; a relative path starts at your home there',
      LOCAL_CLUSTER,
    );

  clusterCommand('list', 'list a folder on a cluster')
    .alias('ls')
    .argument('[folder]', 'relative to your home there', '.')
    .addOption(new Option('--sort <column>', 'in rising order of this').choices(ENTRY_SORTS).default('name'))
    .option('--reverse', 'in falling order')
    .action(list);
  addFileContentCommands(clusterCommand);
  addFolderCommands(clusterCommand);
  command('written <id>', 'list the files that changed in a job’s working folder while it ran')
    .option('--task <index>', 'while this task of an array ran', countOption)
    .action(written);
  copyCommand('upload <paths...>', 'copy files and folders of this computer to a cluster')
    .requiredOption('--cluster <name>', 'where to')
    .option('--to <folder>', 'the folder there, made if missing (default: your home)')
    .action((paths: string[], { cluster, ...options }: CopyOptions & ClusterOptions) =>
      copy(options, async (api, common) => {
        const [folder = '~'] = await clusterPaths(api, cluster, [options.to ?? '~']);
        return api.upload({
          ...common,
          cluster,
          items: paths.map((path) => ({ from: resolve(path) })),
          folder,
        });
      }),
    );
  copyCommand('download <paths...>', 'copy files and folders of a cluster to this computer')
    .requiredOption('--cluster <name>', 'where from')
    .option('--to <folder>', 'the folder here, made if missing (default: the current one)')
    .action((typed: string[], { cluster, ...options }: CopyOptions & ClusterOptions) =>
      copy(options, async (api, common) => {
        const paths = await clusterPaths(api, cluster, typed);
        return api.download({ ...common, cluster, paths, folder: resolve(options.to ?? '.') });
      }),
    );
  copyCommand('fetch <id>', 'download a job’s declared outputs')
    .option('--to <folder>', 'the folder here (default: the job’s --fetch-to, or else the current one)')
    .action((id: string, options: CopyOptions) =>
      copy(options, async (api, common) => {
        const declared = options.to ? undefined : (await api.showJob({ id })).request?.files?.fetchTo;
        return api.fetchOutputs({ ...common, id, folder: declared ?? resolve(options.to ?? '.') });
      }),
    );
  command('transfers', 'list the transfers under way and the latest that have ended').action(listTransfers);
  command('cancel <transfer>', 'stop a transfer').action((transfer: string, options: JsonOption) =>
    withEngine(async (api) => {
      const ended = await api.cancelTransfer({ transfer });
      print(options, ended, () => describeTransfer(ended));
    }),
  );
}
