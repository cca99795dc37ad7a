// What a cluster offers. A null figure is one that the scheduler does not tell, or no limit.
import type { JobState } from './job.ts';

export interface QueueChoice {
  name: string;
  isDefault: boolean;
  /** It both takes this user's jobs and starts them. */
  isOpen: boolean;
  /** A word or two for why not, such as `down`. */
  closedAs?: string;
  maxSeconds: number | null;
  /** Per node, as is the memory. */
  maxCpus: number | null;
  maxMemoryMb: number | null;
  maxNodes: number | null;
}

export function openUnless(closedAs: string | null): Pick<QueueChoice, 'isOpen' | 'closedAs'> {
  return closedAs ? { isOpen: false, closedAs } : { isOpen: true };
}

export function queueState({ isOpen, closedAs = 'closed' }: QueueChoice): string {
  return isOpen ? 'open' : closedAs;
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
  /** For the queues that may use less of it than that. */
  inQueue?: Record<string, Pick<NodeCapacity, 'isUp' | 'cpus' | 'freeCpus'>>;
}

/** The nodes as a job in this queue finds them. */
export function nodesOf(nodes: NodeCapacity[], queue: string): NodeCapacity[] {
  return nodes.flatMap((node) => (node.queues.includes(queue) ? { ...node, ...node.inQueue?.[queue] } : []));
}

export interface Capacity {
  nodes: NodeCapacity[];
  /** The user's fair share and limits, in words. */
  standing: { label: string; value: string }[];
}

export interface CapacityFigures extends Capacity {
  queues: QueueChoice[];
  /** Of the oldest figure, in ISO 8601. */
  askedAt: string;
}

/** A queue may have no nodes of its own, and a node may name a queue that is not listed for the user. */
export function queuesWithNodes({ nodes, queues }: Pick<CapacityFigures, 'nodes' | 'queues'>): {
  name: string;
  choice?: QueueChoice;
  nodes: NodeCapacity[];
}[] {
  const names = new Set([...queues.map(({ name }) => name), ...nodes.flatMap((node) => node.queues)]);
  return Array.from(names, (name) => ({
    name,
    choice: queues.find((queue) => queue.name === name),
    nodes: nodesOf(nodes, name),
  }));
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
