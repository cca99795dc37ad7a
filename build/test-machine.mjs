// Sets this machine up for the tests, and says which suites it cannot run.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { run } from './run.mjs';
import { project, SetupError, step } from './toolchain.mjs';

/** @typedef {{ browser: boolean, onlySlurm?: boolean, packages?: string[] }} Needs */

/** @param {string} label @param {string} file */
const labNamed = (label, file) => ({ label, script: path.join(project, 'test', 'lab', file) });
const SLURM_LAB = labNamed('Slurm', 'slurm-lab');
const CHROOT_LABS = [
  labNamed('Grid Engine', 'sge-lab'),
  labNamed('HTCondor', 'condor-lab'),
  labNamed('newer Slurm', 'newer-slurm-lab'),
];
const WINE_LAB = labNamed('Wine', 'wine-lab');
const TEST_PACKAGES = [
  'libpam-oath',
  'zsh',
  'tcsh',
  'fish',
  'openssl',
  'socat',
  'rsync',
  'krb5-kdc',
  'krb5-admin-server',
  'krb5-user',
  'busybox',
  'original-awk',
  'bindfs',
  'libfaketime',
  'quota',
  'e2fsprogs',
];
/** The headless shell comes first, as the tests take a third less time in it. */
const BROWSERS = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'chrome.exe',
  'msedge.exe',
];

const isRootOnDebian = () =>
  process.getuid !== undefined && process.getuid() === 0 && fs.existsSync('/etc/debian_version');

function findBrowser() {
  const folders = (process.env.PATH || '').split(path.delimiter);
  const onPath = BROWSERS.flatMap((name) => folders.map((folder) => path.join(folder, name)));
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

/** @param {string} doing @param {string[]} packages */
function install(doing, packages) {
  step(doing, 'bash', [SLURM_LAB.script, 'install', ...packages]);
}

/** @param {{ script: string }[]} labs */
async function stopLabs(labs) {
  const statuses = await Promise.all(
    labs.map(({ script }) => run('bash', [script, 'down'], { stdio: ['ignore', 2, 2] })),
  );
  const failed = labs.filter((_, at) => statuses[at] !== 0);
  if (failed.length > 0)
    throw new SetupError(`Not stopped: ${failed.map(({ script }) => script).join(', ')}. See above.`);
}

/** @param {Needs} needs @returns {Promise<() => Promise<void>>} stops the labs that were not up before */
async function startLabs(needs) {
  const chrootLabs = needs.onlySlurm ? [] : CHROOT_LABS;
  const labs = needs.onlySlurm ? [SLURM_LAB] : [SLURM_LAB, WINE_LAB, ...chrootLabs];
  const ours = labs.filter(({ script }) => spawnSync('bash', [script, 'status']).status !== 0);
  try {
    // These have their own Debian, so they can be built while this one installs. The `up` below waits for them.
    for (const { script } of chrootLabs) spawn('bash', [script, 'up'], { stdio: 'ignore' }).unref();
    const browser = needs.browser && !findBrowser() ? ['chromium-headless-shell'] : [];
    install('Checking the packages for the tests', [...browser, ...(needs.packages ?? TEST_PACKAGES)]);
    for (const { label, script } of labs) step(`Starting the ${label} lab`, 'bash', [script, 'up']);
  } catch (error) {
    await stopLabs(ours);
    throw error;
  }
  return () => stopLabs(ours);
}

/** @param {Needs} needs
 * @returns {Promise<{ env: NodeJS.ProcessEnv, skipped: string[], tearDown: () => Promise<void> }>} */
export async function prepareMachine(needs) {
  const hasLabs = isRootOnDebian();
  const tearDown = hasLabs ? await startLabs(needs) : async () => {};
  /** @type {NodeJS.ProcessEnv} */
  const env = hasLabs ? { JOBDECK_TEST_LAB: '1' } : {};
  const skipped = [];
  if (needs.browser) {
    env.JOBDECK_TEST_BROWSER = findBrowser();
    if (!env.JOBDECK_TEST_BROWSER)
      skipped.push(skip('the end-to-end tests', 'no Chromium was found (set JOBDECK_TEST_BROWSER)'));
  }
  if (!hasLabs)
    skipped.push(
      skip('the tests against real schedulers and sshd (*.lab.*)', 'the labs need root on Debian'),
    );
  return { env, skipped, tearDown };
}
