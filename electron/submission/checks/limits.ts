// What is asked for, against what the cluster offers.
import { type ClusterChoices, type QueueChoice, queueNamed } from '../../../shared/capacity.ts';
import { resourceText } from '../../../shared/carry-over.ts';
import type { SchedulerInfo } from '../../../shared/cluster.ts';
import type { ResourceField, Resources } from '../../../shared/request.ts';
import type { Problem } from '../../../shared/script-check.ts';

type Finding = Pick<Problem, 'severity' | 'message'> & { field: ResourceField };

const MAX_NAMES_SHOWN = 8;

/** `ownWords` are the options that have no field, where memory may stand in a unit that only the site knows. */
export function missingResources(
  resources: Resources,
  ownWords: string[],
  { fields, hasQueue }: SchedulerInfo,
): Finding[] {
  if (!hasQueue) return [];
  const missing = (field: ResourceField, isGiven: unknown, message: string): Finding[] =>
    fields[field] && !isGiven ? [{ field, severity: 'warning', message }] : [];
  return [
    ...missing(
      'walltimeSeconds',
      resources.walltimeSeconds,
      'No walltime is given. The cluster’s default may stop the job early, or make it wait longer.',
    ),
    ...missing(
      'memoryMb',
      resources.memoryMb ??
        resources.memoryPerCpuMb ??
        ownWords.some((text) => /mem[\w-]*\s*=|^--mem|^-M\s*\d/im.test(text)),
      'No memory is given. The cluster’s default may be too little, or a whole node’s.',
    ),
  ];
}

/** Only warnings: sites hide queues, and grant more than they list. */
function unlistedNames(resources: Resources, choices: ClusterChoices, { fields }: SchedulerInfo): Finding[] {
  const offered: [ResourceField, string[]][] = [
    ['queue', choices.queues.map(({ name }) => name)],
    ['account', choices.accounts],
    ['qos', choices.qos],
    ['reservation', choices.reservations],
    ['parallelEnvironment', choices.parallelEnvironments],
  ];
  return offered.flatMap(([field, names]) => {
    const isListed = (name: string): boolean =>
      /[@*]/.test(name) || names.some((listed) => listed.toLowerCase() === name.toLowerCase());
    const unlisted = String(resources[field] ?? '')
      .split(/[, ]+/)
      .find((name) => name !== '' && !isListed(name));
    if (!unlisted || names.length === 0) return [];
    const some = names.slice(0, MAX_NAMES_SHOWN).join(', ') + (names.length > MAX_NAMES_SHOWN ? ', …' : '');
    const message = `${fields[field] ?? field} “${unlisted}” is not one that the cluster lists for you: ${some}.`;
    return { field, severity: 'warning', message };
  });
}

function overLimits(resources: Resources, queue: QueueChoice): Finding[] {
  const { walltimeSeconds, nodes, tasks, cpus = 1, memoryMb, memoryPerCpuMb } = resources;
  // Without a number of nodes the tasks may spread out, but each still needs one node.
  const cpusPerNode = cpus * (nodes && tasks ? Math.ceil(tasks / nodes) : 1);
  const over = (
    field: ResourceField,
    noun: string,
    asked: number | undefined,
    most: number | null,
  ): Finding[] => {
    if (!asked || most === null || asked <= most) return [];
    const message = `The job asks for ${resourceText(field, asked)} ${noun}, over the limit of ${resourceText(field, most)} in ${queue.name}. Ask for less, or choose another queue.`;
    return [{ field, severity: 'error', message }];
  };
  const closed: Finding = {
    field: 'queue',
    severity: 'warning',
    message: `${queue.name} is not starting jobs at present.`,
  };
  return [
    ...over('walltimeSeconds', 'of walltime', walltimeSeconds, queue.maxSeconds),
    ...over('nodes', 'nodes', nodes, queue.maxNodes),
    ...over(cpus > 1 ? 'cpus' : 'tasks', 'CPUs per node', cpusPerNode, queue.maxCpus),
    ...over('memoryMb', 'of memory per node', memoryMb, queue.maxMemoryMb),
    ...over(
      'memoryPerCpuMb',
      'of memory per node',
      memoryPerCpuMb && memoryPerCpuMb * cpusPerNode,
      queue.maxMemoryMb,
    ),
    ...(queue.isOpen ? [] : [closed]),
  ];
}

export function againstChoices(
  resources: Resources,
  choices: ClusterChoices,
  info: SchedulerInfo,
): Finding[] {
  const queue = queueNamed(choices, resources.queue);
  return [...unlistedNames(resources, choices, info), ...(queue ? overLimits(resources, queue) : [])];
}
