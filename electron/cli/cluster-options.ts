// A cluster's settings as options, for `cluster add` and `cluster edit`.
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import {
  type ClusterSettings,
  type ClusterSettingsInput,
  DEFAULT_KEEP_DAYS,
  SSH_TRANSPORTS,
  type SshTransport,
} from '../../shared/model/cluster-settings.ts';
import { problem } from '../../shared/model/failure.ts';
import {
  assignmentsOption,
  countOption,
  type GuardOptions,
  guardsFrom,
  portOption,
  withGuardOptions,
} from './option-values.ts';

export interface ClusterOptions extends GuardOptions {
  host?: string;
  local?: boolean;
  user?: string;
  port?: number;
  identity?: string;
  sshConfig?: string;
  transport?: SshTransport;
  reconnect?: boolean;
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

export const KEEP_DAYS_HELP = 'how long ended jobs keep their folders; 0 is for ever';

/** The engine runs in another folder than this command. */
function absolute(path: string | undefined): string | undefined {
  return !path || path.startsWith('~') ? path : resolve(path);
}

/** What is not given stays as it was, and an empty text removes it. */
function changed<Values extends object>(before: Partial<Values> | undefined, given: Values): Values {
  const entries = [
    ...Object.entries(before ?? {}),
    ...Object.entries(given).filter(([, value]) => value !== undefined),
  ];
  return Object.fromEntries([...new Map(entries)].filter(([, value]) => value !== '')) as Values;
}

function connectionFrom(
  { host, local, user, port, identity, sshConfig, transport, reconnect }: ClusterOptions,
  before: ClusterSettings['connection'] | undefined,
): ClusterSettingsInput['connection'] {
  if (local || (before?.kind === 'local' && host === undefined)) return { kind: 'local' };
  const ssh = before?.kind === 'ssh' ? before : undefined;
  const place = host ?? ssh?.host;
  if (!place)
    throw problem('invalid', 'A cluster needs a place.', 'Add --host HOST, or --local for this computer.');
  const [, userInHost, bareHost = place] = /^(.+)@([^@]+)$/.exec(place) ?? [];
  return changed<ClusterSettingsInput['connection']>(ssh, {
    kind: 'ssh',
    host: bareHost,
    user: user ?? userInHost,
    port,
    identityFile: absolute(identity),
    sshConfigFile: absolute(sshConfig),
    transport,
    reconnect,
  });
}

export function settingsFrom(options: ClusterOptions, before?: ClusterSettings): ClusterSettingsInput {
  return changed<ClusterSettingsInput>(before, {
    connection: connectionFrom(options, before?.connection),
    setup: options.setup,
    prologue: options.prologue,
    epilogue: options.epilogue,
    traits: changed(before?.traits, options.trait ?? {}),
    pollSeconds: options.manual ? null : options.poll,
    maxActiveJobs: options.maxJobs,
    lagSeconds: options.lag,
    jobsFolder: options.jobsFolder,
    keepTemporaryFiles: options.keepTemporaryFiles,
    sampleUsage: options.sampling,
    keepDays: options.keepDays,
    guards: changed(before?.guards, guardsFrom(options)),
  });
}

/** So that a number can be removed as a text can. */
function takingEmptyNumbers(command: Command): Command {
  for (const option of command.options) {
    const read = option.parseArg?.bind(option);
    if (read && option.long !== '--trait') option.argParser((text, earlier) => text && read(text, earlier));
  }
  return command;
}

export function withClusterOptions(command: Command): Command {
  withGuardOptions(
    command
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
      .option('--reconnect', 'sign in again by itself where that needs nobody (the default)')
      .option('--no-reconnect', 'sign in only when you run a command or ask in the app')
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
      .option('--sampling', 'let jobs record their CPU, memory and GPUs (the default)')
      .option('--no-sampling', 'do not let them')
      .option('--keep-temporary-files', 'leave submit replies and the like in ended jobs’ folders')
      .option('--no-keep-temporary-files', 'remove them (the default)'),
  );
  return takingEmptyNumbers(command);
}
