import type { Query } from '../../../shared/format/shell.ts';
import type { Installation } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import { CLEAN_ENVIRONMENT, requireAnswer } from './commands.ts';
import template from './probe.sh?raw';

function traitsIn(stdout: string): Installation['traits'] {
  const printed = (name: string): string | undefined =>
    new RegExp(`^${name} *= (\\S*)$`, 'm').exec(stdout)?.[1];
  const arraySize = Number(printed('MaxArraySize'));
  // A site may allow high indexes but fewer tasks.
  const maxTasks = Number(/max_array_tasks=(\d+)/.exec(stdout)?.[1] ?? Infinity);
  const traits = {
    clusterName: printed('ClusterName'),
    profileClusters: printed('profileClusters') || undefined,
    maxArraySize: Number.isNaN(arraySize) ? undefined : String(Math.min(arraySize, maxTasks + 1)),
    defaultPartition: printed('defaultPartition'),
    defaultAccount: printed('defaultAccount'),
    recentAccount: printed('recentAccount'),
  };
  return Object.fromEntries(
    Object.entries(traits).filter((trait): trait is [string, string] => trait[1] !== undefined),
  );
}

export function probe(): Query<Installation | null> {
  return {
    purpose: 'Look for Slurm',
    script: fillShell(template, { environment: CLEAN_ENVIRONMENT, withTimeout: WITH_TIMEOUT }),
    parse: (output) => {
      const version = /^slurm\S* (\d[\d.]*)/m.exec(requireAnswer('sinfo', output))?.[1];
      return version ? { version, traits: traitsIn(output.stdout) } : null;
    },
  };
}
