import type { Cluster, ClusterSettingsInput, SshTransport } from '../../shared/model/cluster.ts';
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

/** People paste what they type in a terminal: `ssh ada@login.example.edu`. */
function splitHost(typed: string): { host: string; user: string | undefined } {
  const [, user, host = ''] = /^(?:ssh\s+)?(?:(\S+)@)?(.*)$/s.exec(typed.trim()) ?? [];
  return { host, user };
}

/** `login1.nova.example.edu` suggests `nova`. */
export function suggestedName(form: ClusterForm): string {
  const { host } = splitHost(form.host);
  if (form.isLocal) return 'this-machine';
  if (/^[\d.]+$|:/.test(host)) return host.replace(/^:+/, '').replaceAll(':', '-');
  return host.split('.').find((label) => !/^(login|ssh|submit|head|gateway)[-\d]*$/i.test(label)) ?? host;
}

export function settingsOf(form: ClusterForm): ClusterSettingsInput {
  const { host, user } = splitHost(form.host);
  const count = (
    field: 'port' | 'pollSeconds' | 'maxActiveJobs' | 'lagSeconds' | 'keepDays',
  ): number | undefined => optionalValue(COUNT, form[field], field);
  return {
    connection: form.isLocal
      ? { kind: 'local' }
      : {
          kind: 'ssh',
          host,
          user: optionalText(form.user) ?? user,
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
