// Sums up a run's jobs by rule or process.
import { someOf } from '../../shared/format/words.ts';
import {
  countTasks,
  hasFailures,
  isFailure,
  isFinal,
  type Job,
  JOB_STATES,
  jobNumber,
} from '../../shared/model/job.ts';
import type { FailedSample, PipelineStep, StateCounts, StepAdvice } from '../../shared/model/pipeline.ts';
import { adviseSize } from '../../shared/model/right-size.ts';
import { meanOf } from '../../shared/model/usage.ts';
import { type Member, type Run, timeOf } from './run.ts';

/** A tool may see that a job has failed some time before the scheduler does. */
const RETRY_SLACK_MS = 60_000;

/** And it may take minutes to see what the scheduler already knows. */
const NOTICE_MS = 5 * 60_000;

export interface Tries {
  /** In the order of their submission. */
  all: Member[];
  /** Without those that a later try has replaced. */
  standing: Member[];
}

/** An array as it stands without the tasks that the tool has submitted again. */
function withoutReplacedTasks(member: Member): Member {
  const { job, facts } = member;
  let left = facts.ofTasks?.replaced ?? 0;
  if (left === 0 || !job.taskCounts) return member;
  const taskCounts = { ...job.taskCounts };
  for (const state of JOB_STATES.filter(isFailure)) {
    const replaced = Math.min(left, taskCounts[state] ?? 0);
    if (replaced > 0) taskCounts[state] = (taskCounts[state] ?? 0) - replaced;
    left -= replaced;
  }
  const isMended = isFailure(job.state) && !JOB_STATES.some((state) => isFailure(state) && taskCounts[state]);
  return { facts, job: { ...job, taskCounts, state: isMended ? 'succeeded' : job.state } };
}

export function triesOf({ members }: Run): Tries {
  const all = Array.from(members.values(), (member) => ({
    member,
    at: timeOf(member.job.submittedAt) ?? 0,
    number: Number.parseInt(member.job.schedulerId ?? '') || jobNumber(member.job.id),
  }))
    .toSorted((a, b) => a.at - b.at || a.number - b.number)
    .map(({ member }) => member);
  const latest = new Map(all.map(({ job, facts }) => [facts.task, job]));
  const isReplaced = ({ job, facts: { task, fate } }: Member): boolean => {
    const last = latest.get(task)!;
    if (task === null || last === job || !isFinal(job.state)) return false;
    if (fate === 'retried' || job.state === 'succeeded') return fate === 'retried';
    return (timeOf(last.submittedAt) ?? Infinity) >= (timeOf(job.endedAt) ?? 0) - RETRY_SLACK_MS;
  };
  return { all, standing: all.filter((member) => !isReplaced(member)).map(withoutReplacedTasks) };
}

export function countsOf(members: Member[]): StateCounts {
  const counts: StateCounts = {};
  for (const { job } of members)
    for (const state of job.taskCounts ? JOB_STATES : [job.state]) {
      const count = job.taskCounts ? job.taskCounts[state] : 1;
      if (count) counts[state] = (counts[state] ?? 0) + count;
    }
  return counts;
}

export function sumOf(parts: StateCounts[]): StateCounts {
  const totals = JOB_STATES.map(
    (state) => [state, parts.reduce((sum, part) => sum + (part[state] ?? 0), 0)] as const,
  );
  return Object.fromEntries(totals.filter(([, total]) => total > 0));
}

function mostOf(amounts: (number | null)[]): number | null {
  return amounts.reduce((most, amount) => (amount === null ? most : Math.max(most ?? 0, amount)), null);
}

/** Each job weighs as much as the CPU time that it held. */
function cpuEfficiencyOf(jobs: Job[]): number | null {
  let [used, held] = [0, 0];
  for (const { cpuEfficiency, cpuHours } of jobs) {
    if (cpuEfficiency === null || !cpuHours) continue;
    used += cpuEfficiency * cpuHours;
    held += cpuHours;
  }
  return held > 0 ? used / held : null;
}

