import { type Command, Option } from 'commander';
import { formatDuration } from '../../shared/format/duration.ts';
import { type Cluster, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { searchJobs } from '../../shared/model/job-search.ts';
import { type Job, JOB_STATES, type JobState } from '../../shared/model/job.ts';
import { printTroubles } from './cluster-commands.ts';
import { withEngine } from './engine-client.ts';
import { jobTable, type JsonOption, print, printNotice, withProgress } from './output.ts';

interface ListOptions extends JsonOption {
  cluster?: string;
  state?: JobState;
  name?: string;
  queue?: string;
  tag?: string;
  search?: string;
  all?: boolean;
  cached?: boolean;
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

function listJobs(options: ListOptions): Promise<void> {
  const { cluster, cached } = options;
  return withEngine(async (api) => {
    const clusters = await (cached
      ? api.listClusters({ cluster })
      : withProgress(api.refresh({ cluster }), 'Waiting for the queue to be listed…'));
    const jobs = searchJobs(await api.listJobs({ cluster }), options.search ?? '').filter((job) =>
      matches(job, options),
    );
    // The cluster `local` exists from the start. If it has never had a shell, it has no jobs to be out of date.
    const used = clusters.filter(({ name, host }) => cluster !== undefined || name !== LOCAL_CLUSTER || host);
    printTroubles(used);
    if (cached && !options.json) for (const one of used) if (!one.error) printNotice(describeAge(one));
    print(options, { jobs, clusters: clusters.map(briefOf) }, () =>
      jobs.length > 0 ? jobTable(jobs) : describeNone(options),
    );
  });
}

export function addListCommand(program: Command): void {
  program
    .command('jobs')
    .description('list live jobs and those that ended in the last day, after a fresh poll')
    .option('--cluster <name>', 'only this cluster')
    .addOption(new Option('--state <state>', 'only jobs in this state').choices(JOB_STATES))
    .option('--name <name>', 'only jobs of this name')
    .option('--queue <queue>', 'only jobs in this queue')
    .option('--tag <tag>', 'only jobs with this tag')
    .option('--search <words>', 'only jobs that hold all these words, as in the app')
    .option('--all', 'include dismissed jobs')
    .option('--cached', 'print what is known now, with its age, without waiting for a poll')
    .option('--json', 'print JSON')
    .action(listJobs);
}
