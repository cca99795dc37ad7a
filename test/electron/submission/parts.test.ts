import { describe, expect, test } from 'vitest';
import { detailsOf, taskOf } from '../../../electron/jobs/details.ts';
import { continuationOf, partsOf, summarize } from '../../../electron/jobs/summary.ts';
import { schedulers } from '../../../electron/schedulers/registry.ts';
import { refuseUnfitParts } from '../../../electron/submission/parts.ts';
import { usedBy } from '../../../shared/model/job.ts';
import { acceptedJob, accounted, after, at, listed, reported, row, T0 } from '../../support/job-events.ts';
import { planInput } from '../../support/plan-input.ts';

function plan(kind, resources, { script = 'true', ...request } = {}) {
  const input = planInput(script, { version: '10.1', resources, ...request });
  const planned = schedulers.find(({ info }) => info.kind === kind).plan(input);
  refuseUnfitParts(input, planned);
  return planned;
}

test.for([
  ['slurm', { warnSeconds: 60 }, 'only for a job that continues'],
  ['slurm', { maxParts: 2, warnSignal: 'USR2' }, 'has no time'],
  ['slurm', { maxParts: 2, walltimeSeconds: 600, warnSeconds: 600 }, 'a part runs for 10m'],
  ['sge', { maxParts: 2, walltimeSeconds: 600, warnSeconds: 550 }, 'a part runs for 9m'],
  ['sge', { maxParts: 2 }, 'needs a walltime'],
])('%s refuses %j', ([kind, resources, words]) => {
  expect(() => plan(kind, resources)).toThrow(words);
});

test('LSF keeps the script’s own exit codes for a requeue, and the log of earlier parts', () => {
  const script = '#BSUB -Q 7 -rn -oo run.log\ntrue';
  const { argv, header, prelude } = plan('lsf', { maxParts: 2, walltimeSeconds: 600 }, { script });
  expect(argv.slice(-3)).toEqual(['-r', '-Q', '7 99']);
  expect(header).toEqual([]);
  expect(prelude.join('\n')).not.toContain(': >');
});

describe('a job in parts', () => {
  const job = acceptedJob();
  job.submissions[0].resources = { maxParts: 3 };
  const running = listed(row('queue', 'running', { startedAt: T0 }));
  const timeOut = accounted(row('accounting', 'timed_out', { startedAt: T0, endedAt: at(60) }));

  test('has timed out only once it has left the queue', () => {
    expect(summarize(after(job, [running, timeOut])).state).toBe('running');
    expect(summarize(after(job, [running, timeOut, listed(), timeOut])).state).toBe('timed_out');
    // HTCondor's listing of the queue has the endings too.
    expect(summarize(after(job, [running, listed(...timeOut.observation.rows)])).state).toBe('timed_out');
  });

  test('has its parts from its own record where the scheduler tells only of the last', () => {
    const part = (restarts) =>
      reported({ exitCode: 1, stoppedBy: 'limit' }, { restarts, startedAt: at(100 * restarts) });
    const end = row('queue', 'succeeded', { restarts: 2, startedAt: at(200), elapsedSeconds: 5 });
    expect(detailsOf(after(job, [listed(end), part(1), part(0)]))).toMatchObject({
      state: 'succeeded',
      continuation: { part: 3, maxParts: 3 },
      earlierAttempts: [{ elapsedSeconds: 1 }, { elapsedSeconds: 1 }],
      totalSeconds: 7,
    });
  });

  test('is, as an array, in the part of its furthest live task', () => {
    const task = (state, restarts) => ({
      status: { state },
      task: { earlierAttempts: [], sighting: { restarts } },
    });
    const partOf = (...tasks) => continuationOf(tasks, job.submissions[0]).part;
    expect(partOf(task('succeeded', 2), task('running', 0))).toBe(1);
    expect(partOf(task('succeeded', 2), task('failed', 0))).toBe(3);
  });

  test('has, as a task, the time of all its parts', () => {
    const first = reported({ exitCode: 1, stoppedBy: 'limit' }, { restarts: 0, startedAt: T0 });
    const end = row('queue', 'succeeded', { restarts: 1, startedAt: at(200), elapsedSeconds: 5 });
    const ended = after(job, [listed(end), first]);
    expect(usedBy(taskOf(ended, partsOf(ended)[0]), 5)).toBe(6);
  });
});
