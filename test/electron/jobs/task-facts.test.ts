import { expect, test } from 'vitest';
import { summarize } from '../../../electron/jobs/summary.ts';
import { acceptedJob, after, at, listed, row } from '../../support/job-events.ts';

test('a start that is listed before it is counted adds no attempt', () => {
  const job = after(acceptedJob(), [
    listed(row('queue', 'running', { startedAt: at(0) })),
    listed(row('queue', 'queued', { restarts: 1 })),
    listed(row('queue', 'running', { startedAt: at(65) })),
    listed(row('queue', 'running', { startedAt: at(65), restarts: 1 })),
  ]);
  expect(summarize(job)).toMatchObject({ state: 'running', attempts: 2 });
});
