// Each property makes up what really happened, lets a garbled part of its traces reach `advance`, and compares.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { advance, CANCEL } from '../../../electron/jobs/advance.ts';
import { hasEnded, partsOf, summarize } from '../../../electron/jobs/summary.ts';
import { isFinal } from '../../../shared/model/job.ts';
import { countOf, includesIndex, unionOf } from '../../../shared/format/ranges.ts';
import {
  ACCEPTED,
  acceptedJob,
  accounted,
  after,
  answer,
  at,
  handed,
  inspected,
  listed,
  reported,
  row,
  searched,
  SENDING,
  T0,
  waitingJob,
} from '../../support/job-events.ts';

const holds = async (...property) =>
  await fc.assert(fc.asyncProperty(...property), { seed: Number(process.env.SEED ?? 1), numRuns: 1000 });

/** What the scheduler says, what accounting makes of the code, and what our wrapper writes. */
const ENDINGS = [
  { state: 'succeeded', exitCode: 0, end: { exitCode: 0 } },
  { state: 'failed', exitCode: 200, garbled: 72, end: { exitCode: 200 } },
  { state: 'failed', signal: 11, end: { signal: 11 } },
  { state: 'failed', signal: 9, end: null },
  { state: 'timed_out', end: { exitCode: 0, stoppedBy: 'signal' } },
  { state: 'cancelled', end: { exitCode: 0, stoppedBy: 'signal' } },
  { state: 'out_of_memory', end: { exitCode: 0 } },
];

const lives = fc.record({
  ending: fc.constantFrom(...ENDINGS),
  interruptions: fc.array(fc.constantFrom('node', 'preempted', 'requeued'), { maxLength: 2 }),
  secondsPerAttempt: fc.constantFrom(10, 1000),
});

/** Every trace that one task leaves, in the order in which they come about. */
function tracesOf({ ending, interruptions, secondsPerAttempt }, indexes = null) {
  const repository = [];
  const queue = [];
  const notes = [];
  for (const [restarts, interruption] of [...interruptions, null].entries()) {
    const queuedAt = at(restarts * secondsPerAttempt);
    const startedAt = queuedAt + 2000;
    const times = { indexes, queuedAt, startedAt, endedAt: startedAt + 1000 };
    const {
      state,
      exitCode = null,
      signal = null,
      garbled = exitCode,
      end,
    } = interruption
      ? {
          state: interruption === 'requeued' ? 'finishing' : 'failed',
          end: { signal: 15, stoppedBy: 'signal' },
        }
      : ending;
    queue.push(
      row('queue', 'queued', { indexes, queuedAt, restarts }),
      row('queue', 'running', { ...times, endedAt: null, restarts }),
      row('queue', 'finishing', { ...times, restarts }),
      row('queue', state, { ...times, restarts, exitCode, signal, interruption }),
    );
    repository.push(row('accounting', state, { ...times, exitCode: garbled, signal, interruption }));
    notes.push(reported(null, { indexes, restarts, startedAt }));
    if (end) notes.push(reported(end, { indexes, restarts, startedAt }));
  }
  // Accounting lags, but gives a job's attempts together.
  const answers = repository.map((_, last) => accounted(...repository.slice(0, last + 1)));
  return { queue, answers, notes, inspection: inspected(null, indexes) };
}

/** Any of the items, any number of times, in any order. */
const jumbleOf = (items) => fc.array(fc.constantFrom(...items), { maxLength: 25, size: 'max' });

const plainJobs = lives.chain((life) => {
  const traces = tracesOf(life);
  const pool = [...traces.queue.map((one) => listed(one)), listed(), ...traces.answers, ...traces.notes];
  return fc.record({ life: fc.constant(life), traces: fc.constant(traces), jumble: jumbleOf(pool) });
});

/** What a last poll finds once the job has left the queue. */
const lastWords = ({ answers, notes, inspection }) => [answers.at(-1), ...notes, inspection];
const truthOf = ({ ending: { state, exitCode = null, signal = null } }) => ({ state, exitCode, signal });

function history(job, evidence) {
  return evidence.map((item) => (job = advance(job, item, T0)));
}

