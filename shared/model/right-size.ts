// What to ask for next time, from what earlier runs of the same job used.
import type { Job, JobState } from './job.ts';

export const RUNS_CONSIDERED = 20;

const MARGIN = 1.25;
/** A run that hit its limit needed more, by an unknown amount. */
const AFTER_LIMIT = 2;
/** In a shorter run, starting up weighs too much, and samples are too few. */
const TELLING_SECONDS = 60;
/** So that one busy core does not call for two. */
const CORE_SLACK = 0.3;

export type EarlierRun = Pick<
  Job,
  | 'id'
  | 'state'
  | 'endedAt'
  | 'elapsedSeconds'
  | 'totalSeconds'
  | 'limitSeconds'
  | 'peakMemoryMb'
  | 'memoryMb'
  | 'taskCounts'
  | 'cpus'
  | 'cpuEfficiency'
  | 'gpus'
  | 'gpusUsed'
>;

export interface Suggestion {
  amount: number;
  /** The run that decides it, and what that run is known to have needed. */
  runId: string;
  needed: number;
  /** That run was cut off, so it needed at least so much. */
  isLowerBound: boolean;
}

export interface SizeAdvice {
  /** The latest first. */
  runs: EarlierRun[];
  walltimeSeconds: Suggestion | null;
  memoryMb: Suggestion | null;
  /** These only ever suggest fewer than the latest run had. */
  cpus: Suggestion | null;
  gpus: Suggestion | null;
}

/** Up to a figure that a person would type. */
function roundUp(amount: number, steps: number[]): number {
  const step = steps.findLast((candidate) => candidate * 4 <= amount) ?? steps[0]!;
  return Math.max(1, Math.ceil(amount / step)) * step;
}

const roundSeconds = (seconds: number): number => roundUp(seconds, [60, 300, 900, 1800, 3600]);
const roundMegabytes = (megabytes: number): number => roundUp(megabytes, [100, 512, 1024, 4096]);

export const longerThan = (seconds: number): number => roundSeconds(seconds * AFTER_LIMIT);
/** Where memory is only sampled, a job may get far past its limit before it is killed. */
export const largerThan = (megabytes: number, peak: number): number =>
  roundMegabytes(Math.max(megabytes * AFTER_LIMIT, peak * MARGIN));

interface Measure {
  used: 'elapsedSeconds' | 'peakMemoryMb';
  limit: 'limitSeconds' | 'memoryMb';
  overLimit: JobState;
  round: (amount: number) => number;
}

/** One failed task makes an array “failed”, whatever its others tell. */
const hadEnding = (run: EarlierRun, state: JobState): boolean =>
  run.state === state || Boolean(run.taskCounts?.[state]);

function suggest(runs: EarlierRun[], { used, limit, overLimit, round }: Measure): Suggestion | null {
  const known = runs.flatMap((run) => {
    // Usage is sampled, and may miss the peak that ended the run.
    const needed = hadEnding(run, overLimit) ? (run[limit] ?? run[used]) : run[used];
    const inAll = used === 'elapsedSeconds' ? run.totalSeconds : null;
    return needed === null ? [] : { run, needed: Math.max(needed, inAll ?? 0) };
  });
  // Runs that stopped for another reason only ever raise the figure; alone they say nothing.
  if (!known.some(({ run }) => hadEnding(run, 'succeeded') || hadEnding(run, overLimit))) return null;
  const [highest] = known
    .map(({ run, needed }) => {
      const wanted = needed * (hadEnding(run, overLimit) ? AFTER_LIMIT : MARGIN);
      // It may have got far past its limit before it was stopped.
      const isPast = (run[used] ?? 0) * MARGIN > wanted;
      return {
        amount: round(isPast ? run[used]! * MARGIN : wanted),
        runId: run.id,
        needed: isPast ? run[used]! : needed,
        isLowerBound: hadEnding(run, overLimit) || !hadEnding(run, 'succeeded'),
      };
    })
    .toSorted((a, b) => b.amount - a.amount || b.needed - a.needed);
  return highest!;
}

/** A success that needed more than an earlier run was allowed tells what that run would have needed. */
function withoutOutgrown(runs: EarlierRun[], { used, limit, overLimit }: Measure): EarlierRun[] {
  return runs.filter(
    (run, position) =>
      !hadEnding(run, overLimit) ||
      !runs
        .slice(0, position)
        .some((later) => later.state === 'succeeded' && (later[used] ?? 0) >= (run[limit] ?? Infinity)),
  );
}

const TIME: Measure = {
  used: 'elapsedSeconds',
  limit: 'limitSeconds',
  overLimit: 'timed_out',
  round: roundSeconds,
};
const MEMORY: Measure = {
  used: 'peakMemoryMb',
  limit: 'memoryMb',
  overLimit: 'out_of_memory',
  round: roundMegabytes,
};

function coresUsedBy({ cpus, cpuEfficiency }: EarlierRun): number | null {
  return cpus === null || cpuEfficiency === null ? null : cpus * cpuEfficiency;
}

/** Nothing shows that a job could use more, but it shows when it leaves half of them idle. */
function fewer(
  runs: EarlierRun[],
  held: 'cpus' | 'gpus',
  usedBy: (run: EarlierRun) => number | null,
  enoughFor: (used: number) => number,
): Suggestion | null {
  const [most] = runs
    .filter(
      (run) =>
        (hadEnding(run, 'succeeded') || hadEnding(run, 'timed_out')) &&
        run.elapsedSeconds! >= TELLING_SECONDS,
    )
    .flatMap((run) => (usedBy(run) === null ? [] : { runId: run.id, needed: usedBy(run)! }))
    .toSorted((a, b) => b.needed - a.needed);
  const amount = most && enoughFor(most.needed);
  const latest = runs[0]?.[held];
  return most && latest && amount! <= latest / 2 ? { ...most, amount: amount!, isLowerBound: false } : null;
}

/** `jobs` have ended, the latest first. */
export function adviseSize(jobs: EarlierRun[]): SizeAdvice {
  const runs = jobs
    .filter(({ elapsedSeconds, state }) => elapsedSeconds !== null && state !== 'unknown')
    .map(
      ({
        id,
        state,
        endedAt,
        elapsedSeconds,
        totalSeconds,
        limitSeconds,
        peakMemoryMb,
        memoryMb,
        taskCounts,
        cpus,
        cpuEfficiency,
        gpus,
        gpusUsed,
      }) => ({
        id,
        state,
        endedAt,
        elapsedSeconds,
        // A last attempt shorter than the earlier ones together may have gone on from their checkpoints.
        totalSeconds: totalSeconds && totalSeconds > 2 * elapsedSeconds! ? totalSeconds : null,
        limitSeconds,
        peakMemoryMb,
        memoryMb,
        taskCounts,
        cpus,
        cpuEfficiency,
        gpus,
        gpusUsed,
      }),
    );
  return {
    runs,
    walltimeSeconds: suggest(withoutOutgrown(runs, TIME), TIME),
    memoryMb: suggest(withoutOutgrown(runs, MEMORY), MEMORY),
    cpus: fewer(runs, 'cpus', coresUsedBy, (cores) => Math.max(1, Math.ceil(cores * MARGIN - CORE_SLACK))),
    gpus: fewer(
      runs,
      'gpus',
      ({ gpusUsed }) => gpusUsed,
      (count) => count,
    ),
  };
}
