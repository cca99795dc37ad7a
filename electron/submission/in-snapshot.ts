// What changes for a job that runs in its own copy of a project. No I/O.
import nativePath, { posix } from 'node:path';
import type { CodeRequest } from '../../shared/model/code-request.ts';
import { staysInside } from '../../shared/model/files.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import type { CodePlace } from '../store/records.ts';
import { computerPath } from '../transfer/listing.ts';
import type { SubmitPlan } from '../schedulers/scheduler.ts';

/** From the top of the snapshot, for a path that starts in the job's working folder. */
export function inSnapshot({ subfolder = '' }: CodeRequest, path: string): string {
  return posix.join(subfolder, path);
}

/** The path of the script's own file, on the side that it came from. */
export function scriptFile({ source, fileName }: JobRequest): string | null {
  if (!source || !fileName) return null;
  return source.file ?? (source.side === 'cluster' ? posix : nativePath).join(source.folder, fileName);
}

/** From the top of the project; null for a file that lies elsewhere. */
function inProject(
  cluster: ClusterContext,
  { code }: JobRequest,
  side: string | undefined,
  file: string | null,
): string | null {
  if (!file || !code || code.side !== side) return null;
  const inside =
    side === 'cluster'
      ? posix.relative(remotePath(cluster, code.folder), remotePath(cluster, file))
      : nativePath.relative(computerPath(code.folder), computerPath(file)).replaceAll(nativePath.sep, '/');
  return staysInside(inside) ? inside : null;
}

export function scriptInProject(cluster: ClusterContext, request: JobRequest): string | null {
  return inProject(cluster, request, request.source?.side, scriptFile(request));
}

/** A form keeps its project folder when another script is opened. */
export function outsideWarnings(cluster: ClusterContext, request: JobRequest): string[] {
  const { code } = request;
  return code && scriptFile(request) && !scriptInProject(cluster, request)
    ? [
        `The script lies outside the project folder ${code.folder}, but the job runs in a copy of that folder.`,
      ]
    : [];
}

export function sheetInProject(cluster: ClusterContext, request: JobRequest): string | null {
  return inProject(cluster, request, 'computer', request.sweep?.source?.path ?? null);
}

/** A script that enters the project by its full path reads whatever is there when it starts. */
function escapeNotes({ host }: ClusterContext, { script }: JobRequest, { project }: CodePlace): string[] {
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

/** What works otherwise than it would in the project's own folder. */
export function snapshotNotes(
  cluster: ClusterContext,
  request: JobRequest,
  place: CodePlace,
  plan: SubmitPlan,
): string[] {
  const notes = [
    Boolean(request.staging ?? plan.isUnshared) &&
      'The node does not see the job’s copy of the project. It gets only the files of it that the job names for transfer or staging, which cannot be links to folders.',
    request.after.length > 0 &&
      request.code?.links.length === 0 &&
      'This job has a folder of its own, so it does not see what the jobs before it wrote. Let them write to a link (--link).',
  ];
  return [...escapeNotes(cluster, request, place), ...notes.filter((note) => note !== false)];
}
