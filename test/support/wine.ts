// The built command line on Node for Windows, under the Wine of test/lab/wine-lab.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from './cli.ts';

const SCRIPT = join(import.meta.dirname, '..', 'lab', 'wine-lab');
const DRIVE_C = join(process.env.WINE_LAB_DIR ?? '/tmp/jobdeck-lab-wine', 'prefix', 'drive_c');

/** A path of this machine as Windows programs see it. Wine shows the whole disk as Z:. */
export function windowsPath(path) {
  return (path.startsWith(DRIVE_C) ? `C:${path.slice(DRIVE_C.length)}` : `Z:${path}`).replaceAll('/', '\\');
}

/** A user whose profile, and so the data folder, has a space and an accent in its name. Commands run in `project`. */
export function windowsUser() {
  const root = mkdtempSync(join(DRIVE_C, 'test-'));
  const profile = join(root, 'Zoë Müller');
  const data = join(profile, 'AppData', 'Jobdeck');
  const project = join(profile, `Mes études ${root.slice(-6)}`);
  mkdirSync(project, { recursive: true });
  // Wine sets USERPROFILE itself, over what it inherits.
  const setProfile = `data:text/javascript,${encodeURIComponent(`process.env.USERPROFILE = ${JSON.stringify(windowsPath(profile))}`)}`;
  let count = 0;

  /** Node for Windows cannot use a Unix pipe, so its output goes to files. */
  const node = (...args) => {
    const files = ['stdout', 'stderr'].map((stream) => join(root, `${++count}.${stream}`));
    const descriptors = files.map((file) => openSync(file, 'w'));
    const child = spawn('bash', [SCRIPT, 'node', ...args], {
      cwd: project,
      env: { ...process.env, JOBDECK_HOME: windowsPath(data), NODE_OPTIONS: `--import=${setProfile}` },
      stdio: ['ignore', ...descriptors],
    });
    descriptors.forEach((descriptor) => closeSync(descriptor));
    const printed = () => ({
      stdout: readFileSync(files[0], 'utf8'),
      stderr: readFileSync(files[1], 'utf8'),
    });
    return { printed, ended: once(child, 'exit').then(([status]) => ({ status, ...printed() })) };
  };
  const start = (...args) => node(windowsPath(CLI), ...args);
  const run = (...args) => start(...args).ended;
  return {
    profile,
    project,
    node,
    start,
    run,
    async json(...args) {
      const { stdout, stderr } = await run(...args, '--json');
      if (stdout === '') throw new Error(`jobdeck ${args.join(' ')} printed no JSON: ${stderr}`);
      return JSON.parse(stdout);
    },
    engine: () => JSON.parse(readFileSync(join(data, 'engine.json'), 'utf8')),
    async remove() {
      await run('quit');
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
