import { expect, test } from 'vitest';
import { eventsOfJob } from '../../../electron/alerts/events.ts';
import { summarize } from '../../../electron/jobs/summary.ts';
import { serviceAt } from '../../../shared/model/webhook.ts';
import {
  acceptedJob,
  accounted,
  after,
  at,
  inspected,
  listed,
  row,
  searched,
} from '../../support/job-events.ts';

const eventsOf = (job) => eventsOfJob(job, () => undefined);
const ended = (state, status) => [
  listed(),
  accounted(row('accounting', state, { endedAt: at(90), ...status })),
];

test('a job from a terminal has events that no wrapper claims', () => {
  const job = after(
    { ...acceptedJob(), own: null },
    ended('timed_out', { startedAt: at(0), elapsedSeconds: 90 }),
  );
  expect(eventsOf(job)).toMatchObject([
    { kind: 'start', title: 'job started', at: at(0), claims: null },
    { kind: 'failure', title: 'job ran out of time', facts: ['Ran for 1m 30s'], at: at(90), claims: null },
  ]);
});

test('a job that never started has only an end', () => {
  expect(eventsOf(after(acceptedJob(), ended('cancelled')))).toMatchObject([
    { kind: 'end', title: 'job was cancelled', facts: ['It never started'], isKnownToUser: false },
  ]);
});

test('the rerun of one task does not tell again of another’s failure', () => {
  const task = (index, state) =>
    row('accounting', state, { indexes: [[index, index]], startedAt: at(0), endedAt: at(90) });
  const sweep = after(acceptedJob({ indexes: [[1, 2]] }), [
    listed(),
    accounted(task(1, 'failed'), task(2, 'timed_out')),
    inspected(null, [[1, 1]]),
    inspected(null, [[2, 2]]),
    searched(),
  ]);
  const again = after(sweep, [{ kind: 'rerun', resources: {}, failedOnly: false, tasks: [[2, 2]] }]);
  expect(summarize(again).taskCounts).toEqual({ failed: 1, waiting: 1 });
  expect(eventsOf(again).filter(({ kind }) => kind === 'failure')).toEqual([]);
});

// Only the names are read. Nothing is called.
test.each([
  ['ntfy.lab.invalid', 'ntfy'],
  ['hooks.slack.com.invalid', 'json'],
  ['127.0.0.1', 'json'],
])('the service at %s is taken for %s', (host, service) => {
  expect(serviceAt(`https://${host}/ntfy`)).toBe(service);
});
