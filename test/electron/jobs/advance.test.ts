import { describe, expect, test } from 'vitest';
import { advance, CANCEL } from '../../../electron/jobs/advance.ts';
import { summarize } from '../../../electron/jobs/summary.ts';
import {
  ACCEPTED,
  acceptedJob,
  accounted,
  after,
  answer,
  at,
  handed,
  ID,
  inspected,
  listed,
  reported,
  row,
  searched,
  SENDING,
  T0,
  waitingJob,
} from '../../support/job-events.ts';

const shown = (...evidence) => summarize(after(acceptedJob(), evidence));
const running = row('queue', 'running', { startedAt: T0 });
const fiveSearches = (accounting) => Array.from({ length: 5 }, () => searched(accounting));

describe('the verdict', () => {
  test.each(['out_of_memory', 'timed_out', 'cancelled'])('%s beats the script’s exit with 0', (state) => {
    const [verdict, report] = [
      accounted(row('accounting', state, { startedAt: T0 })),
      reported({ exitCode: 0 }),
    ];
    expect(shown(report, verdict)).toMatchObject({ state, exitCode: null });
    expect(shown(verdict, report)).toMatchObject({ state, exitCode: null });
  });

  test('is awaited after the job’s own end note', () => {
    expect(shown(listed(running), reported({ exitCode: 0 }))).toMatchObject({
      state: 'finishing',
      exitCode: 0,
    });
  });

  test('takes the exact exit code from our record', () => {
    const garbled = accounted(row('accounting', 'failed', { exitCode: 72, startedAt: T0 }));
    expect(shown(garbled).state).toBe('finishing');
    expect(shown(garbled, reported({ exitCode: 200 }))).toMatchObject({ state: 'failed', exitCode: 200 });
    expect(shown(garbled, inspected())).toMatchObject({ state: 'failed', exitCode: 72 });
  });

  test('is out of memory for a SIGKILL that the log explains so', () => {
    const killed = listed(row('queue', 'failed', { signal: 9, startedAt: T0 }));
    expect(shown(killed, inspected({ state: 'out_of_memory', reason: 'Too much' })).state).toBe(
      'out_of_memory',
    );
  });
});

describe('a job missing from a good listing', () => {
  test('has succeeded if the scheduler’s report in its log says so', () => {
    const read = inspected({ state: 'succeeded', reason: 'As its log says' });
    const job = after(acceptedJob(), [listed(running), listed(), read, searched('absent', 60)]);
    expect(summarize(job).state).toBe('succeeded');
  });

  test('is sought five times over the allowed lag, and is then unknown', () => {
    let job = after(acceptedJob(), [listed(running), listed()]);
    const states = [0, 1, 15, 30, 45, 59, 60].map((seconds) => {
      job = advance(job, searched('answered', 60), at(seconds));
      return summarize(job).state;
    });
    expect(states).toEqual([...Array(6).fill('finishing'), 'unknown']);
  });

  test('is sought for a quarter of an hour while accounting fails', () => {
    const gone = after(acceptedJob(), [listed(), reported({ exitCode: 0 })]);
    expect(summarize(after(gone, fiveSearches('failing'), at(899))).state).toBe('finishing');
    expect(summarize(after(gone, fiveSearches('failing'), at(900))).state).toBe('succeeded');
  });

  test('is no success if it exited with 0 only after being told to stop', () => {
    expect(shown(reported({ exitCode: 0, stoppedBy: 'signal' }), listed(), ...fiveSearches()).state).toBe(
      'unknown',
    );
  });

  test.each([
    ['the queue', listed(running), 'running'],
    ['accounting', accounted(row('accounting', 'timed_out')), 'timed_out'],
    ['its exit record', reported({ exitCode: 4 }), 'failed'],
  ])('is corrected from unknown by %s', (_source, evidence, state) => {
    expect(shown(listed(), ...fiveSearches()).state).toBe('unknown');
    expect(shown(listed(), ...fiveSearches(), evidence).state).toBe(state);
  });

  test('is not changed by reading the same log again', () => {
    const read = inspected({ state: 'cancelled', reason: 'As its log says' });
    const job = after(acceptedJob(), [listed(), read]);
    expect(advance(job, structuredClone(read), at(1))).toBe(job);
  });
});

describe('an interrupted job', () => {
  const preempted = { interruption: 'preempted', reason: 'Preempted', startedAt: T0, endedAt: at(5) };
  const second = { queuedAt: at(6), startedAt: at(10) };

  test('is not final while a requeue may follow, and fails if none does', () => {
    const listing = listed(row('queue', 'failed', preempted));
    const job = after(acceptedJob(), [listed(running), listing]);
    expect(summarize(job).state).toBe('finishing');
    expect(summarize(advance(job, listing, at(30)))).toMatchObject({ state: 'failed', reason: 'Preempted' });
  });

  test('is not failed by the record of its first attempt when accounting alone tells of the second', () => {
    expect(
      shown(
        listed(running),
        reported({ signal: 15, stoppedBy: 'signal' }),
        listed(),
        accounted(row('accounting', 'failed', preempted), row('accounting', 'succeeded', second)),
      ),
    ).toMatchObject({ state: 'succeeded', attempts: 2 });
  });

  test('nor when that first attempt is too old for accounting’s answer', () => {
    const later = row('accounting', 'succeeded', { queuedAt: at(6), startedAt: at(200_000) });
    expect(shown(reported({ signal: 15, stoppedBy: 'signal' }), listed(), accounted(later)).state).toBe(
      'succeeded',
    );
  });
});