/** An array gives its longest task as its time, so its mean comes from its hours. */
function meanSecondsOf(job: Job): number[] {
  if (!job.taskCounts) return job.elapsedSeconds === null ? [] : [job.elapsedSeconds];
  return job.cpuHours && job.cpus ? [(job.cpuHours * 3600) / job.cpus / countTasks(job)] : [];
}

function stepOf(
  name: string,
  all: Member[],
  standing: Member[],
  planned: number | null,
  local: StateCounts | undefined,
): PipelineStep {
  const jobs = all.map(({ job }) => job);
  const kept = new Set(standing.map(({ job }) => job.id));
  const ended = jobs.filter(
    ({ id, state, startedAt }) => kept.has(id) && isFinal(state) && startedAt !== null,
  );
  const latest = jobs.at(-1);
  return {
    name,
    counts: sumOf([countsOf(standing), local ?? {}]),
    isLocal: local !== undefined && jobs.length === 0,
    planned,
    retries: all.reduce(
      (sum, { facts }) => sum + (facts.ofTasks?.replaced ?? 0),
      all.length - standing.length,
    ),
    meanSeconds: meanOf(ended.flatMap(meanSecondsOf)),
    longestSeconds: mostOf(ended.map(({ elapsedSeconds }) => elapsedSeconds)),
    cpuEfficiency: cpuEfficiencyOf(jobs),
    peakMemoryMb: mostOf(jobs.map(({ peakMemoryMb }) => peakMemoryMb)),
    asked: latest
      ? { cpus: latest.cpus, memoryMb: latest.memoryMb, limitSeconds: latest.limitSeconds }
      : null,
    jobIds: jobs.map(({ id }) => id),
    samples: all.map(({ facts }) => facts.sample),
  };
}

const byStep = (members: Member[]): Map<string, Member[]> => Map.groupBy(members, ({ facts }) => facts.step);

/** In the order in which they began; then those still to come. */
export function stepsOf({ record }: Run, tries: Tries): PipelineStep[] {
  const [all, standing, planned] = [byStep(tries.all), byStep(tries.standing), new Map(record.log?.planned)];
  const local = new Map(record.log?.local?.steps);
  return Array.from(new Set([...all.keys(), ...local.keys(), ...planned.keys()]), (name) =>
    stepOf(name, all.get(name) ?? [], standing.get(name) ?? [], planned.get(name) ?? null, local.get(name)),
  );
}

export function failuresAmong(members: Member[]): FailedSample[] {
  return members
    .filter(({ job }) => hasFailures(job))
    .map(({ job: { id, state, reason }, facts: { step, sample, ofTasks } }) => {
      const ofArray = ofTasks?.failed.filter((one) => one !== null) ?? [];
      return {
        jobId: id,
        localId: null,
        step,
        sample: ofArray.length > 0 ? someOf(ofArray) : sample,
        state,
        reason,
      };
    });
}

export function localFailuresOf({ record }: Run): FailedSample[] {
  return (record.log?.local?.failures ?? []).map(({ task, step, sample }) => ({
    jobId: null,
    localId: task,
    step,
    sample,
    state: 'failed',
    reason: 'A local rule, with no job of its own',
  }));
}

/** Those that the tool is not about to retry, as far as its log has told by `now`. */
export function finalFailuresOf(run: Run, now: number): FailedSample[] {
  const isSettled = ({ job, facts: { fate, ofTasks } }: Member): boolean => {
    if (fate) return fate === 'ended';
    if (!run.record.log || ofTasks?.failed.length) return true;
    // A tool may never learn that the scheduler has killed a job.
    return now - (timeOf(job.endedAt) ?? Infinity) > NOTICE_MS;
  };
  return [...failuresAmong(triesOf(run).standing.filter(isSettled)), ...localFailuresOf(run)];
}

/** Tries that were replaced count too, as one that ran out of memory tells most. */
export function adviceOn({ all }: Tries): StepAdvice[] {
  return Array.from(byStep(all), ([step, members]) => {
    const ended = members.map(({ job }) => job).filter(({ state }) => isFinal(state));
    const { runs: _runs, ...advice } = adviseSize(ended.toReversed());
    return { step, ...advice };
  });
}
