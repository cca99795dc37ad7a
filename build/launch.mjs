// The entry point of every npm script: sets up what is missing, then runs the task on a Node that can.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findElectron, servedInstead } from '../electron/cli/find-electron.mjs';
import { prepareMachine } from './test-machine.mjs';
import {
  ensureBundle,
  ensureNode,
  ensurePackages,
  project,
  SetupError,
  toolEnvironment,
} from './toolchain.mjs';

/** @typedef {import('./test-machine.mjs').Needs} Needs */

/** @param {string} command @param {string[]} args @param {import('node:child_process').SpawnOptions} options
 * @returns {Promise<number>} its exit status */
function run(command, args, options) {
  const child = spawn(command, args, { stdio: 'inherit', ...options });
  /** @type {NodeJS.Signals[]} */
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  signals.forEach((signal) => process.on(signal, () => child.kill(signal)));
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('exit', (status, signal) =>
      resolve(signal ? 128 + os.constants.signals[signal] : Number(status)),
    );
  });
}

/** @param {string} node @param {string[]} words @param {NodeJS.ProcessEnv} [env] */
function runTool(node, [tool = '', ...args], env) {
  return run(tool, args, {
    cwd: project,
    env: { ...toolEnvironment(node), ...env },
    shell: process.platform === 'win32',
  });
}

/** @param {string} node @param {string[]} args */
function runJobdeck(node, args) {
  ensureBundle(node, 'engine');
  if (args.length === 0 || args[0] === 'serve') ensureBundle(node, 'page');
  // npm moves to the project's folder, but the user's paths are relative to where they were.
  const cwd = (process.env.npm_lifecycle_event === 'jobdeck' && process.env.INIT_CWD) || process.cwd();
  // The user's jobs should not inherit npm's variables.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
  return run(node, [path.join(project, 'dist', 'build', 'cli.cjs'), ...args], { cwd, env });
}

/** @param {string} node @param {string[]} args */
function start(node, args) {
  const found = findElectron(node, project);
  if ('program' in found) return runTool(node, ['electron-forge', 'start']);
  console.error(servedInstead(found.obstacle));
  return runJobdeck(node, ['serve', ...args]);
}

/** @param {string} node */
async function prepare(node) {
  ensureBundle(node, 'engine');
  ensureBundle(node, 'page');
  return 0;
}

/** @param {string} node @param {Needs} needs
 * @param {(env: NodeJS.ProcessEnv) => string[][]} suites */
async function runSuites(node, needs, suites) {
  ensureBundle(node, 'engine');
  if (needs.browser) ensureBundle(node, 'page');
  const { env, skipped, tearDown } = prepareMachine(needs);
  let worst = 0;
  try {
    for (const suite of suites(env))
      if (worst < 128) worst = Math.max(worst, await runTool(node, suite, env));
  } finally {
    tearDown();
  }
  skipped.forEach((line) => console.log(line));
  return worst;
}

/** @param {string} node @param {string} script @param {string[]} args @param {Needs} needs */
function runOnSlurm(node, script, args, needs) {
  process.env.JOBDECK_REQUIRE_LAB = '1';
  return runSuites(node, { ...needs, onlySlurm: true }, () => [
    ['node', '--experimental-strip-types', script, ...args],
  ]);
}

/** @type {Record<string, (node: string, args: string[]) => Promise<number>>} */
const TASKS = {
  start,
  jobdeck: runJobdeck,
  prepare,
  dist: (node, args) => runTool(node, ['node', '--experimental-strip-types', 'build/dist.ts', ...args]),
  exec: (node, args) => runTool(node, args),
  // Arguments narrow the run to the test files whose paths hold them.
  test: (node, filters) =>
    runSuites(node, { browser: true }, (env) => [
      [
        'vitest',
        'run',
        '--config',
        'test/vitest.config.ts',
        ...(filters.length > 0 ? ['--passWithNoTests', ...filters] : []),
      ],
      ...(env.JOBDECK_TEST_BROWSER
        ? [
            [
              'playwright',
              'test',
              '--config',
              'test/playwright.config.ts',
              ...(filters.length > 0 ? ['--pass-with-no-tests', ...filters] : []),
            ],
          ]
        : []),
    ]),
  chaos: (node, args) => runOnSlurm(node, 'test/chaos/run.ts', args, { browser: false }),
  bench: (node, args) =>
    runOnSlurm(node, 'test/bench/run.ts', args, { browser: true, packages: ['sview', 'xvfb', 'xauth'] }),
};

/** npm would link the global package to its temporary clone, delete the clone, and leave a command that is broken.
 * @param {NodeJS.ProcessEnv} env */
function refuseGlobalGitInstall(env) {
  if (env._PACOTE_NO_PREPARE_ && env.npm_config_global === 'true' && env.npm_config_install_links !== 'true')
    throw new SetupError(
      'To install Jobdeck globally from a git URL, npm needs --install-links. Add that and run it again.',
    );
}

async function main() {
  const [name = '', ...args] = process.argv.slice(2);
  const task = TASKS[name];
  if (!task) throw new SetupError(`Usage: launch.mjs ${Object.keys(TASKS).join('|')} [ARGUMENT...]`);
  if (name === 'prepare') refuseGlobalGitInstall(process.env);
  const node = ensureNode();
  // npm runs `prepare` at the end of its own installs, which must not start another.
  if (name !== 'prepare' || !fs.existsSync(path.join(project, 'node_modules', 'vite'))) ensurePackages(node);
  return task(node, args);
}

main().then(
  (status) => process.exit(status),
  (error) => {
    console.error(error instanceof SetupError ? error.message : error);
    process.exit(1);
  },
);
