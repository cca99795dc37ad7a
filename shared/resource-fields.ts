import type { ResourceField } from './request.ts';

export type ResourceKind = 'text' | 'lines' | 'count' | 'duration' | 'size' | 'instant';

interface ResourceFacts {
  kind: ResourceKind;
  /** Completes "cannot ask for". */
  noun: string;
  flag: string;
  help: string;
}

/** How each part of a request is named and typed, in no scheduler's words. */
// prettier-ignore
export const RESOURCE_FIELDS: Record<ResourceField, ResourceFacts> = {
  queue: { kind: 'text', noun: 'a queue', flag: 'queue', help: 'queue or partition' },
  account: { kind: 'text', noun: 'an account', flag: 'account', help: 'account or project to charge' },
  walltimeSeconds: { kind: 'duration', noun: 'a walltime', flag: 'time', help: 'walltime, such as 90m, 2h30 or 1-12:00:00' },
  nodes: { kind: 'count', noun: 'a number of nodes', flag: 'nodes', help: 'nodes' },
  tasks: { kind: 'count', noun: 'a number of tasks', flag: 'tasks', help: 'tasks (MPI ranks) in all' },
  cpus: { kind: 'count', noun: 'CPUs', flag: 'cpus', help: 'CPUs per task; without a scheduler, slots' },
  memoryMb: { kind: 'size', noun: 'memory', flag: 'memory', help: 'memory per node, such as 4G' },
  memoryPerCpuMb: { kind: 'size', noun: 'memory per CPU', flag: 'memory-per-cpu', help: 'memory per CPU, such as 500M' },
  gpus: { kind: 'count', noun: 'GPUs', flag: 'gpus', help: 'GPUs per node' },
  constraint: { kind: 'text', noun: 'a node constraint', flag: 'constraint', help: 'which nodes will do, in the scheduler’s syntax' },
  qos: { kind: 'text', noun: 'a QOS', flag: 'qos', help: 'quality of service' },
  reservation: { kind: 'text', noun: 'a reservation', flag: 'reservation', help: 'reservation to run in' },
  parallelEnvironment: { kind: 'text', noun: 'a parallel environment', flag: 'parallel-environment', help: 'parallel environment' },
  nice: { kind: 'count', noun: 'a lower priority', flag: 'nice', help: 'how far to lower its priority' },
  startAt: { kind: 'instant', noun: 'a start time', flag: 'start-at', help: 'not before this time on your clock, such as 2030-01-31 18:00' },
  mail: { kind: 'text', noun: 'mail', flag: 'mail', help: 'address to tell when it ends or fails' },
  apptainerImage: { kind: 'text', noun: 'an Apptainer image', flag: 'apptainer', help: 'run the script in this Apptainer image' },
  shifterImage: { kind: 'text', noun: 'a Shifter image', flag: 'shifter', help: 'run the script in this Shifter image' },
  options: { kind: 'lines', noun: 'scheduler options', flag: 'scheduler-options', help: 'more of the scheduler’s own options, as in a directive' },
};

export const RESOURCE_NAMES = Object.keys(RESOURCE_FIELDS) as ResourceField[];

/** Reads `2030-01-31 18:00` on this computer's clock, or an ISO 8601 instant. */
export function parseInstant(text: string): string | null {
  const [, day, time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d\S*))?$/.exec(text.trim()) ?? [];
  const instant = new Date(`${day}T${time}`);
  // Date takes 30 February for a day in March.
  return Number.isNaN(instant.getTime()) || !new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`)
    ? null
    : instant.toISOString();
}