function deepFreeze(value) {
  if (value && typeof value === 'object' && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

test('whatever came before, accounting and the exit record lead to the true outcome', () =>
  holds(plainJobs, async ({ life, traces, jumble }) => {
    const job = after(acceptedJob(), [...jumble, listed(), ...lastWords(traces)]);
    expect(summarize(job)).toMatchObject({ ...truthOf(life), attempts: life.interruptions.length + 1 });
  }));

test('a final state is the true one from its first showing, and stays', () =>
  holds(plainJobs, async ({ life, jumble }) => {
    const states = history(acceptedJob(), jumble).map((job) => summarize(job).state);
    const first = states.findIndex(isFinal);
    const fromThen = first < 0 ? [] : states.slice(first);
    expect(fromThen).toEqual(fromThen.map(() => life.ending.state));
  }));

test('stale evidence after the last words changes nothing that matters', () =>
  holds(plainJobs, async ({ life, traces, jumble }) => {
    const ended = after(acceptedJob(), [listed(), ...lastWords(traces)]);
    for (const job of history(ended, jumble))
      expect(summarize(job)).toMatchObject({ ...truthOf(life), attempts: life.interruptions.length + 1 });
  }));

test('evidence that is repeated at once gives the very same record, and no record is ever modified', () =>
  holds(plainJobs, async ({ jumble }) => {
    let job = deepFreeze(acceptedJob());
    for (const evidence of jumble) {
      job = deepFreeze(advance(job, evidence, T0));
      expect(advance(job, structuredClone(evidence), T0)).toBe(job);
    }
  }));

test('a job that vanishes comes to an end, and is a success only if the scheduler or its undisturbed script said so', () =>
  holds(plainJobs, fc.constantFrom('answered', 'absent'), async ({ jumble }, accounting) => {
    const searches = Array.from({ length: 5 }, () => searched(accounting));
    const job = after(acceptedJob(), [...jumble, listed(), inspected(), ...searches]);
    const saysSuccess = ({ observation: { rows = [], reports = [] } }) =>
      rows.some(({ status }) => status.state === 'succeeded') ||
      reports.some(({ report: { end } }) => end?.exitCode === 0 && end.stoppedBy === null);
    expect(hasEnded(job)).toBe(true);
    if (!jumble.some(saysSuccess)) expect(summarize(job).state).not.toBe('succeeded');
  }));

const arrays = fc.array(lives, { minLength: 2, maxLength: 6 }).chain((tasks) => {
  const traces = tasks.map((life, index) => tracesOf(life, [[index, index]]));
  // In one listing, each task is absent, among the waiting ones that share a row, or has a row of its own.
  const listings = fc
    .tuple(...traces.map(({ queue }) => fc.constantFrom('absent', 'waiting', 'waiting', ...queue.slice(1))))
    .map((rows) => {
      const indexes = unionOf(rows.flatMap((one, index) => (one === 'waiting' ? [[index, index]] : [])));
      return listed(
        ...rows.filter((one) => one.status),
        ...(indexes.length > 0 ? [row('queue', 'queued', { indexes })] : []),
      );
    });
  const others = fc.constantFrom(...traces.flatMap(({ answers, notes }) => [...answers, ...notes]));
  const jumble = fc.array(fc.oneof(listings, others), { maxLength: 20, size: 'max' });
  return fc.record({ tasks: fc.constant(tasks), traces: fc.constant(traces), jumble });
});
const arrayOf = (tasks) => acceptedJob({ indexes: [[0, tasks.length - 1]] });
const statusOfTask = (job, index) => partsOf(job).find(({ indexes }) => includesIndex(indexes, index)).status;

test('an array always has each of its tasks exactly once, and none in a false final state', () =>
  holds(arrays, async ({ tasks, jumble }) => {
    for (const job of history(arrayOf(tasks), jumble)) {
      const ranges = partsOf(job).map(({ indexes }) => indexes);
      expect(unionOf(ranges.flat())).toEqual([[0, tasks.length - 1]]);
      expect(ranges.reduce((sum, indexes) => sum + countOf(indexes), 0)).toBe(tasks.length);
      const states = tasks.map((_, index) => statusOfTask(job, index).state);
      expect(states.filter((state, index) => isFinal(state) && state !== tasks[index].ending.state)).toEqual(
        [],
      );
      expect(hasEnded(job)).toBe(states.every(isFinal));
    }
  }));

test('an array ends with every task’s true outcome, and succeeds only if all did', () =>
  holds(arrays, async ({ tasks, traces, jumble }) => {
    const job = after(arrayOf(tasks), [...jumble, listed(), ...traces.flatMap(lastWords)]);
    expect(tasks.map((_, index) => statusOfTask(job, index))).toMatchObject(tasks.map(truthOf));
    expect(summarize(job).state === 'succeeded').toBe(
      tasks.every(({ ending }) => ending.state === 'succeeded'),
    );
  }));

test('a repeated listing of an array gives the very same record', () =>
  holds(arrays, async ({ tasks, jumble }) => {
    for (const [step, job] of history(arrayOf(tasks), jumble).entries())
      expect(advance(job, structuredClone(jumble[step]), T0)).toBe(job);
  }));

const SUBMIT_EVENTS = [
  SENDING,
  ACCEPTED,
  { kind: 'delayed', reason: 'Offline' },
  { kind: 'unanswered', reason: 'Cut' },
  answer({ kind: 'unclear', reason: 'Timed out', transient: true }),
  answer({ kind: 'over-limit', reason: 'Too many' }),
  { kind: 'not-found' },
  { kind: 'voided', how: 'claim' },
  { kind: 'voided', how: 'revocation' },
  { kind: 'undecidable', reason: 'Stuck' },
  { kind: 'decided', sendAgain: true },
];

test('in any order of hand-over events, one submission at most can run, and none is sent after a cancel', () =>
  holds(
    jumbleOf([
      CANCEL,
      ...[1, 2, 3].flatMap((number) => [SENDING, ...SUBMIT_EVENTS].map((event) => handed(event, number))),
    ]),
    async (jumble) => {
      let job = waitingJob();
      const sent = ({ submissions }) => submissions.flatMap(({ token, sent }) => (sent ? [token] : []));
      for (const evidence of jumble) {
        const before = job;
        job = advance(job, evidence, T0);
        expect(job.submissions.slice(0, -1).filter(({ phase }) => phase !== 'abandoned')).toEqual([]);
        expect(new Set(job.submissions.map(({ token }) => token)).size).toBe(job.submissions.length);
        if (before.stop) expect(sent(before)).toEqual(expect.arrayContaining(sent(job)));
        if (summarize(before).schedulerId) expect(job.submissions).toHaveLength(before.submissions.length);
      }
    },
  ));
