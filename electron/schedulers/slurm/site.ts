// The settings that decide what a job is given and charged.
import { parseClock } from '../../../shared/format/duration.ts';
import { commandLine, nonEmptyLines } from '../../../shared/format/shell.ts';
import { taggedRecords, taggedSettings } from './commands.ts';
import { type Gpus, gpusIn } from './gres.ts';

export type Settings = Partial<Record<string, string>>;

export interface NodeKind {
  partition: string;
  cpus: number;
  memoryMb: number;
  coresPerSocket: number;
  threadsPerCore: number;
  gpus: Gpus[];
  features: string[];
}

export interface SiteConfig {
  config: Settings;
  partitions: Settings[];
  nodeKinds: NodeKind[];
}

const KIND_COLUMNS = ['partition', 'cpus', 'memory', 'cores', 'threads', 'gres', 'features'] as const;

export const LIST_NODE_KINDS = commandLine([
  'sinfo',
  '--noheader',
  '--exact',
  '--noconvert',
  '--format=kind|%R|%c|%m|%Y|%Z|%G|%f',
]);

export function configIn(stdout: string): Settings {
  return Object.fromEntries(
    nonEmptyLines(stdout).flatMap((line) => {
      const [, name, value] = /^config\|(\w+)=(.*)/.exec(line) ?? [];
      return name ? [[name, value!.trim()]] : [];
    }),
  );
}

export function siteIn(stdout: string): SiteConfig {
  return {
    config: configIn(stdout),
    partitions: taggedSettings(stdout, 'partition'),
    nodeKinds: taggedRecords(stdout, 'kind', KIND_COLUMNS).map((kind) => ({
      partition: kind.partition,
      cpus: Number.parseInt(kind.cpus) || 1,
      memoryMb: Number.parseInt(kind.memory) || 0,
      coresPerSocket: Number.parseInt(kind.cores) || 1,
      threadsPerCore: Number.parseInt(kind.threads) || 1,
      gpus: gpusIn(kind.gres),
      features: kind.features.split(','),
    })),
  };
}

/** A setting that is a list, in capitals. */
export function flagsIn(setting = ''): string[] {
  return setting.toUpperCase().split(',');
}

export function halfLifeDaysOf({ PriorityDecayHalfLife = '' }: Settings): number | null {
  return (parseClock(PriorityDecayHalfLife) ?? 0) / 86_400 || null;
}

/** Users then see only their own associations, unless they coordinate the account. */
export function hidesUsage({ PrivateData }: Settings): boolean {
  return flagsIn(PrivateData).includes('USAGE');
}
