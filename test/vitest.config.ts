import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { vitestFailures } from './support/failures.ts';
import { NOT_HERE } from './support/not-on-windows.ts';
import { vitestSkips } from './support/skipped.ts';

const LABS = ['test/**/*.lab.test.ts'];
/** These replace modules, or need a document. */
const ISOLATED = ['test/renderer/**/*.test.{ts,tsx}', 'test/electron/{host,threads}/*.test.ts'];

/** Vitest itself starts the largest files first. These take far longer than their size suggests. */
const SLOW = /chaos|conformance|install|(monitor.*|hung-folder|ntfy|outside|cli\/slurm|sessions)\.lab\./;
const isSlow = ({ moduleId }) => SLOW.test(moduleId);

/** The files that take longest start first, so that none is left running alone at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

const project = (name, test) => ({ extends: true, test: { name, ...test } });

export default defineConfig({
  root: join(import.meta.dirname, '..'),
  // Worker threads run their built bundles, also when the test runs the source.
  define: { BUNDLE_FOLDER: JSON.stringify(join(import.meta.dirname, '..', 'dist', 'build')) },
  test: {
    projects: [
      // Loading the engine anew for each file would take longer than many of the tests.
      // Lab tests wait on real processes rather than compute, so more of them run at once.
      project('lab', {
        include: LABS,
        isolate: false,
        maxWorkers: 4,
        sequence: { groupOrder: 1 },
        // Here each look starts processes on the lab.
        expect: { poll: { timeout: 120_000, interval: 400 } },
      }),
      project('isolated', { include: ISOLATED, exclude: [...LABS, ...NOT_HERE], maxWorkers: 3 }),
      project('unit', {
        include: ['test/**/*.test.ts'],
        exclude: [...LABS, ...ISOLATED, ...NOT_HERE],
        isolate: false,
        maxWorkers: 3,
      }),
    ],
    // The engine keeps V8's young generation small, which in a worker's process slows the tests as well.
    execArgv: ['--min-semi-space-size=16'],
    reporters: ['default', vitestSkips, vitestFailures],
    setupFiles: ['test/support/setup.ts'],
    sequence: { sequencer: SlowFirst },
    // The limits only catch hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
  },
});
