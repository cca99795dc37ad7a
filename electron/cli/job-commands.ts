import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, type Command, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { WRITTEN_LATER } from '../../shared/api/logs.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem, toFailure } from '../../shared/model/failure.ts';
import { isFinal, type Job, JOB_STATES, type JobDetails, type JobState } from '../../shared/model/job.ts';
import { MEASUREMENT_NAMES, MEASUREMENTS } from '../../shared/model/measurements.ts';
import { plural } from '../../shared/format/words.ts';
import { printTroubles } from './cluster-commands.ts';
import { withEngine } from './engine-client.ts';
import { countOption, portOption } from './option-values.ts';
import {
  describeJob,
  jobTable,
  type JsonOption,
  print,
  printFailure,
  printNotice,
  table,
  withProgress,
} from './output.ts';
import { confirm } from './terminal-prompts.ts';
import { codeFacts } from './code-commands.ts';

const FOLLOW_MS = 1000;
const LOOK_MS = 5000;
const MANUAL_WAIT_MS = 60_000;

interface YesOption {
  yes?: boolean;
}

function listJobs({
  cluster,
  state,
  all,
  ...options
}: JsonOption & { cluster?: string; state?: JobState; all?: boolean }): Promise<void> {
  return withEngine(async (api) => {
    const clusters = await withProgress(api.refresh({ cluster }), 'Waiting for the queue to be listed…');
    const jobs = (await api.listJobs({ cluster })).filter(
      (job) => (state ?? job.state) === job.state && (all || !job.dismissed),
    );
    // The cluster `local` exists from the start. If it has never had a shell, it has no jobs to be out of date.
    printTroubles(
      clusters.filter(({ name, host }) => cluster !== undefined || name !== LOCAL_CLUSTER || host),
    );
    const brief = clusters.map(({ name, stale, error, checkedAt, warnings }) => ({
      name,
      stale,
      error: error?.message ?? null,
      nextStep: error?.nextStep ?? null,
      checkedAt,
      warnings,
    }));
    print(options, { jobs, clusters: brief }, () =>
      jobs.length > 0
        ? jobTable(jobs)
        : state
          ? `No job of the last day is in the state ${state}.`
          : 'No live jobs, and none that ended in the last day.',
    );
  });
}

/** A cluster that is merely out of reach comes back by itself, so commands that wait go on. */
function tolerateOutage(error: unknown): void {
  const failure = toFailure(error);
  if (failure.code !== 'unreachable' && failure.code !== 'timeout') throw error;
  printFailure(failure);
}

/** Waits for the job to end, and meanwhile says when its cluster needs the user. */
async function waitUntilFinal(api: Api, { id, cluster, state }: Job): Promise<Job> {
  if (isFinal(state)) return api.waitForJob({ id });
  await api.signIn({ cluster }).catch(tolerateOutage);
  let [askedAt, wasSignedOut] = [-Infinity, false];
  const look = async (): Promise<void> => {
    const clusters = await api.listClusters({ cluster });
    const isSignedOut = clusters[0]?.link === 'signed-out';
    if (isSignedOut && !wasSignedOut) printTroubles(clusters);
    wasSignedOut = isSignedOut;
    // In manual mode nobody else would ask.
    if (
      clusters[0]?.settings.pollSeconds !== null ||
      clusters[0].link !== 'connected' ||
      performance.now() - askedAt < MANUAL_WAIT_MS
    )
      return;
    askedAt = performance.now();
    await api.refresh({ cluster });
  };
  await look();
  const looking = setInterval(() => void look().catch(() => {}), LOOK_MS);
  return api.waitForJob({ id }).finally(() => clearInterval(looking));
}

function port(id: string, remotePort: number, options: JsonOption & { local?: number }): Promise<void> {
  return withEngine(async (api) => {
    const opened = await api.openPort({ id, port: remotePort, localPort: options.local });
    print(
      options,
      opened,
      () =>
        `${opened.host}:${opened.port} is at http://127.0.0.1:${opened.localPort}/ until the job ends, or you press Ctrl-C.`,
    );
    printNotice(describeJob(await waitUntilFinal(api, await api.showJob({ id }))));
  });
}

function wait(id: string, options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const before = await api.showJob({ id });
    if (before.state === 'blocked' || before.state === 'held' || before.needsDecision)
      printNotice(`${describeJob(before)}\nIt will not go on without you.`);
    const job = await waitUntilFinal(api, before);
    print(options, job, () => describeJob(job));
    if (job.state !== 'succeeded') process.exitCode = 1;
  });
}

function logs(
  id: string,
  {
    task,
    attempt,
    file,
    follow,
    stderr,
  }: { task?: number; attempt?: number; file?: string; follow?: boolean; stderr?: boolean },
): Promise<void> {
  return withEngine(async (api) => {
    const { cluster, origin, startedAt } = await api.showJob({ id });
    const nextStep =
      origin === 'outside' && startedAt
        ? 'If you know where its log is, name it with --file.'
        : `\`jobdeck show ${id}\` tells how it ended.`;
    await api.signIn({ cluster });
    if (file !== undefined) await api.setLog({ id, path: file });
    let isCutOff = false;
    for (let offset = 0; ;) {
      const chunk = await api
        .readLog({ id, task, attempt, offset, stream: stderr ? 'stderr' : 'stdout' })
        .catch((error: unknown) => {
          if (!follow) throw error;
          if (!isCutOff) tolerateOutage(error);
          return null;
        });
      isCutOff = chunk === null;
      if (chunk?.notice && chunk.ended) throw problem('not-found', chunk.notice, nextStep);
      if (chunk?.notice && !follow) return printNotice(chunk.notice);
      if (chunk && !chunk.notice) {
        if (!process.stdout.write(Buffer.from(chunk.base64, 'base64'))) await once(process.stdout, 'drain');
        offset = chunk.end;
        if (chunk.end < chunk.size && chunk.end > chunk.start) continue;
        if (chunk.origin === 'later') printNotice(WRITTEN_LATER);
        if (chunk.ended || !follow) return;
      }
      await sleep(FOLLOW_MS);
    }
  });
}

