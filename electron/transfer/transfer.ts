import type { Transfer, TransferItem, TransferProgress } from '../../shared/model/files.ts';
import type { ClusterRecord } from '../store/records.ts';
import type { FileLink } from './carrier.ts';
import { ClusterSide } from './cluster-side.ts';
import { ComputerSide } from './computer-side.ts';
import { Copy, type TransferWatch } from './copy.ts';
import { computerPath } from './listing.ts';
import type { TransferSpec } from './plan.ts';

export interface TransferCluster {
  readonly record: Pick<ClusterRecord, 'name' | 'settings'>;
  readonly link: FileLink;
}

function transfer(
  { record, link }: TransferCluster,
  direction: Transfer['direction'],
  spec: TransferSpec,
  watch: TransferWatch,
): Promise<TransferProgress> {
  const signal = watch.signal ?? new AbortController().signal;
  return ComputerSide.during(signal, async (computer) => {
    // On Windows only the local shell knows what its own paths mean.
    if (record.settings.connection.kind === 'local' && process.platform !== 'win32')
      return new Copy(computer, computer, spec, watch).run();
    const cluster = new ClusterSide(link, record.name, signal);
    const [from, to] = direction === 'upload' ? [computer, cluster] : [cluster, computer];
    const onProgress = (progress: TransferProgress): void =>
      watch.onProgress?.({ ...progress, via: cluster.carrier.via });
    const progress = await new Copy(from, to, spec, { ...watch, onProgress })
      .run()
      .finally(() => cluster.close());
    return { ...progress, via: cluster.carrier.via };
  });
}

/** Copies files and folders of this computer into a folder on the cluster, given by its absolute path. */
export function upload(
  cluster: TransferCluster,
  spec: TransferSpec,
  watch: TransferWatch = {},
): Promise<TransferProgress> {
  const findItems = async (): Promise<TransferItem[]> =>
    ((await spec.findItems?.()) ?? spec.items).map((item) => ({ ...item, from: computerPath(item.from) }));
  return transfer(cluster, 'upload', { ...spec, findItems }, watch);
}

/** Copies files and folders of the cluster, given by their absolute paths, into a folder on this computer. */
export function download(
  cluster: TransferCluster,
  spec: TransferSpec,
  watch: TransferWatch = {},
): Promise<TransferProgress> {
  return transfer(cluster, 'download', { ...spec, folder: computerPath(spec.folder) }, watch);
}
