// Sets this machine up for the tests, and says which suites it cannot run.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { project, SetupError, step } from './toolchain.mjs';

const LAB = path.join(project, 'test', 'lab', 'slurm-lab');
const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe', 'msedge.exe'];

const isRootOnDebian = () =>
  process.getuid !== undefined && process.getuid() === 0 && fs.existsSync('/etc/debian_version');

function findBrowser() {
  const onPath = (process.env.PATH || '')
    .split(path.delimiter)
    .flatMap((folder) => BROWSERS.map((name) => path.join(folder, name)));
  const elsewhere = [
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
  ];
  return process.env.JOBDECK_TEST_BROWSER || [...onPath, ...elsewhere].find((file) => fs.existsSync(file));
}

/** @param {string} suites @param {string} cause */
function skip(suites, cause) {
  if (process.env.JOBDECK_REQUIRE_LAB) throw new SetupError(`${suites} are required, but ${cause}.`);
  return `Skipped: ${suites}, as ${cause}.`;
}

/** @param {{ browser: boolean }} needs
 * @returns {{ env: NodeJS.ProcessEnv, skipped: string[], tearDown: () => void }} */
export function prepareMachine(needs) {
  /** @type {NodeJS.ProcessEnv} */
  const env = {};
  const skipped = [];
  if (needs.browser) {
    if (!findBrowser() && isRootOnDebian()) step('Installing Chromium', 'bash', [LAB, 'install', 'chromium']);
    env.JOBDECK_TEST_BROWSER = findBrowser();
    if (!env.JOBDECK_TEST_BROWSER)
      skipped.push(skip('the end-to-end tests', 'no Chromium was found (set JOBDECK_TEST_BROWSER)'));
  }
  if (!isRootOnDebian()) {
    skipped.push(skip('the tests against real Slurm and sshd (*.lab.*)', 'the lab needs root on Debian'));
    return { env, skipped, tearDown: () => {} };
  }
  const wasUp = spawnSync('bash', [LAB, 'status']).status === 0;
  const sshPackages = [
    'libpam-oath',
    'zsh',
    'tcsh',
    'fish',
    'openssl',
    'socat',
    'krb5-kdc',
    'krb5-admin-server',
    'krb5-user',
  ];
  step('Checking the packages for the SSH tests', 'bash', [LAB, 'install', ...sshPackages]);
  step('Starting the Slurm lab', 'bash', [LAB, 'up']);
  return {
    env: { ...env, JOBDECK_TEST_LAB: '1' },
    skipped,
    tearDown: () => (wasUp ? undefined : step('Stopping the Slurm lab', 'bash', [LAB, 'down'])),
  };
}