describe('an array', () => {
  const task = (index) => ({ indexes: [[index, index]], startedAt: T0 });

  test('with a throttle is one job that counts its tasks', () => {
    const listing = listed(
      row('queue', 'running', task(1)),
      row('queue', 'running', task(2)),
      row('queue', 'queued', { indexes: [[3, 9]], description: { throttle: 2 } }),
    );
    expect(summarize(after(acceptedJob({ indexes: [[1, 9]] }), [listing]))).toMatchObject({
      state: 'running',
      taskCounts: { running: 2, queued: 7 },
      throttle: 2,
    });
  });

  test('keeps the ending of a task that accounting also counts among those cancelled before they started', () => {
    const ran = row('accounting', 'failed', { ...task(1), exitCode: 42 });
    const rest = row('accounting', 'cancelled', { indexes: [[1, 2]] });
    for (const events of [[listed(ran, rest)], [listed(rest, ran)], [listed(ran), listed(rest)]])
      expect(after(acceptedJob({ indexes: [[1, 2]] }), events).submissions[0].tasks).toMatchObject([
        { sighting: { state: 'failed', exitCode: 42 } },
        { sighting: { state: 'cancelled' } },
      ]);
  });

  test('keeps 50,000 waiting tasks as one record', () => {
    const listing = listed(
      row('queue', 'running', task(1)),
      row('queue', 'queued', { indexes: [[2, 50_000]] }),
    );
    expect(after(acceptedJob({ indexes: [[1, 50_000]] }), [listing]).submissions[0].tasks).toHaveLength(2);
  });

  test('is no success while tasks have vanished', () => {
    const evidence = [listed(row('queue', 'succeeded', task(1))), ...fiveSearches()];
    expect(summarize(after(acceptedJob({ indexes: [[1, 3]] }), evidence))).toMatchObject({
      state: 'unknown',
      taskCounts: { succeeded: 1, unknown: 2 },
    });
  });
});

describe('handing over', () => {
  const unclear = (transient, submission) =>
    handed(answer({ kind: 'unclear', reason: 'Odd', transient }), submission);
  const revoked = (submission) => handed({ kind: 'voided', how: 'revocation' }, submission);

  test('does not start after a cancel', () => {
    const cancelled = after(waitingJob(), [CANCEL]);
    expect(advance(cancelled, handed(SENDING), T0)).toBe(cancelled);
    expect(summarize(cancelled).state).toBe('cancelled');
  });

  test('adopts a row only once the kept reply has been read, as a refused job may leave a row too', () => {
    const unanswered = after(waitingJob(), [handed(SENDING), handed({ kind: 'unanswered', reason: 'Cut' })]);
    expect(summarize(after(unanswered, [listed(running)])).state).toBe('unconfirmed');
    expect(summarize(after(unanswered, [unclear(true), listed(running)]))).toMatchObject({
      state: 'running',
      schedulerId: ID,
    });
  });

  test('ignores a late answer to a submission that was replaced', () => {
    const replaced = after(waitingJob(), [handed(SENDING), unclear(true), revoked()]);
    expect(summarize(replaced).state).toBe('waiting');
    expect(after(replaced, [handed(ACCEPTED), listed(running)])).toBe(replaced);
  });

  test('takes an unknown complaint for a refusal only once the job cannot start', () => {
    const doubted = after(waitingJob(), [handed(SENDING), unclear(false)]);
    expect(summarize(doubted).state).toBe('unconfirmed');
    expect(summarize(after(doubted, [revoked()]))).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('Odd'),
    });
  });

  test('gives up on a scheduler that times out every submission', () => {
    const round = (n) => [handed(SENDING, n), unclear(true, n), handed({ kind: 'not-found' }, n), revoked(n)];
    const job = after(waitingJob(), Array.from({ length: 50 }, (_, index) => round(index + 1)).flat());
    expect(summarize(job).state).toBe('failed');
    expect(job.submissions).toHaveLength(11);
  });
});

test('a job that was told to stop, with no record of why, is not retried', () => {
  const ended = (stoppedBy) =>
    after(acceptedJob({ request: { retry: { times: 1, on: ['exit'] } } }), [
      reported({ signal: 15, stoppedBy }),
      listed(),
      ...Array.from({ length: 5 }, () => searched('absent')),
    ]);
  expect(ended('signal').submissions).toHaveLength(1);
  expect(ended(null).submissions).toHaveLength(2);
});

test('a child that a poll saw before its submit command withdrew it waits to be sent again', () => {
  const job = after(acceptedJob(), [handed(answer({ kind: 'parent-gone', reason: 'Job 7 has ended' }))]);
  expect(job.submissions).toMatchObject([{ number: 2, phase: 'waiting', schedulerId: null }]);
});
