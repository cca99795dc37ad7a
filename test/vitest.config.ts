import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { NOT_HERE } from './support/not-on-windows.ts';

export default defineConfig({
  root: join(import.meta.dirname, '..'),
  test: {
    include: ['test/**/*.test.ts'],
    exclude: process.env.JOBDECK_TEST_LAB ? [] : ['**/*.lab.test.ts', ...NOT_HERE],
    setupFiles: ['test/support/setup.ts'],
    // Most tests wait on real processes rather than compute; the limits only catch hangs.
    maxWorkers: 3,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
  },
});
