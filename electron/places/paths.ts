// Finds the folders and files that a job relies on, and that the other cluster lacks.
import { posix } from 'node:path';
import pTimeout from 'p-timeout';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { someOf } from '../../shared/format/words.ts';
import { type JobRequest, randomKey } from '../../shared/model/request.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import { normalise } from '../scripts/normalise.ts';
import { scriptLines } from '../scripts/shell-lines.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { projectFolder, settleProjectFolder } from '../submission/project-folder.ts';
import type { Move } from './move.ts';
import functions from './paths.sh?raw';
import type { Cluster, Site } from './site.ts';

const MAX_NAMED_PATHS = 50;
/** The first cluster may be the one that hangs. */
const FIRST_CLUSTER_MS = 2000;
const FULL_PATH = /(?<=^|[\s="'<>])(?:~|\$HOME|\$\{HOME\})?\/[\w.+@-][\w./+@-]*/g;

/** Those that stand written out in the script, its arguments and its variables. */
export function namedPaths({ script, args, environment, resources }: JobRequest): string[] {
  const texts = [
    ...scriptLines(normalise(script).text).flatMap(({ text, isComment }) => (isComment ? [] : text)),
    ...args,
    ...environment.map(({ value }) => value),
    resources.apptainerImage ?? '',
  ];
  const paths = texts.flatMap((text) => text.match(FULL_PATH) ?? []);
  return [...new Set(paths.map((path) => path.replace(/^\$\{?HOME\}?/, '~')))].slice(0, MAX_NAMED_PATHS);
}

/** Returns the test of whether one of the paths is there. */
async function lookFor(cluster: ClusterContext, paths: string[]): Promise<(path: string) => boolean> {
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

/** Where the first cluster cannot be asked, everything counts as being there. */
async function lookAtFirst(from: Cluster, paths: string[]): Promise<(path: string) => boolean> {
  const looked = lookFor(from, paths).catch(() => undefined);
  return (await pTimeout(looked, { milliseconds: FIRST_CLUSTER_MS, message: false })) ?? (() => true);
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
  site: Site,
  move: Move,
): Promise<Move> {
  const { cluster: to, label } = site;
  const origin = clusterLabel(from.record.name);
  const { request } = move;
  const { code } = request;
  const withoutFolder = { ...request, workdir: undefined, createWorkdir: false };
  await settleProjectFolder(to, code ? withoutFolder : request, 'look');
  const [wanted, spare] = [folderOf(to, request), projectFolder(to, withoutFolder).path];
  const [links, named] = [code?.links ?? [], namedPaths(request)];
  const isThere = await lookFor(to, [
    wanted.path,
    ...(code?.side === 'cluster' ? [code.folder] : []),
    ...links.flatMap((link) => [posix.join(wanted.path, link), posix.join(spare, link)]),
    ...named,
  ]);
  const lacksFolder = !isThere(wanted.path) && !wanted.isOurs;
  const missing = `The working folder ${wanted.path} does not exist on ${label}.`;
  if (from === to)
    return lacksFolder && !request.createWorkdir
      ? { ...move, leftBehind: [...move.leftBehind, missing] }
      : move;
  if (code?.side === 'cluster' && !isThere(code.folder)) {
    const obstacle = `The project folder ${given.code?.folder} is only on ${origin}. Copy it to ${label}, or choose one on this computer.`;
    return { ...move, obstacles: [...move.obstacles, obstacle] };
  }

  // A copy of the project can be made anywhere.
  const isRehomed = lacksFolder && Boolean(code);
  const folder = isRehomed ? spare : wanted.path;
  const absentLinks = links.filter((link) => !isThere(posix.join(folder, link)));
  const absentNamed = named.filter((path) => !isThere(path));
  const first = from.record.host ? projectFolder(from, given).path : '';
  const asked = [...absentLinks.map((link) => posix.join(first, link)), ...absentNamed];
  const mayBeNew = lacksFolder && !code && request.createWorkdir;
  const wasThere = asked.length > 0 || mayBeNew ? await lookAtFirst(from, [first, ...asked]) : () => true;
  const lostLinks = absentLinks.filter((link) => wasThere(posix.join(first, link)));
  const lostNamed = absentNamed.filter(wasThere);

  const leftBehind = [
    lacksFolder && !code && (!mayBeNew || wasThere(first)) && `${missing} Copy it there, or choose another.`,
    code?.side === 'cluster' &&
      `The snapshot would be of ${code.folder} on ${label}, which may differ from the folder on ${origin}.`,
    lostLinks.length > 0 &&
      `Linked data stays on ${origin}: ${someOf(lostLinks)}. Copy it to ${folder} on ${label}, or the job finds an empty folder.`,
    lostNamed.length > 0 && `The job names ${someOf(lostNamed)}, which ${label} lacks.`,
  ];
  const where = code
    ? code.side === 'computer' && `Its snapshot of the project goes along, into a folder below ${folder}.`
    : wanted.isOurs
      ? `It runs in ${folder}. Only the script and its uploads are sent there.`
      : !lacksFolder && `It runs in ${folder} on ${label}, whose files may differ from those on ${origin}.`;
  return {
    ...move,
    request: isRehomed ? withoutFolder : request,
    leftBehind: [...move.leftBehind, ...leftBehind.filter((text) => text !== false)],
    notes: [...move.notes, ...(isRehomed ? [missing] : []), ...(where ? [where] : [])],
  };
}
