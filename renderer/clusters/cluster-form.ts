import type { Cluster } from '../../shared/model/cluster.ts';
import type { ClusterSettingsInput, SshTransport } from '../../shared/model/cluster-settings.ts';
import { problem } from '../../shared/model/failure.ts';
import {
  COUNT,
  DURATION,
  durationText,
  numberText,
  optionalText,
  optionalValue,
  SIZE,
  sizeText,
} from '../ui/typed-values.ts';

export interface ClusterForm {
  isLocal: boolean;
  name: string;
  host: string;
  user: string;
  port: string;
  identityFile: string;
  sshConfigFile: string;
  transport: SshTransport;
  reconnect: boolean;
  /** Empty detects it. */
  scheduler: string;
  setup: string;
  pollSeconds: string;
  isManual: boolean;
  maxActiveJobs: string;
  lagSeconds: string;
  jobsFolder: string;
  keepDays: string;
  keepTemporaryFiles: boolean;
  sampleUsage: boolean;
  maxRunSeconds: string;
  maxOutputMb: string;
  prologue: string;
  epilogue: string;
  traits: Record<string, string>;
}

export function formOf(cluster: Cluster | null): ClusterForm {
  const settings = cluster?.settings;
  const ssh = settings?.connection.kind === 'ssh' ? settings.connection : undefined;
  return {
    isLocal: settings?.connection.kind === 'local',
    name: cluster?.name ?? '',
    host: ssh?.host ?? '',
    user: ssh?.user ?? '',
    port: numberText(ssh?.port),
    identityFile: ssh?.identityFile ?? '',
    sshConfigFile: ssh?.sshConfigFile ?? '',
    transport: ssh?.transport ?? 'auto',
    reconnect: ssh?.reconnect ?? true,
    scheduler: cluster?.scheduler.kind ?? '',
    setup: settings?.setup ?? '',
    pollSeconds: numberText(settings?.pollSeconds),
    isManual: settings?.pollSeconds === null,
    maxActiveJobs: numberText(settings?.maxActiveJobs),
    lagSeconds: numberText(settings?.lagSeconds),
    jobsFolder: settings?.jobsFolder ?? '',
    keepDays: numberText(settings?.keepDays),
    keepTemporaryFiles: settings?.keepTemporaryFiles ?? false,
    sampleUsage: settings?.sampleUsage ?? true,
    maxRunSeconds: durationText(settings?.guards.maxRunSeconds),
    maxOutputMb: sizeText(settings?.guards.maxOutputMb),
    prologue: settings?.prologue ?? '',
    epilogue: settings?.epilogue ?? '',
    traits: settings?.traits ?? {},
  };
}

const SSH_OPTIONS: Record<string, 'port' | 'user' | 'identityFile' | 'sshConfigFile'> = {
  p: 'port',
  l: 'user',
  i: 'identityFile',
  F: 'sshConfigFile',
};
/** They concern only a terminal. */
const IDLE_SSH_FLAGS = /^-[XYxtTCvq]+$/;

/** People paste what they type in a terminal: `ssh -p 2222 ada@login.example.edu`. A field that is filled in wins. */
function withCommandRead(form: ClusterForm): { form: ClusterForm; unread: string[] } {
  const words = form.host
    .trim()
    .replace(/^ssh\s+/, '')
    .split(/\s+/);
  const read = { ...form, host: '' };
  const unread: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const field = word.startsWith('-') ? SSH_OPTIONS[word[1] ?? ''] : undefined;
    if (field) {
      const value = word.slice(2) || (words.shift() ?? '');
      read[field] = optionalText(read[field]) ?? value;
    } else if (!word.startsWith('-') && read.host === '') {
      const [, user = '', host = ''] = /^(?:(.+)@)?(.*)$/.exec(word) ?? [];
      Object.assign(read, { host, user: optionalText(read.user) ?? user });
    } else if (!IDLE_SSH_FLAGS.test(word)) unread.push(word);
  }
  return { form: read, unread };
}

/** `login1.nova.example.edu` suggests `nova`. */
export function suggestedName(form: ClusterForm): string {
  const { host } = withCommandRead(form).form;
  if (form.isLocal) return 'this-machine';
  if (/^[\d.]+$|:/.test(host)) return host.replace(/^:+/, '').replaceAll(':', '-');
  return host.split('.').find((label) => !/^(login|ssh|submit|head|gateway)[-\d]*$/i.test(label)) ?? host;
}

export function settingsOf(typed: ClusterForm): ClusterSettingsInput {
  const { form, unread } = withCommandRead(typed);
  if (unread[0] && !form.isLocal)
    throw problem(
      'invalid',
      `Jobdeck cannot read “${unread[0]}” in the host.`,
      'Of ssh’s options it reads -p, -l, -i and -F. Put others in your SSH configuration, and give its alias here.',
      'host',
    );
  const count = (
    field: 'port' | 'pollSeconds' | 'maxActiveJobs' | 'lagSeconds' | 'keepDays',
  ): number | undefined => optionalValue(COUNT, form[field], field);
  return {
    connection: form.isLocal
      ? { kind: 'local' }
      : {
          kind: 'ssh',
          host: form.host,
          user: optionalText(form.user),
          port: count('port'),
          identityFile: optionalText(form.identityFile),
          sshConfigFile: optionalText(form.sshConfigFile),
          transport: form.transport,
          reconnect: form.reconnect,
        },
    setup: optionalText(form.setup),
    pollSeconds: form.isManual ? null : count('pollSeconds'),
    maxActiveJobs: count('maxActiveJobs'),
    lagSeconds: count('lagSeconds'),
    jobsFolder: optionalText(form.jobsFolder),
    keepDays: count('keepDays'),
    keepTemporaryFiles: form.keepTemporaryFiles,
    sampleUsage: form.sampleUsage,
    guards: {
      maxRunSeconds: optionalValue(DURATION, form.maxRunSeconds, 'maxRunSeconds'),
      maxOutputMb: optionalValue(SIZE, form.maxOutputMb, 'maxOutputMb'),
    },
    prologue: optionalText(form.prologue),
    epilogue: optionalText(form.epilogue),
    traits: Object.fromEntries(Object.entries(form.traits).filter(([, value]) => value.trim() !== '')),
  };
}
