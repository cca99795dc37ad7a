// What a cluster offers. A null figure is one that the scheduler does not tell, or no limit.
import type { JobState } from './job.ts';

export interface QueueChoice {
  name: string;
  isDefault: boolean;
  isOpen: boolean;
  maxSeconds: number | null;
  /** Per node, as is the memory. */
  maxCpus: number | null;
  maxMemoryMb: number | null;
  maxNodes: number | null;
}

/** What rarely changes. */
export interface ClusterChoices {
  queues: QueueChoice[];
  /** Empty where they cannot be listed. */
  accounts: string[];
  qos: string[];
  reservations: string[];
  parallelEnvironments: string[];
}

export const NO_CHOICES: ClusterChoices = {
  queues: [],
  accounts: [],
  qos: [],
  reservations: [],
  parallelEnvironments: [],
};

/** Without a name, the default one. */
export function queueNamed({ queues }: ClusterChoices, wanted?: string | null): QueueChoice | undefined {
  return queues.find(({ name, isDefault }) => (wanted ? name === wanted : isDefault));
}

export interface NodeCapacity {
  name: string;
  /** Takes new jobs. */
  isUp: boolean;
  /** In the scheduler's words. */
  state: string;
  queues: string[];
  cpus: number;
  freeCpus: number;
  memoryMb: number | null;
  gpus: { type: string | null; total: number; free: number }[];
}

export interface Capacity {
  nodes: NodeCapacity[];
  /** The user's fair share and limits, in words. */
  standing: { label: string; value: string }[];
}

export interface OtherJob {
  schedulerId: string;
  user: string;
  name: string;
  queue: string | null;
  state: JobState | null;
  cpus: number | null;
  elapsedSeconds: number | null;
  limitSeconds: number | null;
}
