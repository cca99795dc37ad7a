// Gets what a checkout needs: a new enough Node, the packages, and the bundles.
// It runs on whatever Node the machine has, so it uses only old features and no packages.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const project = path.join(path.dirname(fileURLToPath(import.meta.url)), '..');
const toolchain = path.join(project, '.toolchain');
const onWindows = process.platform === 'win32';

const SOURCES = {
  engine: ['shared', 'electron', 'build', 'package.json'],
  page: ['shared', 'renderer', 'build', 'package.json'],
};

/** Under `npm install --global` or `npm pack --dry-run`, the npm that we start would inherit the opposite. */
const IN_PROJECT = ['--no-global', '--location=project', '--no-dry-run'];

export class SetupError extends Error {}

/** better-sqlite3 needs Node-API 10, which came with these versions. @param {string} version */
export function isNewEnough(version) {
  const [major = 0, minor = 0] = version.replace('v', '').split('.').map(Number);
  return major > 23 || (major === 23 && minor >= 6) || (major === 22 && minor >= 14);
}

/** Output goes to stderr, as stdout may be a command's JSON.
 * @param {string} doing @param {string} command @param {string[]} args @param {import('node:child_process').SpawnSyncOptions} [options] */
export function step(doing, command, args, options) {
  console.error(`${doing}…`);
  const { status, error } = spawnSync(command, args, { cwd: project, stdio: ['ignore', 2, 2], ...options });
  if (error) console.error(error.message);
  if (status !== 0)
    throw new SetupError(`${doing} failed. Fix the cause printed above, and run the command again.`);
}

/** @param {number} pid */
function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** @param {string} file */
function readOrEmpty(file) {
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
}

/** Keeps commands that were started side by side from installing or building at once. @param {() => void} work */
function withLock(work) {
  const lock = path.join(toolchain, 'lock');
  fs.mkdirSync(toolchain, { recursive: true });
  for (let attempt = 0; ; attempt++) {
    try {
      fs.writeFileSync(lock, String(process.pid), { flag: 'wx' });
      break;
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error;
      if (attempt === 20) console.error(`Waiting for another command, which holds ${lock}…`);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100 + Math.random() * 100);
      try {
        const owner = Number(fs.readFileSync(lock, 'utf8'));
        if (owner ? !isAlive(owner) : Date.now() - fs.statSync(lock).mtimeMs > 5000) fs.unlinkSync(lock);
      } catch {
        // Its owner has just finished.
      }
    }
  }
  try {
    work();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

/** Does the work unless the stamp, kept beside its result, says that it has been done for this input.
 * @param {string} stamp @param {string} input @param {() => void} work */
function once(stamp, input, work) {
  const digest = createHash('sha256').update(input).digest('hex');
  if (readOrEmpty(stamp) === digest) return;
  withLock(() => {
    if (readOrEmpty(stamp) === digest) return;
    work();
    fs.writeFileSync(stamp, digest);
  });
}

/** @returns {string} the path of a Node that can run Jobdeck */
export function ensureNode() {
  if (isNewEnough(process.version)) return process.execPath;
  const prefix = path.join(toolchain, 'node');
  once(path.join(prefix, '.stamp'), prefix, () => {
    if (spawnSync('micromamba', ['--version']).status !== 0) {
      throw new SetupError(
        `Jobdeck needs Node 22.14 or later, and this is ${process.version}. Install Node 24 from nodejs.org, or micromamba so that Jobdeck can get it.`,
      );
    }
    fs.rmSync(prefix, { recursive: true, force: true });
    step(`Node ${process.version} is too old. Getting Node 24 from conda-forge`, 'micromamba', [
      'create',
      '-y',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      'nodejs=24',
    ]);
  });
  return onWindows ? path.join(prefix, 'node.exe') : path.join(prefix, 'bin', 'node');
}

/** For tools that start `node` by name. @param {string} node @returns {NodeJS.ProcessEnv} */
export function toolEnvironment(node) {
  const name = Object.keys(process.env).find((key) => key.toUpperCase() === 'PATH') || 'PATH';
  return {
    ...process.env,
    [name]: [path.dirname(node), path.join(project, 'node_modules', '.bin'), process.env[name]].join(
      path.delimiter,
    ),
  };
}

/** @param {string} node */
export function ensurePackages(node) {
  once(
    path.join(project, 'node_modules', '.stamp'),
    readOrEmpty(path.join(project, 'package-lock.json')),
    () =>
      step(
        'Installing packages, which takes about a minute',
        'npm',
        [
          'ci',
          '--include=dev',
          '--ignore-scripts',
          '--prefer-offline',
          '--loglevel=error',
          '--no-audit',
          '--no-fund',
          ...IN_PROJECT,
        ],
        { env: toolEnvironment(node), shell: onWindows },
      ),
  );
}

/** @param {string} file @returns {string} */
function fingerprint(file) {
  const stats = fs.statSync(file);
  if (!stats.isDirectory()) return `${file} ${stats.size} ${stats.mtimeMs}\n`;
  return fs
    .readdirSync(file)
    .map((name) => fingerprint(path.join(file, name)))
    .join('');
}

/** @param {string} node @param {keyof typeof SOURCES} part */
export function ensureBundle(node, part) {
  const sources = [...SOURCES[part], 'package-lock.json'].map((source) =>
    fingerprint(path.join(project, source)),
  );
  // The engine's bundle holds the address of the release feed.
  const feed = (part === 'engine' && process.env.JOBDECK_UPDATE_FEED) || '';
  once(path.join(project, 'dist', `.${part}.stamp`), sources.join('') + feed, () =>
    step(`Building the ${part}`, node, [path.join('build', 'bundle.mjs'), part]),
  );
}
