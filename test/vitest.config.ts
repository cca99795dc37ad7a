import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { NOT_HERE } from './support/not-on-windows.ts';

const rank = ({ moduleId }) =>
  (/chaos|conformance/.test(moduleId) ? 0 : 2) + (moduleId.includes('.lab.') ? 0 : 1);

/** The files that wait longest on schedulers start first, so that none is left running alone at the end. */
class LabsFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  root: join(import.meta.dirname, '..'),
  test: {
    include: ['test/**/*.test.ts'],
    exclude: process.env.JOBDECK_TEST_LAB ? [] : ['**/*.lab.test.ts', ...NOT_HERE],
    setupFiles: ['test/support/setup.ts'],
    // Most tests wait on real processes rather than compute; the limits only catch hangs.
    maxWorkers: 4,
    sequence: { sequencer: LabsFirst },
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
  },
});
