// What changes for a job that runs in its own copy of a project. No I/O.
import nativePath, { posix } from 'node:path';
import type { CodeRequest } from '../../shared/model/code.ts';
import { staysInside } from '../../shared/model/files.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import type { CodePlace } from '../store/records.ts';
import { computerPath } from '../transfer/listing.ts';

/** From the top of the snapshot, for a path that starts in the job's working folder. */
export function inSnapshot({ subfolder = '' }: CodeRequest, path: string): string {
  return posix.join(subfolder, path);
}

/** The path of the script's own file, on the side that it came from. */
export function scriptFile({ source, fileName }: JobRequest): string | null {
  if (!source || !fileName) return null;
  return source.file ?? (source.side === 'cluster' ? posix : nativePath).join(source.folder, fileName);
}

/** From the top of the project; null for a script that lies elsewhere. */
export function scriptInProject(cluster: ClusterContext, request: JobRequest): string | null {
  const [file, { code, source }] = [scriptFile(request), request];
  if (!file || !code || code.side !== source?.side) return null;
  const inside =
    code.side === 'cluster'
      ? posix.relative(remotePath(cluster, code.folder), remotePath(cluster, file))
      : nativePath.relative(computerPath(code.folder), computerPath(file)).replaceAll(nativePath.sep, '/');
  return staysInside(inside) ? inside : null;
}

/** A script that enters the project by its full path reads whatever is there when it starts. */
export function escapeNotes(
  { host }: ClusterContext,
  { script }: JobRequest,
  { project }: CodePlace,
): string[] {
  const fromHome = posix.relative(host.home, project);
  const spellings = [project, ...['~', '$HOME', '${HOME}'].map((home) => `${home}/${fromHome}`)];
  const line = script.split('\n').findIndex((text) => {
    const entered = /^\s*(?:cd|pushd)\s+([^\s;&|]+)/.exec(text)?.[1]?.replace(/["']|\/(?=["']?$)/g, '');
    return entered !== undefined && spellings.includes(entered);
  });
  return line < 0
    ? []
    : [
        `Line ${line + 1} leaves the job’s own copy of the code for ${project}. Remove it, as the job starts in that copy.`,
      ];
}
