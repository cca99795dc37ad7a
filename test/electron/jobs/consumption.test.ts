import { expect, test } from 'vitest';
import { summarize } from '../../../electron/jobs/summary.ts';
import { acceptedJob, accounted, after, at, row } from '../../support/job-events.ts';
import { accountingLine, readAccounting, reply } from '../../support/slurm-replies.ts';

const description = { cpus: 4, gpus: 2 };
const ran = (from, to, more) => ({
  startedAt: at(from),
  endedAt: at(to),
  elapsedSeconds: to - from,
  description,
  ...more,
});

test('a task that was not measured costs its hours, but does not lower the efficiency', () => {
  const job = after(acceptedJob({ indexes: [[1, 3]] }), [
    accounted(
      row('accounting', 'succeeded', ran(60, 1860, { indexes: [[1, 1]], cpuSeconds: 3600 })),
      row('accounting', 'succeeded', ran(600, 2400, { indexes: [[2, 2]] })),
      row('accounting', 'cancelled', { indexes: [[3, 3]], endedAt: at(700), description }),
    ),
  ]);
  expect(summarize(job)).toMatchObject({ cpuEfficiency: 0.5, cpuHours: 4, gpuHours: 2, waitSeconds: 60 });
});

test('an attempt lost to a failed node costs its hours too', () => {
  const job = after(acceptedJob(), [
    accounted(
      row('accounting', 'failed', ran(0, 900, { interruption: 'node', reason: 'Its node failed' })),
      row('accounting', 'succeeded', ran(1000, 1900, { queuedAt: at(950), cpuSeconds: 3600 })),
    ),
  ]);
  expect(summarize(job)).toMatchObject({ state: 'succeeded', cpuEfficiency: 1, cpuHours: 2 });
});

test('what is not known is null, never zero', () => {
  const job = after(acceptedJob(), [
    accounted(row('accounting', 'succeeded', ran(0, 0, { description: {}, cpuSeconds: 0.01 }))),
  ]);
  expect(summarize(job)).toMatchObject({ cpuEfficiency: null, cpuHours: null, gpuHours: null });
});

test('a job that Slurm gave a whole node counts the node’s CPUs', () => {
  const ended = { State: 'COMPLETED', ExitCode: '0:0', ReqTRES: 'cpu=1,mem=100M,node=1' };
  const { rows } = readAccounting(
    reply(
      accountingLine({ ...ended, JobID: '1', AllocTRES: 'cpu=64,node=1' }) +
        accountingLine({ ...ended, JobID: '2' }),
    ),
  );
  expect(rows.map((read) => read.description)).toMatchObject([{ cpus: 64, memoryMb: 100 }, { cpus: 1 }]);
  const job = after(acceptedJob(), [
    accounted(row('queue', 'queued', { description: { cpus: 1 } })),
    accounted(row('accounting', 'succeeded', ran(0, 1800, { description: { cpus: 64 } }))),
  ]);
  expect(summarize(job)).toMatchObject({ cpus: 64, cpuHours: 32 });
});

test('a requeued job has the size of its latest attempt', () => {
  const job = after(acceptedJob(), [
    accounted(
      row('accounting', 'failed', ran(0, 9, { interruption: 'node', description: { cpus: 32 } })),
      row('accounting', 'succeeded', ran(100, 1900, { queuedAt: at(50), description: { cpus: 128 } })),
    ),
  ]);
  expect(summarize(job).cpus).toBe(128);
});
