// Finds the folders and files that a job relies on, and that the other cluster lacks.
import { posix } from 'node:path';
import pTimeout from 'p-timeout';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { someOf } from '../../shared/format/words.ts';
import { type JobRequest, randomKey } from '../../shared/model/request.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { projectFolder, settleProjectFolder } from '../submission/project-folder.ts';
import type { Move } from './move.ts';
import { namedPaths } from './named-paths.ts';
import functions from './paths.sh?raw';
import type { Cluster, SiteFacts } from './site.ts';

/** The first cluster may be the one that hangs. */
const FIRST_CLUSTER_MS = 2000;

type IsThere = (path: string) => boolean;

const inFolder = (folder: string, path: string): string =>
  /^[~/]/.test(path) ? path : posix.join(folder, path);

async function lookFor(cluster: ClusterContext, paths: string[]): Promise<IsThere> {
  const { stdout } = await cluster.link.run({
    purpose: 'Look for a job’s files',
    script:
      withoutComments(functions) +
      commandLine(['jd_absent', ...paths.map((path) => remotePath(cluster, path))]),
    timeoutSeconds: 10,
  });
  const absent = new Set(Array.from(stdout.matchAll(/^absent (\d+)$/gm), ([, at]) => paths[Number(at)]));
  return (path) => !absent.has(path);
}

/** Those of the paths that the job would have found on the first cluster. Null if that cannot be asked. */
async function foundAtFirst(from: Cluster, given: JobRequest, paths: string[]): Promise<string[] | null> {
  if (paths.length === 0) return [];
  if (!from.record.host) return null;
  const folder = projectFolder(from, given).path;
  const looked = lookFor(
    from,
    paths.map((path) => inFolder(folder, path)),
  ).catch(() => undefined);
  const isThere = await pTimeout(looked, { milliseconds: FIRST_CLUSTER_MS, message: false });
  return isThere ? paths.filter((path) => isThere(inFolder(folder, path))) : null;
}

/** The project's folder where the job has a copy of its own, and otherwise the one that it runs in. */
function folderOf(cluster: ClusterContext, request: JobRequest): { path: string; isOurs: boolean } {
  const { path, create } = projectFolder(cluster, request);
  if (request.code) return { path, isOurs: create && !request.workdir };
  const { workdir } = prepareFirst(cluster, ownPart(cluster, randomKey(), { ...request, sweep: undefined }));
  return { path: workdir, isOurs: create && !request.workdir && workdir === path };
}

/** `given` is the request as it stands for `from`. */
export async function withPathsChecked(
  from: Cluster,
  given: JobRequest,
  site: SiteFacts,
  move: Move,
): Promise<Move> {
  const { cluster: to, label } = site;
  const origin = from.record.name === LOCAL_CLUSTER ? 'this computer' : from.record.name;
  const { request } = move;
  const { code } = request;
  const withoutFolder = { ...request, workdir: undefined, createWorkdir: false };
  await settleProjectFolder(to, code ? withoutFolder : request, 'look');
  const [wanted, spare] = [folderOf(to, request), projectFolder(to, withoutFolder).path];
  const [links, named] = [code?.links ?? [], namedPaths(request)];
  const isThere = await lookFor(to, [
    wanted.path,
    ...(code?.side === 'cluster' ? [code.folder] : []),
    ...[...links, ...named].map((path) => inFolder(wanted.path, path)),
    ...links.map((link) => inFolder(spare, link)),
  ]);
  const hasFolder = !code && isThere(wanted.path);
  const isMade =
    wanted.isOurs || (request.createWorkdir && (from === to || wanted.path.startsWith(`${to.host.home}/`)));
  const lacksFolder = !isThere(wanted.path) && !isMade;
  const missing = `The working folder ${wanted.path} does not exist on ${label}.`;
  if (from === to)
    return { ...move, hasFolder, leftBehind: [...move.leftBehind, ...(lacksFolder ? [missing] : [])] };
  if (code?.side === 'cluster' && !isThere(code.folder)) {
    const obstacle = `The project folder ${given.code?.folder} is not on ${label}. Copy it there, or choose one on this computer.`;
    return { ...move, obstacles: [...move.obstacles, obstacle] };
  }

  // A copy of the project can be made anywhere.
  const isRehomed = lacksFolder && Boolean(code);
  const folder = isRehomed ? spare : wanted.path;
  const absent = [...links, ...named].filter((path) => !isThere(inFolder(folder, path)));
  const found = await foundAtFirst(from, given, absent);
  const lostLinks = (found ?? absent).filter((path) => links.includes(path));
  const lostNamed = (found ?? absent).filter((path) => !links.includes(path));

  const leftBehind = [
    lacksFolder && !code && `${missing} Copy it there, or choose another.`,
    code?.side === 'cluster' &&
      `The snapshot would be of ${code.folder} on ${label}, which may differ from the folder on ${origin}.`,
    lostLinks.length > 0 &&
      `Linked data does not go along: ${someOf(lostLinks)}. Copy it to ${folder} on ${label}, or the job finds an empty folder.`,
    found !== null &&
      lostNamed.length > 0 &&
      `The job names ${someOf(lostNamed)}, which ${label} lacks. Copy it from ${origin}, or send it along as an upload or a snapshot.`,
  ];
  const notes = [
    isRehomed && missing,
    code?.side === 'computer' && `Its snapshot of the project goes along, into a folder below ${folder}.`,
    !code && !lacksFolder && `It runs in ${folder}, and no files go there but its script and uploads.`,
    found === null &&
      lostNamed.length > 0 &&
      `${label} has no ${someOf(lostNamed)}, and Jobdeck could not look on ${origin}.`,
  ];
  return {
    ...move,
    request: isRehomed ? withoutFolder : request,
    hasFolder,
    leftBehind: [...move.leftBehind, ...leftBehind.filter((text) => text !== false)],
    notes: [...move.notes, ...notes.filter((text) => text !== false)],
  };
}
