// What Jobdeck holds on a cluster, and the removal of the folders of jobs that ended long ago.
import { DAY_MS } from '../../shared/format/duration.ts';
import type { Footprint } from '../../shared/api/clusters.ts';
import { DEFAULT_KEEP_DAYS } from '../../shared/model/cluster-settings.ts';
import { problem } from '../../shared/model/failure.ts';
import { commandLine, complaint, nonEmptyLines, withoutComments } from '../../shared/format/shell.ts';
import { plural } from '../../shared/format/words.ts';
import { type ClusterContext, jobFolders, rootFolder, rootFolders } from '../jobs/cluster-context.ts';
import { settledAt } from '../jobs/repository.ts';
import { isLive, publicId, summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { FINISHER_FUNCTIONS, removal } from './finisher.ts';
import source from './footprint.sh?raw';

const FUNCTIONS = withoutComments(source);
const FOLDERS_PER_COMMAND = 200;

async function ask(cluster: ClusterContext, purpose: string, script: string): Promise<string[]> {
  const output = await cluster.link.run({ purpose, script, timeoutSeconds: 120, maxBytes: 64 * 1024 * 1024 });
  if (output.status === 0) return nonEmptyLines(output.stdout);
  throw problem(
    'refused',
    `A command failed in ${rootFolder(cluster)}: ${complaint(output)}`,
    'Check that folder’s permissions.',
  );
}

function folderNames(cluster: ClusterContext, roots = rootFolders(cluster)): Promise<string[]> {
  const listings = roots.map((root) => commandLine(['jd_list_jobs', jobFolders(cluster, root)]));
  return ask(cluster, 'List the job folders', FUNCTIONS + listings.join(' &&\n'));
}

/** A folder that no job of ours names is left alone, and so is one whose records a live child may yet read. */
async function foldersOf(
  cluster: ClusterContext,
  isWanted: (job: JobRecord) => boolean,
): Promise<JobRecord[]> {
  const names = await folderNames(cluster);
  const live = cluster.repository.where(cluster.record.name, isLive);
  const parents = new Set(
    live.flatMap(({ own }) => (own ? [...own.request.after, ...(own.request.afterEnded ?? [])] : [])),
  );
  return names.flatMap((key) => {
    const job = cluster.repository.withKey(key);
    return job?.cluster === cluster.record.name && !parents.has(publicId(job)) && isWanted(job) ? [job] : [];
  });
}

async function remove(cluster: ClusterContext, commands: string[]): Promise<void> {
  for (let first = 0; first < commands.length; first += FOLDERS_PER_COMMAND) {
    const some = commands.slice(first, first + FOLDERS_PER_COMMAND);
    await ask(cluster, 'Remove job folders', FINISHER_FUNCTIONS + some.join(' &&\n'));
  }
}

export async function measureFootprint(cluster: ClusterContext): Promise<Footprint> {
  const footprint: Footprint = {
    folder: rootFolder(cluster),
    formerFolders: [],
    jobFolders: 0,
    files: 0,
    bytes: 0,
  };
  for (const root of rootFolders(cluster)) {
    const [kilobytes = 0, files = 0] = (
      await ask(cluster, 'Measure Jobdeck’s folder', FUNCTIONS + commandLine(['jd_measure_folder', root]))
    ).map(Number);
    if (files > 0 && root !== footprint.folder) footprint.formerFolders.push(root);
    footprint.files += files;
    footprint.bytes += kilobytes * 1024;
  }
  return { ...footprint, jobFolders: (await folderNames(cluster)).length };
}

/** A job whose outcome is unknown may still be running, so it keeps its folder. */
export async function clearJobFolders(cluster: ClusterContext): Promise<void> {
  const jobs = await foldersOf(
    cluster,
    (job) => settledAt(job) !== null && summarize(job).state !== 'unknown',
  );
  await remove(
    cluster,
    jobs.map(({ own, submissions }) => removal(own!.folder, submissions)),
  );
}

/** For a cluster that is about to be forgotten. Returns the folders that stay; `clear` removes those that no job is in. */
export async function leaveFolders(cluster: ClusterContext, clear: boolean): Promise<string[]> {
  if (!clear) return cluster.record.host ? rootFolders(cluster) : [];
  const left: string[] = [];
  for (const root of rootFolders(cluster)) {
    if ((await folderNames(cluster, [root])).length > 0) left.push(root);
    else await remove(cluster, [removal(root, [])]);
  }
  return left;
}

/** Where the user has not chosen a number of days, it only asks. */
export async function expireJobFolders(cluster: ClusterContext): Promise<void> {
  const { name, settings, accountedUntil } = cluster.record;
  // The cluster's clock must agree, so that a wrong date on this computer removes nothing.
  const now = Math.min(Date.now(), accountedUntil ?? Infinity);
  const before = now - (settings.keepDays ?? DEFAULT_KEEP_DAYS) * DAY_MS;
  const mayHaveOld =
    settings.keepDays !== 0 && (cluster.repository.firstOf(name)?.createdAt ?? Infinity) < before;
  const old = mayHaveOld ? await foldersOf(cluster, (job) => (settledAt(job) ?? Infinity) < before) : [];
  const mustAsk = settings.keepDays === undefined && old.length > 0;
  cluster.warn(
    'old folders',
    mustAsk
      ? `Jobdeck still holds the folders of ${plural(old.length, 'job')} that ended over ${DEFAULT_KEEP_DAYS} days ago. Choose how long to keep them in this cluster’s settings, or with \`jobdeck cluster storage ${name} --keep-days DAYS\`.`
      : null,
  );
  // No delayed request can still be on its way, so the claims go too.
  if (!mustAsk)
    await remove(
      cluster,
      old.map(({ own }) => removal(own!.folder, [])),
    );
}
