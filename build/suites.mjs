// Runs the tests, the chaos run and the benchmarks on a machine that is set up for them.
import fs from 'node:fs';
import path from 'node:path';
import { runTool } from './run.mjs';
import { prepareMachine } from './test-machine.mjs';
import { ensureBundle, project, step } from './toolchain.mjs';

/** @typedef {import('./test-machine.mjs').Needs} Needs */

const CACHE = path.join(project, 'node_modules', '.cache');

/** @param {Needs} needs @param {(env: NodeJS.ProcessEnv) => Promise<number>[]} start gives the suites' statuses */
async function runOnMachine(needs, start) {
  const { env, skipped, tearDown } = await prepareMachine(needs);
  try {
    const statuses = await Promise.all(start(env));
    skipped.forEach((line) => console.log(line));
    return Math.max(0, ...statuses);
  } finally {
    await tearDown();
  }
}

/** @param {Promise<number>} first a suite's status @param {() => Promise<number>} next */
async function unlessInterrupted(first, next) {
  const status = await first;
  return status > 128 ? status : next();
}

/** The tests start Node some thousand times on the same code. @param {string} node */
function shortenStarts(node) {
  process.env.NODE_COMPILE_CACHE = path.join(CACHE, 'compiled');
  // conda-forge builds Node without the start-up snapshot that other builds have. That of an empty script does as well.
  const [script, snapshot] = [path.join(CACHE, 'empty.cjs'), path.join(CACHE, 'node.snapshot')];
  fs.writeFileSync(script, '');
  step('Making a snapshot of Node', node, ['--snapshot-blob', snapshot, '--build-snapshot', script]);
  process.env.JOBDECK_TEST_SNAPSHOT = snapshot;
}

/** @param {string} node @param {string[]} filters narrow the run to the test files whose paths hold them */
export async function runTests(node, filters) {
  ensureBundle(node, 'engine');
  ensureBundle(node, 'page');
  fs.mkdirSync(CACHE, { recursive: true });
  shortenStarts(node);
  const failures = path.join(CACHE, 'failures.txt');
  fs.writeFileSync(failures, '');
  process.env.JOBDECK_TEST_FAILURES = failures;
  /** @param {string} flag lets a runner find none of the files */
  const only = (flag) => (filters.length > 0 ? [flag, ...filters] : []);
  /** @param {string} projects */
  const vitest = (projects) => [
    'vitest',
    'run',
    '--config=test/vitest.config.ts',
    `--project=${projects}`,
    ...only('--passWithNoTests'),
  ];
  const playwright = [
    'playwright',
    'test',
    '--config=test/playwright.config.ts',
    ...only('--pass-with-no-tests'),
  ];

  // These need no lab, so they run while the labs are set up.
  const withoutLabs = runTool(node, vitest('!lab'));
  // The lab tests mostly wait. The other two suites compute, and all three at once would starve tests of their time.
  const others = runOnMachine({ browser: true }, (env) => [
    ...(env.JOBDECK_TEST_LAB ? [runTool(node, vitest('lab'), env)] : []),
    ...(env.JOBDECK_TEST_BROWSER
      ? [unlessInterrupted(withoutLabs, () => runTool(node, playwright, env))]
      : []),
  ]);
  await Promise.allSettled([withoutLabs, others]);
  // The suites run side by side, so the failures of the first to end have scrolled far away.
  process.stderr.write(fs.readFileSync(failures));
  return Math.max(await withoutLabs, await others);
}

/** @param {string} node @param {string} script @param {string[]} args @param {Needs} needs */
export function runOnSlurm(node, script, args, needs) {
  ensureBundle(node, 'engine');
  if (needs.browser) ensureBundle(node, 'page');
  process.env.JOBDECK_REQUIRE_LAB = '1';
  return runOnMachine({ ...needs, onlySlurm: true }, (env) => [
    runTool(node, ['node', '--experimental-strip-types', script, ...args], env),
  ]);
}
