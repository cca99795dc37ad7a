// Compares what Jobdeck shows with what Slurm and the jobs recorded. It shares no code with the engine.

const STATES = {
  COMPLETED: 'succeeded',
  FAILED: 'failed',
  NODE_FAIL: 'failed',
  CANCELLED: 'cancelled',
  TIMEOUT: 'timed_out',
  OUT_OF_MEMORY: 'out_of_memory',
};

export const RECORD_FORMAT = 'JobID,JobName,State,ExitCode,JobIDRaw';

/** `1`, or `[0-2,5%1]` for tasks that never left the queue. */
function suffixesOf(indexes) {
  if (!indexes) return [''];
  return Array.from(indexes.replace(/%\d+/, '').matchAll(/(\d+)(?:-(\d+))?/g)).flatMap(
    ([, from, to = from]) =>
      Array.from({ length: to - from + 1 }, (_, offset) => `_${Number(from) + offset}`),
  );
}

/** An array's task has the key `NAME_INDEX`. */
export function readRecords(sacctOutput) {
  const lines = sacctOutput.matchAll(/^(\d+)(?:_([^|]+))?\|([^|]+)\|(\w+).*\|(\d+):(\d+)(?:\|(\d+))?$/gm);
  // A range may still count a task that has a line of its own, which comes last here, and so counts.
  const rangesFirst = Array.from(lines).toSorted((a, b) => b[0].includes('[') - a[0].includes('['));
  return rangesFirst.flatMap(([, id, indexes, name, state, code, signal, rawId = id]) =>
    suffixesOf(indexes).map((suffix) => ({
      id: id + suffix,
      // Cancelling the task that has the array's own id cancels them all.
      launchIds: [rawId, id],
      name,
      key: name + suffix,
      state,
      code: Number(code),
      signal: Number(signal),
    })),
  );
}

export function readRuns(text) {
  return Array.from(text.matchAll(/^(\w+) (\w+) (\d+)$/gm), ([, key, id, restarts]) => ({
    key,
    id,
    restarts: Number(restarts),
  }));
}

/** The ids of the jobs that slurmd's log says it gave up on, which happens when the controller is too slow to answer. */
export function readUnlaunched(slurmdLog) {
  return slurmdLog.match(/(?<=Could not launch job )\d+(?= and not able to requeue it)/g) ?? [];
}

/**
 * The ids of the jobs that the controller requeued by itself, as their node was too slow to confirm a launch. The node may have
 * started the script all the same. `scontrol requeue` leaves no such line.
 */
export function readRelaunched(controllerLog) {
  return controllerLog.match(/(?<=_job_complete: requeue JobId=)\w+(?=\S* per user\/system request)/g) ?? [];
}

/** A job as the things that are judged: itself, or each task of an array. */
function tasksOf(planned, jobs) {
  if (!planned.taskCodes) return [{ planned, jobs }];
  return planned.taskCodes.map((exitCode, index) => ({
    planned: { ...planned, key: `${planned.key}_${index}`, exitCode },
    jobs: jobs.map(({ tasks, ...job }) => {
      const { state, reason, exitCode: shown } = tasks?.find((task) => task.index === index) ?? job;
      const schedulerId = job.schedulerId && `${job.schedulerId}_${index}`;
      return { ...job, state, reason, exitCode: shown, signal: null, schedulerId };
    }),
  }));
}

function misreport({ planned, job, runs, records, shownStates, lacksRecord }) {
  const run = runs.at(-1);
  const alive = records.find(({ state }) => !STATES[state]);
  if (alive) return `Slurm still has ${alive.id} as ${alive.state}`;
  if (run && run.id !== job.schedulerId) return `it ran as ${run.id}, not ${job.schedulerId}`;
  const record = records.find(({ id }) => id === job.schedulerId);
  if (!record && job.schedulerId !== null) return `Slurm has no record of ${job.schedulerId}`;
  // Only a cancel excuses a job from reaching Slurm.
  const state = record ? STATES[record.state] : 'cancelled';
  if (job.state !== state) return `it should be ${state}`;
  if (shownStates.length > 1) return `it was shown as ${shownStates.join(' and as ')}`;
  if ((planned.requeues || runs.length > 1) && job.attempts !== run.restarts + 1)
    return `it had ${run.restarts + 1} attempts, not ${job.attempts}`;
  if (record?.state !== 'COMPLETED' && record?.state !== 'FAILED') return null;
  if (lacksRecord && job.reason?.startsWith(`Exit code ${record.code} or ${record.code + 128}`)) return null;
  if ((job.exitCode ?? 0) % 128 !== record.code % 128 || (job.signal ?? 0) !== record.signal)
    return `Slurm has ${record.code}:${record.signal}, not ${job.exitCode}:${job.signal}`;
  // Without the job's own record, accounting's seven bits are all that anyone can know.
  return lacksRecord || (job.exitCode === planned.exitCode && job.signal === planned.signal)
    ? null
    : `its script ended with ${planned.exitCode}:${planned.signal}, not ${job.exitCode}:${job.signal}`;
}

/** Slurm's own restarts of a job, which asked for them or was launched again, are not a second submission. */
function hasRunTwice({ planned, runs, records, relaunched }) {
  const isRestart = (run, position) =>
    (planned.requeues || relaunched.includes(run.id)) &&
    run.id === runs[0].id &&
    run.restarts > runs[position].restarts;
  return (
    !runs.slice(1).every(isRestart) ||
    records.some(({ id, state }) => state === 'COMPLETED' && id !== runs[0]?.id)
  );
}

