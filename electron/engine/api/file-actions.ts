import type { Handlers } from '../../../shared/api/contract.ts';
import { type fileActionContract, TABLE_BYTES } from '../../../shared/api/file-actions.ts';
import { Disk } from '../../files/disk.ts';
import { readText, saveText } from '../../files/editing.ts';
import { deleteFiles, folderSize, makeFolder, renameFile } from '../../files/folders.ts';
import { openerOf, readFile, readStart } from '../../files/reading.ts';
import { writtenFiles } from '../../files/written.ts';
import { searchPart } from '../../logs/log-search.ts';
import { previewTable } from '../../sheets/sheet.ts';
import type { ClusterSession } from '../cluster-session.ts';
import type { CallContext } from './context.ts';
import { clusterPath, isLocal } from './files.ts';

/** All clients share a cluster's limit on requests. */
const disks = new WeakMap<ClusterSession, Disk>();

function diskOf(session: ClusterSession): Disk {
  const disk =
    disks.get(session) ?? new Disk(session.link, isLocal(session) ? 'this computer' : session.record.name);
  disks.set(session, disk);
  return disk;
}

export function fileActionCalls({
  clusters,
  repository,
  ask,
}: CallContext): Pick<Handlers, keyof typeof fileActionContract> {
  async function signedIn(cluster: string): Promise<ClusterSession> {
    const session = clusters.get(cluster);
    await session.signIn(ask);
    return session;
  }

  /** For what a page asks for by itself, which must not prompt. */
  async function settled(cluster: string): Promise<ClusterSession> {
    const session = clusters.get(cluster);
    await session.settled();
    return session;
  }

  const place = (session: ClusterSession, path: string): [Disk, string] => [
    diskOf(session),
    clusterPath(session, path),
  ];

  return {
    readFile: async ({ cluster, path, offset, bytes }) =>
      readFile(...place(await settled(cluster), path), offset, bytes),
    searchFile: async ({ cluster, path, text, offset }) =>
      searchPart(openerOf(...place(await signedIn(cluster), path)), 'file', text, offset),
    readText: async ({ cluster, path }) => readText(...place(await signedIn(cluster), path)),
    saveText: async ({ cluster, path, text, replaces }) =>
      saveText(...place(await signedIn(cluster), path), text, replaces),
    folderSize: async ({ cluster, path }) => folderSize(...place(await signedIn(cluster), path)),

    async readTable({ cluster, path: typed }) {
      const [disk, path] = place(await signedIn(cluster), typed);
      const { bytes, size } = await readStart(disk, path, TABLE_BYTES);
      return previewTable(bytes, path, size);
    },

    async makeFolder({ cluster, path: typed }) {
      const [disk, path] = place(await signedIn(cluster), typed);
      await makeFolder(disk, path);
      return { path };
    },

    async renameFile({ cluster, path, to }) {
      const session = await signedIn(cluster);
      const newPath = clusterPath(session, to);
      await renameFile(...place(session, path), newPath);
      return { path: newPath };
    },

    async deleteFiles({ cluster, paths: typed }) {
      const session = await signedIn(cluster);
      const paths = typed.map((path) => clusterPath(session, path));
      await deleteFiles(diskOf(session), paths, session.host.home);
      return { paths };
    },

    async writtenFiles({ id, task }) {
      const session = await settled(repository.require(id).cluster);
      return writtenFiles(session, diskOf(session), repository.require(id), task);
    },
  };
}
