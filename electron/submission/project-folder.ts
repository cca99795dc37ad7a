// The folder on the cluster from which a request is submitted, and where its code goes.
import { posix } from 'node:path';
import type { JobRequest } from '../../shared/model/request.ts';
import { folderName } from '../code/place.ts';
import { localShellPath } from '../connection/local.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import type { CodePlace } from '../store/records.ts';

export interface Folder {
  path: string;
  /** It is made if it is missing. */
  create: boolean;
}

const isLocal = ({ record }: ClusterContext): boolean => record.settings.connection.kind === 'local';

function shellPath(cluster: ClusterContext, path: string): string {
  return remotePath(cluster, isLocal(cluster) ? localShellPath(path, cluster.host.home) : path);
}

/** Null unless the cluster sees it. */
function seenFolder(cluster: ClusterContext, source: JobRequest['source']): string | null {
  return source && (isLocal(cluster) || source.side === 'cluster') ? shellPath(cluster, source.folder) : null;
}

/** Of the script's own file; null unless the cluster sees it. */
export function originalPath(cluster: ClusterContext, { source, fileName }: JobRequest): string | null {
  const folder = seenFolder(cluster, source);
  if (!folder || !fileName) return null;
  return source?.file ? shellPath(cluster, source.file) : posix.join(folder, fileName);
}

/** A job runs there, or with a snapshot in a folder of its own below it. */
export function projectFolder(cluster: ClusterContext, request: JobRequest): Folder {
  const { workdir, createWorkdir } = request;
  const source = request.code ?? request.source;
  const here = seenFolder(cluster, source);
  if (workdir) {
    const isRelative = !/^([~/]|[A-Za-z]:)/.test(workdir);
    return {
      path: here && isRelative ? posix.resolve(here, workdir) : shellPath(cluster, workdir),
      create: createWorkdir,
    };
  }
  if (here) return { path: here, create: false };
  const project = source?.folder.split(/[\\/]/).findLast((part) => !/^\.*$/.test(part)) ?? '';
  return { path: posix.join(cluster.host.home, 'jobdeck', project), create: true };
}

export function codePlace(cluster: ClusterContext, key: string, request: JobRequest): CodePlace {
  const { path, create } = projectFolder(cluster, request);
  return { project: path, create, name: folderName(request.name ?? request.fileName ?? '', key) };
}
