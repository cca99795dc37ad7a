import type { Command } from 'commander';
import {
  type Disk,
  type DiskReport,
  diskRemarks,
  type Fullness,
  fullnessesOf,
  quotaName,
  sizeText,
} from '../../shared/model/disk.ts';
import { withEngine } from './engine-client.ts';
import { repeatedOption } from './option-values.ts';
import { type JsonOption, print, table, timeCell } from './output.ts';
import { type ClusterOption, readClusters } from './readings.ts';
import { soleCluster } from './sole-cluster.ts';

type Listed = Disk & { cluster: string };

function rowsOf({ cluster, path, quotas }: Listed): string[][] {
  return quotas.map((quota) => {
    const cell = (unit: Fullness['unit']): string => {
      const found = fullnessesOf(quota).find((fullness) => fullness.unit === unit);
      const used = quota[unit] ? sizeText(quota[unit].used, unit) : '-';
      return found ? `${used} of ${sizeText(found.limit, unit)} (${Math.floor(found.share * 100)}%)` : used;
    };
    return [cluster, path, quotaName(quota), cell('bytes'), cell('files')];
  });
}

function warningsOf(disk: Listed): string[] {
  const { cluster, path, trouble, checkedAt, quotas } = disk;
  const remarks = diskRemarks(disk, Date.now());
  const age = trouble && quotas.length > 0 ? [`Its figures are from ${timeCell(checkedAt)}.`] : [];
  return remarks.length > 0 ? [`${cluster}, ${path}: ${[...remarks, ...age].join(' ')}`] : [];
}

function show(options: JsonOption & ClusterOption & { add?: string[]; remove?: string[] }): Promise<void> {
  return withEngine(async (api) => {
    const { add = [], remove = [] } = options;
    const cluster =
      add.length + remove.length > 0 ? await soleCluster(api, options.cluster) : options.cluster;
    for (const path of remove) await api.watchFolder({ cluster: cluster!, path, isWatched: false });
    for (const path of add) await api.watchFolder({ cluster: cluster!, path, isWatched: true });
    const read = (name: string): Promise<DiskReport> => api.listDisks({ cluster: name, freshness: 'now' });
    const reports = await readClusters(api, { cluster }, read, ({ disks }) => disks.length === 0);
    const disks = reports.flatMap((report) =>
      report.disks.map((disk) => ({ cluster: report.cluster, ...disk })),
    );
    const clusters = reports.map(({ cluster: name, checkedAt, error }) => ({ name, checkedAt, error }));
    print(options, { disks, clusters }, () =>
      [
        table([['CLUSTER', 'FOLDER', 'LIMIT', 'SPACE', 'FILES'], ...disks.flatMap(rowsOf)]),
        disks.flatMap(warningsOf).join('\n'),
      ]
        .filter(Boolean)
        .join('\n\n'),
    );
  });
}

export function addDiskCommand(program: Command): void {
  program
    .command('disk')
    .description('show the space and files of your home, scratch and project folders against their quotas')
    .option('--cluster <name>', 'only this cluster (default: all)')
    .option('--add <folder>', 'from now on, show this folder of the cluster too; repeatable', repeatedOption)
    .option('--remove <folder>', 'no longer show a folder that was added; repeatable', repeatedOption)
    .option('--json', 'print JSON')
    .action(show);
}
