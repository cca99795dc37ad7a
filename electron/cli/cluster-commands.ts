import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import {
  type Cluster,
  type ClusterSettingsInput,
  DEFAULT_KEEP_DAYS,
  SSH_TRANSPORTS,
  type SshTransport,
} from '../../shared/model/cluster.ts';
import { describeFootprint } from '../../shared/api/clusters.ts';
import { plural } from '../../shared/format/words.ts';
import { CHECK_STEPS, type ConnectionCheck, connectionCheck } from '../../shared/api/connection-check.ts';
import { JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import { schedulers } from '../schedulers/registry.ts';
import { withEngine } from './engine-client.ts';
import {
  assignmentsOption,
  countOption,
  type GuardOptions,
  guardsFrom,
  portOption,
  withGuardOptions,
} from './option-values.ts';
import { type JsonOption, print, printFailure, printNotice, table } from './output.ts';

interface AddOptions extends JsonOption, GuardOptions {
  host?: string;
  local?: boolean;
  user?: string;
  port?: number;
  identity?: string;
  sshConfig?: string;
  transport?: SshTransport;
  reconnect: boolean;
  scheduler?: string;
  poll?: number;
  manual?: boolean;
  setup?: string;
  prologue?: string;
  epilogue?: string;
  trait?: Record<string, string>;
  maxJobs?: number;
  lag?: number;
  jobsFolder?: string;
  keepTemporaryFiles?: boolean;
  sampling?: boolean;
  keepDays?: number;
  acceptNewHostKey?: boolean;
}

/** The engine runs in another folder than this command. */
function absolute(path: string | undefined): string | undefined {
  return path === undefined || path.startsWith('~') ? path : resolve(path);
}

function connectionFrom({
  host,
  local,
  user,
  port,
  identity,
  sshConfig,
  transport,
  reconnect,
}: AddOptions): ClusterSettingsInput['connection'] {
  if (local) return { kind: 'local' };
  if (host === undefined)
    throw problem('invalid', 'A cluster needs a place.', 'Add --host HOST, or --local for this computer.');
  const [, userInHost, bareHost = host] = /^(.+)@([^@]+)$/.exec(host) ?? [];
  return {
    kind: 'ssh',
    host: bareHost,
    user: user ?? userInHost,
    port,
    identityFile: absolute(identity),
    sshConfigFile: absolute(sshConfig),
    transport,
    reconnect,
  };
}

export function printTroubles(clusters: Cluster[]): void {
  for (const { name, error, checkedAt, warnings } of clusters) {
    if (error)
      printFailure(error, `${name} is stale (${checkedAt ? `last checked ${checkedAt}` : 'never checked'})`);
    for (const warning of warnings) printNotice(`${name}: ${warning}`);
  }
}

const OUTCOME_WORDS = { passed: 'ok', failed: 'FAILED', 'not-reached': '-' };

function describeSteps({ steps }: ConnectionCheck): string {
  return table(
    steps.map(({ step, outcome, detail }) => [CHECK_STEPS[step], OUTCOME_WORDS[outcome], detail ?? '']),
  );
}

function check(name: string, options: JsonOption & Pick<AddOptions, 'acceptNewHostKey'>): Promise<void> {
  return withEngine(async (api) => {
    const result = await api.checkCluster({ cluster: name });
    print(options, result, () => describeSteps(result));
    if (result.failure) throw new JobdeckError(result.failure);
  }, options);
}

function add(name: string, options: AddOptions): Promise<void> {
  const settings: ClusterSettingsInput = {
    connection: connectionFrom(options),
    setup: options.setup,
    prologue: options.prologue,
    epilogue: options.epilogue,
    traits: options.trait,
    pollSeconds: options.manual ? null : options.poll,
    maxActiveJobs: options.maxJobs,
    lagSeconds: options.lag,
    jobsFolder: options.jobsFolder,
    keepTemporaryFiles: options.keepTemporaryFiles,
    sampleUsage: options.sampling,
    keepDays: options.keepDays,
    guards: guardsFrom(options),
  };
  return withEngine(async (api) => {
    const cluster = await api
      .addCluster({ name, settings, scheduler: options.scheduler })
      .catch((error: unknown) => {
        const walked = connectionCheck(!options.local, toFailure(error));
        if (walked.steps.length > 0) printNotice(describeSteps(walked));
        throw error;
      });
    printTroubles([cluster]);
    print(
      options,
      cluster,
      () =>
        `Added ${cluster.name}: ${cluster.scheduler.label}${cluster.scheduler.hasQueue ? ` ${cluster.host?.schedulerVersion}` : ''}, as ${cluster.host?.user}.`,
    );
  }, options);
}

const KEEP_DAYS_HELP = 'how long ended jobs keep their folders; 0 is for ever';

function storage(
  cluster: string,
  options: JsonOption & { clear?: boolean; keepDays?: number },
): Promise<void> {
  return withEngine(async (api) => {
    const { settings } = (await api.listClusters({ cluster }))[0]!;
    const keepDays = options.keepDays ?? settings.keepDays;
    if (keepDays !== settings.keepDays)
      await api.updateCluster({ cluster, settings: { ...settings, keepDays } });
    if (options.clear) await api.clearJobFolders({ cluster });
    const footprint = await api.clusterFootprint({ cluster });
    const rule = keepDays ? `for ${plural(keepDays, 'day')}` : 'for ever';
    print(
      options,
      { ...footprint, keepDays: keepDays ?? null },
      () => `${describeFootprint(footprint)}\nEnded jobs keep their folders ${rule}.`,
    );
  });
}

function remove(cluster: string, { clear }: { clear?: boolean }): Promise<void> {
  return withEngine(async (api) => {
    const { leftIn } = await api.removeCluster({ cluster, clear });
    if (leftIn.length > 0)
      printNotice(
        `What Jobdeck kept there stays in ${leftIn.join(' and ')}. You can remove it once the jobs have ended.`,
      );
  });
}

function list(options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const clusters = await api.listClusters({});
    const rows = clusters.map(({ name, settings: { connection }, scheduler, link }) => [
      name,
      connection.kind === 'ssh' ? connection.host : 'this computer',
      scheduler.kind,
      link,
    ]);
    print(options, { clusters }, () => table([['NAME', 'HOST', 'SCHEDULER', 'LINK'], ...rows]));
  });
}

