// Runs of other tools, such as Snakemake, recognised among a cluster's jobs.
import { formatDuration } from '../format/duration.ts';
import { formatMegabytes } from '../format/size.ts';
import { plural } from '../format/words.ts';
import { isFailure, isFinal, type Job, JOB_STATES, type JobState } from './job.ts';
import type { SizeAdvice, Suggestion } from './right-size.ts';

export const TOOL_LABELS = {
  snakemake: 'Snakemake',
  nextflow: 'Nextflow',
  submitit: 'submitit',
  hydra: 'Hydra',
  dask: 'Dask',
} as const;

export type Tool = keyof typeof TOOL_LABELS;
export type StateCounts = Partial<Record<JobState, number>>;

/** A rule or a process. An array counts as its tasks, and a job that the tool has retried as its last try. */
export interface PipelineStep {
  name: string;
  counts: StateCounts;
  /** The tool runs it by itself, so it has no jobs, and its counts come from the tool's log. */
  isLocal: boolean;
  /** How many the tool's log says that there will be. */
  planned: number | null;
  retries: number;
  /** Of the jobs that have ended, without the tries that were retried. */
  meanSeconds: number | null;
  longestSeconds: number | null;
  cpuEfficiency: number | null;
  peakMemoryMb: number | null;
  /** What its latest job asked for. */
  asked: Pick<Job, 'cpus' | 'memoryMb' | 'limitSeconds'> | null;
  jobIds: string[];
  /** The wildcards or tag of each of those jobs, where known. */
  samples: (string | null)[];
}

/** Times are ISO 8601 instants. Scripts read this as JSON, so fields may be added but never changed. */
export interface Pipeline {
  /** Such as `p3`. */
  id: string;
  cluster: string;
  tool: Tool;
  name: string;
  folder: string | null;
  state: JobState;
  reason: string | null;
  /** Only their names, folder and times suggest that these jobs are one run. */
  isGuess: boolean;
  /** False once the user has undone the grouping. */
  isGrouped: boolean;
  cancelRequested: boolean;
  /** The job in which the tool itself runs. */
  head: { id: string; isGuess: boolean } | null;
  /** The tool's own log. */
  log: string | null;
  /** As the tool counts, which includes what it runs without the scheduler; or else in jobs. */
  progress: { done: number; total: number };
  /** The sum of its steps' counts. */
  counts: StateCounts;
  /** Jobs that its log names, and that Jobdeck has no record of. */
  unseenJobs: number;
  submittedAt: string | null;
  endedAt: string | null;
  cpuHours: number | null;
  steps: PipelineStep[];
}

export interface FailedSample {
  /** Null for a local rule, which has the tool's own number as `localId` instead. */
  jobId: string | null;
  localId: string | null;
  step: string;
  /** Its wildcards or tag. For an array, those of its failed tasks. */
  sample: string | null;
  state: JobState;
  reason: string | null;
}

export type StepAdvice = Omit<SizeAdvice, 'runs'> & { step: string };

export interface PipelineDetails extends Pipeline {
  /** The earliest first, at most `MAX_LISTED_FAILURES`. */
  failures: FailedSample[];
  advice: StepAdvice[];
  /** The live jobs that a cancel would stop: those known to be the run's, and those only guessed to be. */
  live: { known: string[]; guessed: string[] };
}

export const MAX_LISTED_FAILURES = 200;

export function countIn(counts: StateCounts, test: (state: JobState) => boolean = () => true): number {
  return JOB_STATES.filter(test).reduce((sum, state) => sum + (counts[state] ?? 0), 0);
}

export function titleOf({ tool, name }: Pick<Pipeline, 'tool' | 'name'>): string {
  return `${TOOL_LABELS[tool]} ${name}`;
}

/** Such as `1 failed · 3 of 8 done`, or for a narrow column `1 failed · 3/8`. */
export function describeProgress(
  { counts, progress }: Pick<Pipeline, 'counts' | 'progress'>,
  isShort = false,
): string {
  const failed = countIn(counts, isFailure);
  const amounts = [progress.done, progress.total].map((amount) => amount.toLocaleString('en'));
  const done = isShort ? amounts.join('/') : `${amounts.join(' of ')} done`;
  return failed > 0 ? `${failed.toLocaleString('en')} failed · ${done}` : done;
}

/** What is left to do after a cancel, where Jobdeck cannot stop the tool itself. */
export function adviceAfterCancel({ tool, head }: Pick<Pipeline, 'tool' | 'head'>): string | null {
  if (head && !head.isGuess) return null;
  return `If ${TOOL_LABELS[tool]} is still running, as in a terminal on the login node, stop it there with Ctrl+C. Until then it may submit more jobs.`;
}

/** Such as `2 GB of memory in place of 16 GB`. Leaves out what is close to what was asked for. */
export function describeAdvice(
  step: PipelineStep,
  { memoryMb, walltimeSeconds, cpus }: StepAdvice,
): string[] {
  // The small jobs end first, so they do not show that the others can do with less.
  const hasEnded = countIn(step.counts, isFinal) === sizeOf(step);
  const change = (
    suggestion: Suggestion | null,
    asked: number | null | undefined,
    format: (amount: number) => string,
    what: string,
  ): string[] => {
    if (!suggestion) return [];
    const { amount } = suggestion;
    const isWorthIt = asked ? amount > asked || (hasEnded && amount <= asked / 2) : hasEnded;
    return isWorthIt ? [`${format(amount)}${what}${asked ? ` in place of ${format(asked)}` : ''}`] : [];
  };
  return [
    ...change(memoryMb, step.asked?.memoryMb, formatMegabytes, ' of memory'),
    ...change(walltimeSeconds, step.asked?.limitSeconds, formatDuration, ' of walltime'),
    ...change(cpus, step.asked?.cpus, (count) => plural(count, 'CPU'), ''),
  ];
}

/** How many jobs it has or will have. */
export function sizeOf({ counts, planned }: PipelineStep): number {
  return Math.max(planned ?? 0, countIn(counts));
}

/** A job that stands for the run: its head if that is known, or else its first. */
export function leadingJobOf({ head, steps }: Pipeline): string {
  return head && !head.isGuess ? head.id : steps[0]!.jobIds[0]!;
}
