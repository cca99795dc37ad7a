import { expect, test } from 'vitest';
import { runChaos } from './chaos.ts';
import { FAULTS, planChaos } from './plan.ts';
import '../support/pace.ts';

/** Each round has a workflow of three tasks. */
const tasksIn = (rounds) =>
  rounds
    .flatMap(({ jobs }) => jobs)
    .reduce((sum, { taskCodes }) => sum + (taskCodes?.length ?? 1), 3 * rounds.length);

test('a short run under every fault loses, repeats and misreports nothing', async ({ signal }) => {
  const result = await runChaos({ seed: 7, jobs: 84, labName: 'short-chaos', signal });
  expect(result.findings).toEqual([]);
  const { ranOnce, cancelledUnrun, refused, droppedBySlurm, restartedBySlurm, undecided } = result.counts;
  expect(ranOnce + cancelledUnrun + refused + droppedBySlurm + restartedBySlurm + undecided).toBe(
    tasksIn(planChaos(7, 84)),
  );
  // Otherwise one kind of work was never done.
  expect(Object.entries(result.work).filter(([, count]) => count === 0)).toEqual([]);
  expect(Object.keys(result.faults).toSorted()).toEqual(FAULTS.toSorted());
  // Otherwise the faults missed every submission, and the run showed little.
  expect(result.everUnconfirmed).toBeGreaterThan(0);
}, 600_000);