export function addClusterCommands(program: Command): void {
  const cluster = program.command('cluster').description('add, check, list, clear and remove clusters');
  withGuardOptions(
    cluster
      .command('add <name>')
      .description('sign in, find the scheduler, and save the cluster')
      .option('--host <host>', 'login node, or an alias from your SSH configuration')
      .addOption(
        new Option('--local', 'use this computer’s own shell instead of SSH').conflicts([
          'host',
          'user',
          'port',
          'identity',
          'sshConfig',
        ]),
      )
      .option('--user <user>', 'login name')
      .option('--port <port>', 'SSH port', portOption)
      .option('--identity <file>', 'private key')
      .option('--ssh-config <file>', 'SSH configuration to use instead of ~/.ssh/config')
      .option(
        '--accept-new-host-key',
        'trust a host that is not in known_hosts; a changed key is still refused',
      )
      .addOption(new Option('--transport <client>', 'SSH client (default: auto)').choices(SSH_TRANSPORTS))
      .option('--no-reconnect', 'sign in only when you run a command or ask in the app')
      .option(
        '--scheduler <kind>',
        `one of ${schedulers.map(({ info }) => info.kind).join(', ')}; direct is plain processes (default: detect)`,
      )
      .option('--poll <seconds>', 'time between queue queries (default: 60; at least 5)', countOption)
      .addOption(new Option('--manual', 'query the queue only when asked').conflicts('poll'))
      .option('--setup <line>', 'shell line to run once after login, such as "module load slurm"')
      .option('--prologue <lines>', 'shell lines that each job runs before its script')
      .option('--epilogue <lines>', 'shell lines that each job runs after its script')
      .option(
        '--trait <NAME=VALUE>',
        'a fact about the site that cannot be detected (repeatable)',
        assignmentsOption,
      )
      .option(
        '--max-jobs <count>',
        'most jobs of ours in the queue; without a scheduler, the slots',
        countOption,
      )
      .option(
        '--lag <seconds>',
        'how late accounting and the shared file system may be (default: 60)',
        countOption,
      )
      .option('--jobs-folder <folder>', 'where job folders go (default: ~/.jobdeck)')
      .option('--keep-days <days>', `${KEEP_DAYS_HELP} (default: ${DEFAULT_KEEP_DAYS})`, countOption)
      .option('--no-sampling', 'do not let jobs record their CPU, memory and GPUs')
      .option('--keep-temporary-files', 'leave submit replies and the like in ended jobs’ folders'),
  )
    .option('--json', 'print JSON')
    .action(add);
  cluster
    .command('check <name>')
    .description('walk from reaching the host to writing in its folder, and name the step that fails')
    .option('--accept-new-host-key', 'trust a host that is not in known_hosts')
    .option('--json', 'print JSON')
    .action(check);
  cluster.command('list').description('list the clusters').option('--json', 'print JSON').action(list);
  cluster
    .command('storage <name>')
    .description('show how much Jobdeck holds there')
    .option('--clear', 'first remove the folders of all ended jobs, with the copies of their logs')
    .option('--keep-days <days>', KEEP_DAYS_HELP, countOption)
    .option('--json', 'print JSON')
    .action(storage);
  cluster
    .command('remove <name>')
    .description('forget a cluster and its jobs; without --clear, nothing on the cluster is touched')
    .option('--clear', 'first remove the folders of all ended jobs there')
    .action(remove);
}
