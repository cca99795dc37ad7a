import { expect, test } from 'vitest';
import { matchRows } from '../../../electron/monitor/matching.ts';
import { at, row } from '../../support/job-events.ts';

/** `tracked` stands in for the stored jobs of that id. */
const match = (name, tracked, rows) =>
  matchRows({ record: { name }, scheduler: {}, repository: { withSchedulerId: () => tracked } }, null, rows);

test.for([
  ['the same submit time', { description: { workdir: null } }, 'first'],
  ['the same folder', { queuedAt: at(-60) }, 'first'],
  ['neither', { queuedAt: at(-60), description: { workdir: '/home/grace' } }, null],
])('an array of one id and name on two clusters, with %s', ([, differences, twin]) => {
  const task = (more) => row('accounting', 'succeeded', { indexes: [[1, 1]], ...more });
  const [first] = match('first', [], [task()]).outside;
  const job = { ...first, id: 1, stop: null, taskStop: null };
  const found = match('second', [{ job, submission: job.submissions[0] }], [task(differences)]);
  expect([found.twin, found.outside.length]).toEqual([twin, twin ? 0 : 1]);
});
