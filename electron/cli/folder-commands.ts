import { formatBytes } from '../../shared/format/size.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { lastName } from '../../shared/model/files.ts';
import { type AddCommand, type ClusterOptions, clusterPaths, withFile } from './cluster-paths.ts';
import { withEngine } from './engine-client.ts';
import { print, printNotice } from './output.ts';
import { confirm } from './terminal-prompts.ts';

function makeFolder(typed: string, options: ClusterOptions): Promise<void> {
  return withFile(typed, options, async (api, folder) => {
    const made = await api.makeFolder(folder);
    print(options, made, () => `Made ${made.path}.`);
  });
}

function move(typed: string, target: string, options: ClusterOptions): Promise<void> {
  return withFile(typed, options, async (api, file) => {
    const named = target.endsWith('/') ? target + lastName(file.path) : target;
    const [to] = await clusterPaths(api, file.cluster, [named]);
    const moved = await api.renameFile({ ...file, to: to! });
    print(options, moved, () => `It is now ${moved.path}.`);
  });
}

function remove(
  typed: string[],
  { cluster, yes, ...options }: ClusterOptions & { yes?: boolean },
): Promise<void> {
  // As rm refuses `.` and `..`. And after a link, `..` leads elsewhere than it seems to.
  const vague = typed.find(
    (path) => /^\.\.?$/.test(lastName(path)) || /\/\.\.\//.test(path.replace(/^(\.\.?\/)+/, '')),
  );
  if (vague)
    throw problem('invalid', `Jobdeck does not delete “${vague}”.`, 'Give its path without the dots.');
  return withEngine(async (api) => {
    const paths = await clusterPaths(api, cluster, typed);
    if (!yes && process.stdin.isTTY) printNotice(paths.join('\n'));
    const question = `Delete ${paths.length > 1 ? 'these' : 'this'} on ${clusterLabel(cluster)} for good, folders with all that they hold?`;
    if (!yes && !(process.stdin.isTTY && (await confirm(question))))
      throw problem('invalid', 'Nothing was deleted.', 'Answer y at a terminal, or add --yes.');
    const deleted = await api.deleteFiles({ cluster, paths });
    print(options, deleted, () => deleted.paths.map((path) => `Deleted ${path}.`).join('\n'));
  });
}

function measure(typed: string, options: ClusterOptions): Promise<void> {
  return withFile(typed, options, async (api, folder) => {
    const size = await api.folderSize(folder);
    const doubt = size.isPartial ? ', and more that could not be read' : '';
    print(options, size, () => `${size.path} takes ${formatBytes(size.bytes)}${doubt}.`);
  });
}

export function addFolderCommands(command: AddCommand): void {
  command('mkdir <folder>', 'make a folder, and any that are missing above it').action(makeFolder);
  command(
    'mv <path> <new-path>',
    'rename or move, replacing nothing; a final / moves into that folder',
  ).action(move);
  command('rm <paths...>', 'delete files and whole folders, after asking')
    .option('--yes', 'do not ask')
    .action(remove);
  command('du', 'show the disk space that a folder takes')
    .argument('[folder]', 'the folder', '.')
    .action(measure);
}
