// The folder on the cluster from which a request is submitted, and where its code goes.
import { posix } from 'node:path';
import type { JobRequest } from '../../shared/model/request.ts';
import { folderName } from '../code/place.ts';
import { localShellPath } from '../connection/local.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import type { CodePlace } from '../store/records.ts';
import { lacksName, projectName, projectsFolder, settleName } from './project-names.ts';

export interface Folder {
  path: string;
  /** It is made if it is missing. */
  create: boolean;
}

type Origin = Pick<JobRequest, 'workdir' | 'code' | 'source'>;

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
export function projectFolder(
  cluster: ClusterContext,
  request: Origin & Pick<JobRequest, 'createWorkdir'>,
): Folder {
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
  return {
    path: posix.join(projectsFolder(cluster), projectName(cluster, source?.folder ?? '')),
    create: true,
  };
}

/** Its folder on this computer, if the request's working folder is named after that. */
function namingFolder(cluster: ClusterContext, { workdir, code, source }: Origin): string | null {
  const project = code ?? source;
  return !workdir && project?.side === 'computer' && !isLocal(cluster) ? project.folder : null;
}

/** Its project has no folder on the cluster yet, and choosing one takes a look there. */
export function lacksProjectFolder(cluster: ClusterContext, request: Origin): boolean {
  const folder = namingFolder(cluster, request);
  return folder !== null && lacksName(cluster, folder);
}

/** Call before `projectFolder`, with `claim` unless it is only for show. */
export async function settleProjectFolder(
  cluster: ClusterContext,
  request: Origin,
  action: 'look' | 'claim',
): Promise<void> {
  const folder = namingFolder(cluster, request);
  if (folder !== null) await settleName(cluster, folder, action);
}

export function codePlace(cluster: ClusterContext, key: string, request: JobRequest): CodePlace {
  const { path, create } = projectFolder(cluster, request);
  return { project: path, create, name: folderName(request.name ?? request.fileName ?? '', key) };
}
