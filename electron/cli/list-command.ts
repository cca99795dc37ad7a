import { type Command, Option } from 'commander';
import pTimeout from 'p-timeout';
import type { Api } from '../../shared/api/contract.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { type Cluster, LOCAL_CLUSTER, REFRESH_GAP_SECONDS } from '../../shared/model/cluster.ts';
import { searchJobs } from '../../shared/model/job-search.ts';
import { type Job, JOB_STATES, type JobState } from '../../shared/model/job.ts';
import { jobTable, type JsonOption, print, printNotice, printTroubles, withProgress } from './output.ts';
import { withEngine } from './engine-client.ts';

/** How long a person waits for a poll before being shown what is known. */
const PATIENCE_MS = 1000;

interface ListOptions extends JsonOption {
  cluster?: string;
  state?: JobState;
  name?: string;
  queue?: string;
  tag?: string;
  search?: string;
  all?: boolean;
  cached?: boolean;
  fresh?: boolean;
}

interface ClusterBrief extends Pick<Cluster, 'name' | 'stale' | 'checkedAt' | 'warnings'> {
  error: string | null;
  nextStep: string | null;
}

export function briefOf({ name, stale, error, checkedAt, warnings }: Cluster): ClusterBrief {
  return {
    name,
    stale,
    error: error?.message ?? null,
    nextStep: error?.nextStep ?? null,
    checkedAt,
    warnings,
  };
}

function matches(job: Job, { state, name, queue, tag, all }: ListOptions): boolean {
  return (
    (state ?? job.state) === job.state &&
    (name ?? job.name) === job.name &&
    (queue === undefined || (job.queue?.split(',').includes(queue) ?? false)) &&
    (tag === undefined || job.tags.includes(tag.replace(/^#/, ''))) &&
    (all === true || !job.dismissed)
  );
}

function describeNone({ state, name, queue, tag, search }: ListOptions): string {
  if ((name ?? queue ?? tag ?? search) !== undefined) return 'No job of the last day matches.';
  return state
    ? `No job of the last day is in the state ${state}.`
    : 'No live jobs, and none that ended in the last day.';
}

function describeAge({ name, checkedAt }: Cluster): string {
  const age = checkedAt && formatDuration(Math.max(0, Date.now() - Date.parse(checkedAt)) / 1000);
  return age ? `${name} was last checked ${age} ago.` : `${name} has never been checked.`;
}

/** The cluster `local` exists from the start. If it has never had a shell, it has no jobs to be out of date. */
function inUse(clusters: Cluster[], { cluster }: ListOptions): Cluster[] {
  return clusters.filter(({ name, host }) => cluster !== undefined || name !== LOCAL_CLUSTER || host);
}

/** Null if the listing is not to wait for it. A script always waits, and so does a person who may have to sign in. */
async function poll(api: Api, options: ListOptions): Promise<Cluster[] | null> {
  const { cluster, cached, fresh, json } = options;
  if (cached) return null;
  const refresh = (): Promise<Cluster[]> =>
    withProgress(api.refresh({ cluster }), 'Waiting for the queue to be listed…');
  if (fresh || json || !process.stdout.isTTY) return refresh();
  const clusters = inUse(await api.listClusters({ cluster }), options);
  if (clusters.some(({ link, checkedAt }) => link !== 'connected' || !checkedAt)) return refresh();
  const isTooSoon = clusters.some(
    ({ scheduler, checkedAt }) =>
      scheduler.hasQueue && Date.now() - Date.parse(checkedAt!) < REFRESH_GAP_SECONDS * 1000,
  );
  return pTimeout(api.refresh({ cluster }), {
    milliseconds: isTooSoon ? 1 : PATIENCE_MS,
    fallback: () => null,
  });
}

function listJobs(options: ListOptions): Promise<void> {
  const { cluster } = options;
  return withEngine(async (api) => {
    const polled = await poll(api, options);
    const clusters = polled ?? (await api.listClusters({ cluster }));
    const jobs = searchJobs(await api.listJobs({ cluster }), options.search ?? '').filter((job) =>
      matches(job, options),
    );
    const used = inUse(clusters, options);
    printTroubles(used);
    if (!polled && !options.json) for (const one of used) if (!one.error) printNotice(describeAge(one));
    print(options, { jobs, clusters: clusters.map(briefOf) }, () =>
      jobs.length > 0 ? jobTable(jobs) : describeNone(options),
    );
  });
}

export function addListCommand(program: Command): void {
  program
    .command('jobs')
    .description('list live jobs and those that ended in the last day')
    .option('--cluster <name>', 'only this cluster')
    .addOption(new Option('--state <state>', 'only jobs in this state').choices(JOB_STATES))
    .option('--name <name>', 'only jobs of this name')
    .option('--queue <queue>', 'only jobs in this queue')
    .option('--tag <tag>', 'only jobs with this tag')
    .option('--search <words>', 'only jobs that hold all these words, as in the app')
    .option('--all', 'include dismissed jobs')
    .option('--cached', 'print what is known now, with its age, without waiting for a poll')
    .addOption(new Option('--fresh', 'wait for a new poll at a terminal too').conflicts('cached'))
    .option('--json', 'print JSON')
    .action(listJobs);
}
