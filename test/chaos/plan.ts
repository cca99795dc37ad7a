// What a seed stands for: every job's script and cancel, and every fault with its moment and length.
import { createHash } from 'node:crypto';

export const FAULTS = [
  'kill the engine',
  'cut the link',
  'drop the link silently',
  'stop slurmctld',
  'freeze slurmctld',
  'stop slurmdbd',
  'freeze slurmdbd',
];

const JOBS_PER_ROUND = 25;
/** Accounting keeps seven bits of a code, so 128 reads as 0 there; 139 looks like SIGSEGV to a shell. */
const EXIT_CODES = [1, 2, 42, 127, 128, 139, 200, 255];
const SIGNALS = [6, 9, 11, 15];

function randomSource(seed) {
  let draws = 0;
  const bytes = () => createHash('sha256').update(`${seed}/${draws++}`).digest();
  const below = (limit) => bytes().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)], key: () => bytes().toString('hex', 0, 8) };
}

function planJob({ below, pick, key }) {
  const job = { key: key(), exitCode: null, signal: null, cancelAfterMs: null };
  const pause = `sleep ${below(4)}`;
  const dice = below(100);
  if (dice < 45) return { ...job, exitCode: 0, ending: pause };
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
    ? { ...job, cancelAfterMs, ending: 'sleep 3000' }
    : { ...job, cancelAfterMs, exitCode: 0, ending: pause };
}

/** Rounds of jobs. Each is struck by a fault while its jobs are going in, and one in three by a second on top. */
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
    if (random.below(3) === 0 && second !== kind)
      faults.push({ kind: second, afterMs: random.below(4000), lastsMs: random.below(2000) });
    const share = jobs.filter((_job, position) => position % roundCount === round);
    return { jobs: share, faults, strikeAfterJobs: 1 + random.below(Math.ceil(share.length / 2)) };
  });
}
