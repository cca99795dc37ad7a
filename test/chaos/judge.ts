// Compares what Jobdeck shows with what Slurm and the jobs recorded. It shares no code with the engine.

const STATES = {
  COMPLETED: 'succeeded',
  FAILED: 'failed',
  NODE_FAIL: 'failed',
  CANCELLED: 'cancelled',
  TIMEOUT: 'timed_out',
  OUT_OF_MEMORY: 'out_of_memory',
};

export const RECORD_FORMAT = 'JobID,JobName,State,ExitCode';

export function readRecords(sacctOutput) {
  return Array.from(sacctOutput.matchAll(/^(\d+)\|(\w+)\|(\w+).*\|(\d+):(\d+)$/gm), (fields) => ({
    id: fields[1],
    key: fields[2],
    state: fields[3],
    code: Number(fields[4]),
    signal: Number(fields[5]),
  }));
}

/** Each script appends `KEY SLURM_JOB_ID` as its first act. */
export function readRuns(text) {
  return Array.from(text.matchAll(/^(\w+) (\d+)$/gm), ([, key, id]) => ({ key, id }));
}

function misreport(planned, job, run, records, earlierStates) {
  const alive = records.find(({ state }) => !STATES[state]);
  if (alive) return `Slurm still has ${alive.id} as ${alive.state}`;
  if (run && run.id !== job.schedulerId) return `it ran as ${run.id}, not ${job.schedulerId}`;
  const record = records.find(({ id }) => id === job.schedulerId);
  if (!record && job.schedulerId !== null) return `Slurm has no record of ${job.schedulerId}`;
  // Only a cancel excuses a job from reaching Slurm.
  const state = record ? STATES[record.state] : 'cancelled';
  if (job.state !== state) return `it should be ${state}`;
  const earlier = earlierStates.find((shown) => shown !== state);
  if (earlier) return `it was first shown as ${earlier}`;
  if (record?.state !== 'COMPLETED' && record?.state !== 'FAILED') return null;
  if ((job.exitCode ?? 0) % 128 !== record.code % 128 || (job.signal ?? 0) !== record.signal)
    return `Slurm has ${record.code}:${record.signal}, not ${job.exitCode}:${job.signal}`;
  return job.exitCode === planned.exitCode && job.signal === planned.signal
    ? null
    : `its script ended with ${planned.exitCode}:${planned.signal}, not ${job.exitCode}:${job.signal}`;
}

function verdictOn(planned, jobs, runs, records, earlierStates) {
  const [job] = jobs;
  const completed = records.filter(({ state }) => state === 'COMPLETED');
  if (jobs.length > 1 || runs.length > 1 || completed.some(({ id }) => id !== runs[0]?.id))
    return ['ranTwice', `${jobs.length} jobs, ${runs.length} runs, ${completed.length} completed in Slurm`];
  if (!job) return ['lost', 'Jobdeck does not list it'];
  if (job.needsDecision) return ['undecided', job.reason];
  if (runs.length === 0 && planned.cancelAfterMs === null)
    return ['lost', `never ran; shown as ${job.state}`];
  const fault = misreport(planned, job, runs[0], records, earlierStates);
  if (fault) return ['wrongState', `shown as ${job.state} (${job.reason}), but ${fault}`];
  return [runs.length === 1 ? 'ranOnce' : 'cancelledUnrun', null];
}

/** Jobs are named after their key. `finalStates` holds, by key, every final state that Jobdeck ever showed. */
export function judge({ planned, jobs, runs, records, finalStates }) {
  const jobsOf = Map.groupBy(jobs, ({ name }) => name);
  const runsOf = Map.groupBy(runs, ({ key }) => key);
  // Slurm requeues a job whose launch failed, even under --no-requeue. Its last attempt counts.
  const lastAttempts = new Map(records.map((record) => [record.id, record])).values();
  const recordsOf = Map.groupBy(lastAttempts, ({ key }) => key);
  const counts = { ranOnce: 0, cancelledUnrun: 0, lost: 0, ranTwice: 0, wrongState: 0, undecided: 0 };
  const findings = [];
  for (const job of planned) {
    const of = (groups) => [...(groups.get(job.key) ?? [])];
    const [verdict, detail] = verdictOn(job, of(jobsOf), of(runsOf), of(recordsOf), of(finalStates));
    counts[verdict]++;
    if (detail) findings.push(`${verdict} ${job.key}: ${detail}`);
  }
  const faults = counts.lost + counts.ranTwice + counts.wrongState;
  return { passed: faults === 0 && counts.undecided <= planned.length / 100, counts, findings };
}
