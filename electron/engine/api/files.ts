import type { Handlers } from '../../../shared/api/contract.ts';
import { problem } from '../../../shared/model/failure.ts';
import type { fileContract } from '../../../shared/api/files.ts';
import type { Transfer } from '../../../shared/model/files.ts';
import { localShellPath } from '../../connection/local.ts';
import { remotePath } from '../../jobs/cluster-context.ts';
import { outputsOrder } from '../../submission/job-outputs.ts';
import { computerPath, listClusterFolder, listComputerFolder } from '../../transfer/listing.ts';
import type { Order } from '../../transfer/transfer-queue.ts';
import type { CallContext } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';

export const isLocal = ({ record }: ClusterSession): boolean => record.settings.connection.kind === 'local';

export function clusterPath(session: ClusterSession, path: string): string {
  return remotePath(session, isLocal(session) ? localShellPath(path, session.host.home) : path);
}

export function fileCalls({
  clusters,
  repository,
  ask,
}: CallContext): Pick<Handlers, keyof typeof fileContract> {
  async function start(
    cluster: string,
    order: (session: ClusterSession) => Omit<Order, 'createFolder'>,
  ): Promise<Transfer> {
    const session = clusters.get(cluster);
    await session.signIn(ask);
    const ordered = { ...order(session), createFolder: true };
    return session.transfers.get(ordered.key) ?? session.files.start(ordered);
  }

  function sessionOf(transfer: string): ClusterSession {
    const session = clusters.all().find(({ transfers }) => transfers.get(transfer));
    if (session) return session;
    throw problem(
      'not-found',
      `There is no transfer ${transfer}.`,
      '`jobdeck files transfers` lists them. One that was under way when Jobdeck stopped must be started again.',
    );
  }

  return {
    async listFolder({ cluster, path }) {
      const session = clusters.get(cluster);
      // Without the shell, which Windows may lack.
      if (isLocal(session)) return listComputerFolder(path);
      await session.signIn(ask);
      return listClusterFolder(session.link, session.record.name, remotePath(session, path));
    },

    upload: ({ cluster, folder, ...rest }) =>
      start(cluster, (session) => ({
        ...rest,
        direction: 'upload',
        job: null,
        folder: clusterPath(session, folder),
      })),

    download: ({ cluster, paths, folder, ...rest }) =>
      start(cluster, (session) => ({
        ...rest,
        direction: 'download',
        job: null,
        items: paths.map((path) => ({ from: clusterPath(session, path) })),
        folder: computerPath(folder),
      })),

    fetchOutputs({ key, id, folder, existing }) {
      const job = repository.require(id);
      if (!job.own?.request.outputs.length)
        throw problem(
          'invalid',
          `Job ${id} declares no outputs.`,
          'Download its files from the Files view, or with `jobdeck files download`.',
        );
      const receiver = folder ?? job.own.request.files?.fetchTo;
      if (!receiver)
        throw problem('invalid', `Job ${id} names no folder to fetch to.`, 'Choose one.', 'folder');
      return start(job.cluster, (session) => outputsOrder(session, job, key, receiver, existing));
    },

    listTransfers: ({ job }) =>
      clusters
        .all()
        .flatMap(({ transfers }) => transfers.list().toReversed())
        .filter((transfer) => (job ?? transfer.job) === transfer.job)
        .toSorted((a, b) => b.createdAt.localeCompare(a.createdAt)),

    waitForTransfer: ({ transfer }) => sessionOf(transfer).transfers.ended(transfer),
    cancelTransfer: ({ transfer }) => sessionOf(transfer).transfers.cancel(transfer),

    async repeatTransfer({ transfer, existing }) {
      const session = sessionOf(transfer);
      const order = session.transfers.orderOf(transfer);
      await session.signIn(ask);
      return session.files.start({ ...order, existing: existing ?? order.existing, outlivesEngine: false });
    },

    forgetEndedTransfers() {
      for (const { transfers } of clusters.all()) transfers.forgetEnded();
      return null;
    },
  };
}
