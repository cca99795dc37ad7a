import { expect, test } from 'vitest';
import { runChaos } from './chaos.ts';
import { FAULTS } from './plan.ts';

test('a short run under every fault loses, repeats and misreports nothing', async ({ signal }) => {
  const result = await runChaos({ seed: 7, jobs: 84, labName: 'short-chaos', signal });
  expect(result.findings).toEqual([]);
  expect(result.counts.ranOnce + result.counts.cancelledUnrun).toBe(84);
  expect(Object.keys(result.faults).toSorted()).toEqual(FAULTS.toSorted());
  // Otherwise the faults missed every submission, and the run showed little.
  expect(result.everUnconfirmed).toBeGreaterThan(0);
}, 600_000);
