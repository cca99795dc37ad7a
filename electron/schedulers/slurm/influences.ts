// Which fields each of a script's options has a say in, whether or not its value can be read.
import type { ResourceField } from '../../../shared/model/request.ts';
import { lookUp } from '../rows.ts';
import type { Influence } from '../set-by.ts';
import { gpuOptionsIn, READERS, sendsMail, TASKS_PER } from './resources.ts';

/** Options without a reader. */
const INDIRECT: Record<string, ResourceField[]> = {
  ...Object.fromEntries(TASKS_PER.map((name) => [name, ['tasks']])),
  nodelist: ['nodes'],
  nodefile: ['nodes'],
  'cpus-per-gpu': ['cpus'],
  'mem-per-gpu': ['memoryMb'],
  clusters: ['queue'],
  begin: ['startAt'],
  image: ['shifterImage'],
};

/** What sbatch takes from lines written for PBS and LSF, besides names, logs and queues. */
const FOREIGN: [RegExp, ResourceField[]][] = [
  [/^#PBS.*[\s,l]walltime=|^#BSUB.*\s-W/, ['walltimeSeconds']],
  [/^#PBS.*[\s,l](nodes|select)=/, ['nodes', 'tasks', 'cpus']],
  [/^#PBS.*[\s,l](ncpus|mpiprocs|procs?)=|^#BSUB.*\s-n/, ['tasks', 'cpus']],
  [/^#PBS.*[\s,:l]p?mem=|^#BSUB.*\s-M/, ['memoryMb']],
  [/^#PBS.*[\s,:l](n?gpus|naccelerators)=/, ['gpus']],
];

function fieldsOf(name: string, options: Map<string, string>): ResourceField[] {
  if (gpuOptionsIn(options).includes(name)) return ['gpus'];
  if (name === 'mail-type' || name === 'mail-user') return sendsMail(options) ? ['mail'] : [];
  // It names no GPUs.
  if (name === 'gres') return [];
  const [field] = lookUp(READERS, name) ?? [];
  return field ? [field] : (lookUp(INDIRECT, name) ?? []);
}

export function influencesOf(options: Map<string, string>): Influence[] {
  // So many GPUs at so many for each task make a number of tasks.
  const makesTasks = (name: string): boolean => name === 'gpus-per-task' && options.has('gpus');
  return Array.from(options, ([name, value]) => [
    value ? `--${name}=${value}` : `--${name}`,
    [...fieldsOf(name, options), ...(makesTasks(name) ? (['tasks'] as const) : [])],
  ]);
}

export function foreignInfluences(lines: string[]): Influence[] {
  return lines.map((line) => [
    line,
    FOREIGN.flatMap(([pattern, fields]) => (pattern.test(line) ? fields : [])),
  ]);
}
