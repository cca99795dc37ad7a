import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { randomKey } from '../../shared/model/request.ts';
import { scratchFolder } from './folders.ts';

export const SFTP = 'Subsystem sftp internal-sftp';

export function writeTree(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A folder on the laptop, which no server's user can read. */
export const laptopFolder = (files = {}) => writeTree(scratchFolder(), files);

/** Short text stands for itself, and anything else for its checksum. */
export const contentOf = (bytes) =>
  bytes.length < 100 ? bytes.toString() : createHash('sha256').update(bytes).digest('hex');

export const asTree = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [name, contentOf(content)]));

/** Every ordinary file below the folder, hidden ones too. */
export function treeOf(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), contentOf(readFileSync(path))]));
}

export function partialBytes(folder) {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.part'))
    .reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}

export function transfersOf(api, cluster) {
  const startUpload = (paths, folder, existing) =>
    api.upload({ key: randomKey(), cluster, items: paths.map((from) => ({ from })), folder, existing });
  const startDownload = (paths, folder, existing) =>
    api.download({ key: randomKey(), cluster, paths, folder, existing });
  const ended = async (started) => api.waitForTransfer({ transfer: (await started).id });
  return {
    startUpload,
    startDownload,
    ended,
    upload: (...args) => ended(startUpload(...args)),
    download: (...args) => ended(startDownload(...args)),
    now: async ({ id }) => (await api.listTransfers({})).find((transfer) => transfer.id === id),
  };
}
