import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { copyCheckout, PROJECT } from '../support/checkout.ts';
import { commandLineFor } from '../support/cli.ts';
import { scratchFolder } from '../support/folders.ts';

const run = promisify(execFile);
const INSTALL_MS = 900_000;
// A user's terminal has none of the variables that `npm test` sets.
const terminal = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_(registry|cache)$)|NODE_ENV$)/.test(name)),
);

/** With the real home, for npm's settings and cache, and as on a computer that cannot compile addons. */
function npm(cwd, ...args) {
  return run('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd,
    env: { ...terminal, HOME: userInfo().homedir, NODE_GYP_FORCE_PYTHON: '/nonexistent' },
  });
}

async function fromTarball(folder) {
  const checkout = copyCheckout(scratchFolder(), { withPackages: true });
  const tarball = join(checkout, (await npm(checkout, 'pack')).stdout.trim().split('\n').at(-1));
  await npm(folder, 'install', '--global', '--prefix', folder, tarball);
  return join(folder, 'bin', 'jobdeck');
}

async function gitUrl() {
  const cwd = copyCheckout(scratchFolder());
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.org'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'All']])
    await run('git', args, { cwd });
  return `git+${pathToFileURL(cwd).href}`;
}

async function fromGit(folder) {
  writeFileSync(join(folder, 'package.json'), '{}');
  await npm(folder, 'install', await gitUrl());
  return join(folder, 'node_modules', '.bin', 'jobdeck');
}

test('the lock file says that better-sqlite3 needs no build', () => {
  const { packages } = JSON.parse(readFileSync(join(PROJECT, 'package-lock.json'), 'utf8'));
  const advice = 'npm drops this field when it rewrites the file. Put it back, or `npm ci` needs a compiler';
  expect(packages['node_modules/better-sqlite3'].gypfile, advice).toBe(false);
});

// On Windows, npm and the installed command are .cmd files, which need a shell.
describe.skipIf(process.platform === 'win32')('not on Windows', () => {
  test.for([
    ['a tarball', fromTarball],
    ['a git URL', fromGit],
  ])(
    'installed from %s, jobdeck follows a job and serves the page',
    { timeout: INSTALL_MS },
    async ([, install]) => {
      const cwd = scratchFolder();
      const program = await install(cwd);
      // The last keeps Electron's package from trying a download.
      const env = {
        ...terminal,
        JOBDECK_HOME: join(cwd, 'data'),
        DISPLAY: ':99',
        ELECTRON_OVERRIDE_DIST_PATH: cwd,
      };
      const jobdeck = async (...args) => (await run(program, args, { cwd, env })).stdout;
      onTestFinished(() => jobdeck('quit'));

      writeFileSync(join(cwd, 'job.sh'), 'echo $((6 * 7))');
      const { id } = JSON.parse(await jobdeck('submit', 'job.sh', '--json'));
      expect(await jobdeck('logs', id, '--follow')).toBe('42\n');
      expect(JSON.parse(await jobdeck('wait', id, '--json')).state).toBe('succeeded');

      const alone = spawn(program, { cwd, env });
      const [[said], [printed]] = await Promise.all([once(alone.stderr, 'data'), once(alone.stdout, 'data')]);
      expect(String(said)).toMatch(/^Electron’s binary could not be downloaded, so Jobdeck is served/);
      const address = /http\S+/.exec(printed)[0];
      const [, script] = /<script [^>]*src="([^"]+)"/.exec(await (await fetch(address)).text());
      expect(await (await fetch(new URL(script, address))).text()).toContain('Run an example job');
    },
  );

  test('a global install from git, which npm would leave broken, names the option that mends it', async () => {
    const cwd = scratchFolder();
    await expect(npm(cwd, 'install', '--global', '--prefix', cwd, await gitUrl())).rejects.toThrow(
      'needs --install-links',
    );
  });

  /** Runs `jobdeck` alone, with a shell script where Electron's package looks for its binary. */
  function withProgram(script) {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'electron'), `#!/bin/sh\n${script}`);
    chmodSync(join(folder, 'electron'), 0o755);
    const env = { DISPLAY: ':99', ELECTRON_OVERRIDE_DIST_PATH: folder, ELECTRON_RUN_AS_NODE: '1' };
    const cli = commandLineFor(join(folder, 'data'), { env });
    onTestFinished(() => cli.run('quit'));
    return { cli, folder };
  }

  test.runIf(process.platform === 'linux')('jobdeck alone hands the app to Electron', async () => {
    const { cli, folder } = withProgram('echo "$1 [$ELECTRON_RUN_AS_NODE]" >"$JOBDECK_HOME.started"');
    expect(await cli.run()).toEqual({ status: 0, stdout: '', stderr: '' });
    await expect
      .poll(() => readFileSync(join(folder, 'data.started'), 'utf8'))
      .toBe(`${join(PROJECT, 'dist', 'build', 'main.cjs')} []\n`);
  });

  test.runIf(process.platform === 'linux')('an Electron that cannot start leads to the browser', async () => {
    const alone = withProgram('exit 127').cli.start();
    const [[said]] = await Promise.all([once(alone.stderr, 'data'), once(alone.stdout, 'data')]);
    expect(String(said)).toMatch(/^Electron ended as it started \(status 127\), so Jobdeck is served/);
  });
});
