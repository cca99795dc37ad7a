import { defineConfig } from '@playwright/test';
import { NOT_HERE } from './support/not-on-windows.ts';

/** A page lives for seconds, so compiling its code to run faster costs more than it saves. So does a GPU in software. */
const THRIFTY = [
  '--js-flags=--no-opt,--no-maglev,--single-threaded',
  '--disable-gpu',
  '--disable-software-rasterizer',
];

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  testIgnore: process.env.JOBDECK_TEST_LAB ? [] : ['*.lab.spec.ts', ...NOT_HERE],
  outputDir: '../test-results',
  // Those on a lab spend much of their time waiting for jobs.
  workers: 3,
  reporter: [['list'], ['./support/skipped.ts'], ['./support/failures.ts']],
  forbidOnly: Boolean(process.env.CI),
  // The limits only catch hangs.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1360, height: 860 },
    locale: 'en-GB',
    // Without a GPU, fades cost the browser much of its time.
    reducedMotion: 'reduce',
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: process.env.JOBDECK_TEST_BROWSER, args: ['--disable-quic', ...THRIFTY] },
  },
});