function verdictOn(task) {
  const { planned, jobs, runs, records } = task;
  const [job] = jobs;
  if (jobs.length > 1 || hasRunTwice(task))
    return ['ranTwice', `${jobs.length} jobs, ${runs.length} runs, ${records.length} records in Slurm`];
  if (!job) return ['lost', 'Jobdeck does not list it'];
  // Nothing can tell a job that was purged before it reached Slurm from one that Slurm has forgotten, so asking is right.
  const isTraceless = task.wasPurged && runs.length + records.length === 0;
  if (job.needsDecision) return ['undecided', isTraceless ? null : job.reason];
  const shownAs = `shown as ${job.state} (${job.reason})`;
  // None of these can end by itself, so any other ending is a stranger's.
  if (task.isDropped)
    return task.shownStates.every((state) => ['unknown', 'cancelled'].includes(state)) &&
      task.shownStates.includes(job.state)
      ? ['droppedBySlurm', null]
      : ['wrongState', `${shownAs}, but the controller lost it`];
  // Slurm cancels a job that it could not launch. Its queue then calls that a cancel, and its accounting a node failure.
  if (
    runs.length === 0 &&
    records.some(({ launchIds }) => launchIds.some((id) => task.unlaunched.includes(id)))
  )
    return ['cancelled', 'failed'].includes(job.state)
      ? ['droppedBySlurm', null]
      : ['wrongState', `${shownAs}, but Slurm could not launch it`];
  const isRefused = job.state === 'failed' && /No space left/.test(job.reason);
  if (task.metFullDisk && isRefused && runs.length + records.length === 0) return ['refused', null];
  if (runs.length === 0 && planned.cancelAfterMs === null) return ['lost', `never ran; ${shownAs}`];
  const fault = misreport({ ...task, job });
  if (fault) return ['wrongState', `${shownAs}, but ${fault}`];
  if (runs.length > 1 && !planned.requeues) return ['restartedBySlurm', null];
  return [runs.length > 0 ? 'ranOnce' : 'cancelledUnrun', null];
}

/** One computer's run must succeed. The other's may only be turned away. */
function verdictOnStep(runs, endings) {
  const shownAs = endings.map(({ state, words }) => `${state} ${words}`).join(' and ');
  const isRight = ({ state, words }) =>
    state === 'succeeded' || /Another run (is at work|has worked) there/.test(words);
  if (runs.length > 1) return ['ranTwice', `${runs.length} runs`];
  if (runs.length === 0) return ['lost', `never ran; its workflow is shown as ${shownAs}`];
  return endings.every(isRight) && endings.some(({ state }) => state === 'succeeded')
    ? ['ranOnce', null]
    : ['wrongState', `it ran, but its workflow is shown as ${shownAs}`];
}

/** A job of the other computer, or a stranger. It may still be shown as live, but never with a wrong ending. */
function misreportOfOutside({ name, schedulerId, state, taskCounts }, records, unlaunched) {
  const record = records.find((other) => other.id === schedulerId && other.name === name);
  if (taskCounts || !record || !Object.values(STATES).includes(state)) return null;
  if (record.state === 'NODE_FAIL' && state === 'cancelled' && unlaunched.includes(schedulerId)) return null;
  return STATES[record.state] === state ? null : `shown as ${state}, but Slurm has ${record.state}`;
}

/**
 * Jobs are named after their key. `finalStates` holds, by key, every final state that Jobdeck ever showed.
 * `dropped`, `onFullDisk` and `purged` list the keys of the jobs that those faults may have met.
 */
export function judge(facts) {
  const { planned, workflows, jobs, outside, touched, runs, finalStates } = facts;
  const jobsOf = Map.groupBy(jobs, ({ name }) => name);
  const runsOf = Map.groupBy(runs, ({ key }) => key);
  // Slurm requeues a job whose launch failed, even under --no-requeue. Its last attempt counts.
  const records = [
    ...new Map(facts.records.map((record) => [`${record.id} ${record.key}`, record])).values(),
  ];
  const recordsOf = Map.groupBy(records, ({ key }) => key);
  const counts = {
    ranOnce: 0,
    cancelledUnrun: 0,
    refused: 0,
    droppedBySlurm: 0,
    restartedBySlurm: 0,
    lost: 0,
    ranTwice: 0,
    wrongState: 0,
    strangersTouched: 0,
    undecided: 0,
  };
  const findings = [];
  const count = (key, [verdict, detail]) => {
    counts[verdict]++;
    if (detail) findings.push(`${verdict} ${key}: ${detail}`);
  };
  for (const job of planned) {
    const metFullDisk = facts.onFullDisk.includes(job.key);
    const ofJob = {
      metFullDisk,
      unlaunched: facts.unlaunched,
      relaunched: facts.relaunched,
      lacksRecord: metFullDisk || facts.purged.includes(job.key),
      wasPurged: facts.purged.includes(job.key),
      isDropped: facts.dropped.includes(job.key),
      shownStates: [...(finalStates.get(job.key) ?? [])],
    };
    for (const task of tasksOf(job, jobsOf.get(job.key) ?? [])) {
      const { key } = task.planned;
      count(
        key,
        verdictOn({ ...task, ...ofJob, runs: runsOf.get(key) ?? [], records: recordsOf.get(key) ?? [] }),
      );
    }
  }
  for (const { tasks, endings } of workflows)
    for (const key of tasks) count(key, verdictOnStep(runsOf.get(key) ?? [], endings));
  for (const job of outside) {
    const fault = misreportOfOutside(job, records, facts.unlaunched);
    if (fault) count(`${job.name} as an outside job`, ['wrongState', fault]);
  }
  for (const id of touched) count(id, ['strangersTouched', 'it is no longer held']);
  const faults = counts.lost + counts.ranTwice + counts.wrongState + counts.strangersTouched;
  return { passed: faults === 0 && counts.undecided <= planned.length / 100, counts, findings };
}
