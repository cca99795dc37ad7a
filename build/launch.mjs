// The entry point of every npm script: sets up what is missing, then runs the task on a Node that can.
import fs from 'node:fs';
import path from 'node:path';
import { run, runTool } from './run.mjs';
import { runOnSlurm, runTests } from './suites.mjs';
import { ensureBundle, ensureNode, ensurePackages, project, SetupError } from './toolchain.mjs';

const DOWNLOAD_SETTING = /^npm_config_(electron_.*|proxy|https_proxy|noproxy)$/;
/** Electron's downloader ignores HTTPS_PROXY without this. */
const USE_PROXY = { ELECTRON_GET_USE_PROXY: '1' };

/** @param {string} node @param {string[]} args */
function runJobdeck(node, args) {
  const [command = 'start'] = args;
  ensureBundle(node, 'engine');
  if (command === 'start' || command === 'serve') ensureBundle(node, 'page');
  // npm moves to the project's folder, but the user's paths are relative to where they were.
  const cwd = (process.env.npm_lifecycle_event === 'jobdeck' && process.env.INIT_CWD) || process.cwd();
  // The user's jobs should not inherit npm's variables, but Electron's download needs a few.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !name.startsWith('npm_') || (command === 'start' && DOWNLOAD_SETTING.test(name)),
    ),
  );
  return run(node, [path.join(project, 'dist', 'build', 'cli.cjs'), ...args], { cwd, env });
}

/** Forge's development server, which reloads the page as it is edited. @param {string} node @param {string[]} args */
function dev(node, args) {
  const [, major, minor] = (/^npm\/(\d+)\.(\d+)/.exec(process.env.npm_config_user_agent || '') || []).map(
    Number,
  );
  if (Number(major) < 10 || (major === 10 && Number(minor) < 9))
    throw new SetupError(
      `Electron Forge needs npm 10.9 or later, and this is ${major}.${minor}. Run "npx npm@11 run dev", or "npm start", which needs no Forge.`,
    );
  console.error('Starting the development server. If no window opens, "npm start" says why.');
  return runTool(node, ['electron-forge', 'start', ...args], USE_PROXY);
}

/** @param {string} node */
async function prepare(node) {
  ensureBundle(node, 'engine');
  ensureBundle(node, 'page');
  return 0;
}

/** @type {Record<string, (node: string, args: string[]) => Promise<number>>} */
const TASKS = {
  start: (node, args) => runJobdeck(node, ['start', ...args]),
  dev,
  jobdeck: runJobdeck,
  prepare,
  dist: (node, args) =>
    runTool(node, ['node', '--experimental-strip-types', 'build/dist.ts', ...args], USE_PROXY),
  exec: (node, args) => runTool(node, args),
  test: runTests,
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
