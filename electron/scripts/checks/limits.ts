// What is asked for, against what the cluster offers.
import { type ClusterChoices, type QueueChoice, queueNamed } from '../../../shared/model/capacity.ts';
import { resourceText } from '../../../shared/model/carry-over.ts';
import type { SchedulerInfo } from '../../../shared/model/cluster.ts';
import type { ResourceField, Resources } from '../../../shared/model/request.ts';
import type { Problem } from '../../../shared/model/script-check.ts';
import type { SetBy } from '../../../shared/model/script-reading.ts';

type Finding = Pick<Problem, 'severity' | 'message'> & { field: ResourceField };

const MAX_NAMES_SHOWN = 8;

/** `ownWords` are the options that have no field, where memory may stand in a unit that only the site knows. */
function settlesMemory(resources: Resources, ownWords: string[]): boolean {
  const { memoryMb, memoryPerCpuMb, gpus, nodes = 1, tasks = 1, cpus = 1 } = resources;
  // Sites give memory in proportion to CPUs or GPUs, or by whole nodes, and their guides then leave it out.
  return (
    Boolean(memoryMb ?? memoryPerCpuMb ?? gpus) ||
    nodes * tasks * cpus > 1 ||
    ownWords.some((text) => /mem[\w-]*\s*=|^--mem|^-M\s*\d|excl|tasks-per-|gpu/im.test(text))
  );
}

export function missingResources(
  resources: Resources,
  ownWords: string[],
  { fields, hasQueue }: SchedulerInfo,
): Finding[] {
  if (!hasQueue) return [];
  const findings: Finding[] = [];
  if (fields.walltimeSeconds && !resources.walltimeSeconds)
    findings.push({
      field: 'walltimeSeconds',
      severity: 'warning',
      message: 'No walltime is given. The cluster’s default may stop the job early, or make it wait longer.',
    });
  if (fields.memoryMb && !settlesMemory(resources, ownWords))
    findings.push({
      field: 'memoryMb',
      severity: 'info',
      message: 'No memory is given, so the job gets the cluster’s default for one CPU.',
    });
  return findings;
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
  setBy: SetBy,
  choices: ClusterChoices,
  info: SchedulerInfo,
): Finding[] {
  // The default queue's limits say nothing of a job that may go to any of several.
  const queue = setBy.queue ? undefined : queueNamed(choices, resources.queue);
  return [...unlistedNames(resources, choices, info), ...(queue ? overLimits(resources, queue) : [])];
}