function describeDetails(job: JobDetails): string {
  const duration = (seconds: number | null): string | null =>
    seconds === null ? null : formatDuration(seconds);
  const facts: [string, string | number | null][] = [
    ['Submitted', job.submittedAt],
    ['Started', job.startedAt],
    ['Ended', job.endedAt],
    ['Used', duration(job.elapsedSeconds)],
    ['In all attempts', duration(job.totalSeconds)],
    ['Limit', duration(job.limitSeconds)],
    ['Exit code', job.exitCode],
    ...MEASUREMENT_NAMES.map((name): [string, string | null] => [
      MEASUREMENTS[name].label,
      job[name] === null ? null : MEASUREMENTS[name].format(job[name]),
    ]),
    ['Hosts', job.hosts],
    ...codeFacts(job),
    ['Attempts', job.attempts],
    ...job.earlierAttempts.map(({ number, outcome, elapsedSeconds }): [string, string] => [
      `Attempt ${number}`,
      [outcome, duration(elapsedSeconds)].filter(Boolean).join(', after '),
    ]),
    [
      'Tasks',
      job.taskCounts &&
        Object.entries(job.taskCounts)
          .map(([state, count]) => `${count} ${state}`)
          .join(', '),
    ],
    ['Working folder', job.workdir],
    ['Job folder', job.folder],
    ['Results', job.results === null ? null : JSON.stringify(job.results)],
    ...[...job.alerts.map(({ message }) => message), ...job.warnings].map((warning): [string, string] => [
      'Warning',
      warning,
    ]),
  ];
  return `${describeJob(job)}\n${table(facts.flatMap(([label, value]) => (value === null ? [] : [[label, String(value)]])))}`;
}

function show(id: string, options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const job = await api.showJob({ id });
    print(options, job, () => describeDetails(job));
  });
}

/** Only a person at a terminal is asked; a script has said what it wants. */
async function confirmMany(verb: string, ids: string[], { yes }: YesOption): Promise<void> {
  if (
    ids.length < 2 ||
    yes ||
    !process.stdin.isTTY ||
    (await confirm(`${verb} ${plural(ids.length, 'job')}?`))
  )
    return;
  throw problem('invalid', 'Nothing was changed.', 'Answer y, or add --yes.');
}

async function cancel(ids: string[], options: JsonOption & YesOption): Promise<void> {
  await confirmMany('Cancel', ids, options);
  return withEngine(async (api) => {
    const jobs = await api.cancelJobs({ ids });
    const troubled = (await api.listClusters({})).filter(({ name }) =>
      jobs.some((job) => job.cancelRequested && job.cluster === name),
    );
    printTroubles(troubled);
    const progress = (job: Job): string =>
      troubled.some(({ name, error }) => name === job.cluster && error)
        ? 'will be cancelled when the cluster can be reached'
        : 'is being cancelled';
    print(options, { jobs }, () =>
      jobs
        .map((job) => (job.cancelRequested ? `${job.id} ${job.name} ${progress(job)}` : describeJob(job)))
        .join('\n'),
    );
  });
}

async function remove(ids: string[], options: JsonOption & YesOption): Promise<void> {
  await confirmMany('Cancel and delete', ids, options);
  return withEngine(async (api) => {
    await api.deleteJobs({ ids });
    print(options, { deleted: ids }, () => `Deleted ${ids.join(', ')}.`);
  });
}

function decide(id: string, choice: 'send-again' | 'give-up', options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const job = await api.decideUnconfirmed({ id, sendAgain: choice === 'send-again' });
    print(options, job, () => describeJob(job));
  });
}

export function addJobCommands(program: Command): void {
  const command = (form: string, description: string): Command =>
    program.command(form).description(description).option('--json', 'print JSON');
  command('jobs', 'list live jobs and those that ended in the last day, after a fresh poll')
    .option('--cluster <name>', 'only this cluster')
    .addOption(new Option('--state <state>', 'only jobs in this state').choices(JOB_STATES))
    .option('--all', 'include dismissed jobs')
    .action(listJobs);
  command('wait <id>', 'wait until a job has ended; exits 0 only if it succeeded').action(wait);
  command('show <id>', 'show a job with its request and results').action(show);
  program
    .command('logs <id>')
    .description('print a job’s log')
    .option('--task <index>', 'the task of an array', countOption)
    .option('--attempt <number>', 'an earlier attempt, as `show` numbers them', countOption)
    .option('--file <path>', 'for a job from a terminal: its log is this file, from now on')
    .option('--follow', 'go on printing until the job has ended')
    .option('--stderr', 'the error log, where the job keeps one apart')
    .action(logs);
  command('port <id>', 'open a port of a running job’s node on this computer’s loopback')
    .argument('<port>', 'the port on the node', portOption)
    .option('--local <port>', 'the port here (default: the same, if free)', portOption)
    .action(port);
  command('decide <id>', 'settle an unconfirmed job that Jobdeck can neither find nor revoke')
    .addArgument(new Argument('<choice>').choices(['send-again', 'give-up']))
    .action(decide);
  command('cancel <id...>', 'cancel jobs, at any stage').option('--yes', 'do not ask').action(cancel);
  command('delete <id...>', 'cancel jobs, and remove them and their Jobdeck folders')
    .option('--yes', 'do not ask')
    .action(remove);
}
