// What a seed stands for: every job's script and cancel, every workflow, and every fault with its moment and length.
import { createHash } from 'node:crypto';

export const FAULTS = [
  'kill the engine',
  'cut the link',
  'drop the link silently',
  'stop slurmctld',
  'freeze slurmctld',
  'stop slurmdbd',
  'freeze slurmdbd',
  'step the clock',
  'hang a file system',
  'fill a file system',
  'purge job folders',
  'reuse ids',
];
/** These stop and start the engine themselves, so nothing strikes on top. */
const ALONE = ['purge job folders', 'reuse ids'];

const JOBS_PER_ROUND = 25;
const ARRAY_TASKS = 3;
/** Accounting keeps seven bits of a code, so 128 reads as 0 there; 139 looks like SIGSEGV to a shell. */
const EXIT_CODES = [1, 2, 42, 127, 128, 139, 200, 255];
const SIGNALS = [6, 9, 11, 15];
const REQUEUE =
  '[ -n "$SLURM_RESTART_COUNT" ] || { until scontrol requeue "$SLURM_JOB_ID"; do sleep 1; done; sleep 3000; }';

function randomSource(seed) {
  let draws = 0;
  const bytes = () => createHash('sha256').update(`${seed}/${draws++}`).digest();
  const below = (limit) => bytes().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)], key: () => bytes().toString('hex', 0, 8) };
}

function plainJob({ below, key }) {
  return {
    key: key(),
    computer: below(8) === 0 ? 1 : 0,
    folder: below(4) === 0 ? 'project' : 'home',
    // A requeue that the plan does not hold would be a second run that is not Jobdeck's doing.
    options: '--no-requeue',
    exitCode: null,
    signal: null,
    cancelAfterMs: null,
  };
}

function planJob(random) {
  const { below, pick } = random;
  const job = plainJob(random);
  const pause = `sleep ${below(4)}`;
  const dice = below(100);
  if (dice < 32) return { ...job, exitCode: 0, ending: pause };
  if (dice < 40) {
    const taskCodes = Array.from({ length: ARRAY_TASKS }, () => pick([0, 0, pick(EXIT_CODES)]));
    return {
      ...job,
      taskCodes,
      options: `${job.options} --array=0-${ARRAY_TASKS - 1}${pick(['', '%1'])}`,
      ending: `${pause}; codes=(${taskCodes.join(' ')}); exit \${codes[SLURM_ARRAY_TASK_ID]}`,
      cancelAfterMs: pick([null, null, null, below(4000)]),
    };
  }
  if (dice < 47) {
    const exitCode = pick([0, 42]);
    return { ...job, exitCode, requeues: true, options: '--requeue', ending: `${REQUEUE}; exit ${exitCode}` };
  }
  if (dice < 70) {
    const exitCode = pick(EXIT_CODES);
    return { ...job, exitCode, ending: `${pause}; exit ${exitCode}` };
  }
  if (dice < 82) {
    const signal = pick(SIGNALS);
    return { ...job, signal, ending: `${pause}; ulimit -c 0; kill -${signal} $$` };
  }
  // Cancelled behind Jobdeck's back.
  if (dice < 86) return { ...job, ending: 'until scancel "$SLURM_JOB_ID"; do sleep 1; done; sleep 3000' };
  const cancelAfterMs = below(pick([300, 2000, 15_000]));
  // Only its cancel ends the first kind; the second races with it.
  return dice < 95
    ? { ...job, cancelAfterMs, isEndless: true, ending: 'sleep 3000' }
    : { ...job, cancelAfterMs, exitCode: 0, ending: pause };
}

/** It stays in the queue until the controller loses it, so that a stranger gets its id. */
function heldJob(random, computer) {
  return { ...plainJob(random), computer, isEndless: true, isHeld: true, options: '--hold', ending: '' };
}

/**
 * Rounds of jobs, each with a workflow. A fault strikes while the jobs are going in, and in one round in three a second
 * on top.
 */
export function planChaos(seed, jobCount) {
  const random = randomSource(seed);
  const jobs = Array.from({ length: jobCount }, () => planJob(random));
  const roundCount = Math.min(jobCount, Math.max(FAULTS.length, Math.ceil(jobCount / JOBS_PER_ROUND)));
  const deck = [];
  return Array.from({ length: roundCount }, (_, round) => {
    // Drawn without replacement, so that even a short run meets every fault.
    if (deck.length === 0) deck.push(...FAULTS);
    const [kind] = deck.splice(random.below(deck.length), 1);
    const faults = [{ kind, afterMs: random.below(60), lastsMs: 3000 + random.below(6000) }];
    const second = random.pick(FAULTS.slice(0, 2));
    if (random.below(3) === 0 && second !== kind && !ALONE.includes(kind))
      faults.push({ kind: second, afterMs: random.below(4000), lastsMs: random.below(2000) });
    const share = jobs.filter((_job, position) => position % roundCount === round);
    const held = kind === 'reuse ids' ? [0, 0, 1].map((computer) => heldJob(random, computer)) : [];
    return {
      jobs: [...held, ...share],
      workflow: { key: random.key(), detach: random.below(2) === 0, computers: random.pick([[0], [0, 1]]) },
      faults,
      strikeAfterJobs: 1 + random.below(Math.ceil(share.length / 2)),
    };
  });
}
