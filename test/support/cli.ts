import { spawn } from 'node:child_process';
import { join } from 'node:path';

export const CLI = join(import.meta.dirname, '..', '..', 'dist', 'build', 'cli.cjs');
const snapshot = process.env.JOBDECK_TEST_SNAPSHOT;
/** The arguments with which Node runs it. `npm test` makes the snapshot, from which Node starts sooner. */
export const RUN_CLI = snapshot ? ['--snapshot-blob', snapshot, CLI] : [CLI];

/** The built command line on one data folder. */
export function commandLineFor(dataFolder, { cwd, env } = {}) {
  const start = (...args) =>
    spawn(process.execPath, [...RUN_CLI, ...args], {
      cwd,
      env: { ...process.env, ...env, JOBDECK_HOME: dataFolder },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
  const run = (...args) =>
    new Promise((resolve, reject) => {
      const child = start(...args);
      const output = { stdout: '', stderr: '' };
      for (const stream of ['stdout', 'stderr'])
        child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
      child.once('error', reject);
      child.once('close', (status) => resolve({ status, ...output }));
    });
  const json = async (...args) => {
    const { stdout, stderr } = await run(...args, '--json');
    if (stdout === '') throw new Error(`jobdeck ${args.join(' ')} printed no JSON: ${stderr}`);
    return JSON.parse(stdout);
  };
  return { start, run, json };
}
