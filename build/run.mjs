// Runs programs for the npm scripts, passing signals on to them.
import { spawn } from 'node:child_process';
import os from 'node:os';
import { project, toolEnvironment } from './toolchain.mjs';

/** @typedef {import('node:child_process').SpawnOptions} SpawnOptions */

/** @param {string} command @param {string[]} args @param {SpawnOptions} options
 * @returns {Promise<number>} its exit status */
export function run(command, args, options) {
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

/** Runs a program of the project's packages.
 * @param {string} node @param {string[]} words @param {NodeJS.ProcessEnv} [env] */
export function runTool(node, [tool = '', ...args], env) {
  return run(tool, args, {
    cwd: project,
    env: { ...toolEnvironment(node), ...env },
    shell: process.platform === 'win32',
  });
}
