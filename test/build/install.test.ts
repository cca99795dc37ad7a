import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { copyCheckout, PROJECT } from '../support/checkout.ts';
import { scratchFolder } from '../support/folders.ts';
import { LAUNCHES, SERVED, SHOWS_WINDOW, standInDesktop, terminal } from '../support/stand-in-desktop.ts';

const run = promisify(execFile);
const INSTALL_MS = 900_000;

/** With the real home, for npm's settings and cache, and as on a computer that cannot compile addons. */
function npm(cwd, ...args) {
  return run('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd,
    env: { ...terminal, HOME: userInfo().homedir, NODE_GYP_FORCE_PYTHON: '/nonexistent' },
  });
}

/** Packs this checkout, which is built already. The install from git shows that packing builds what is missing. */
async function fromTarball(folder) {
  const { stdout } = await npm(PROJECT, 'pack', '--pack-destination', folder);
  await npm(
    folder,
    'install',
    '--global',
    '--prefix',
    folder,
    join(folder, stdout.trim().split('\n').at(-1)),
  );
  return join(folder, 'bin', 'jobdeck');
}

async function gitUrl(cwd) {
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.org'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'All']])
    await run('git', args, { cwd });
  return `git+${pathToFileURL(cwd).href}`;
}

async function fromGit(folder) {
  writeFileSync(join(folder, 'package.json'), '{}');
  await npm(folder, 'install', await gitUrl(copyCheckout(scratchFolder())));
  return join(folder, 'node_modules', '.bin', 'jobdeck');
}

test('the lock file says that better-sqlite3 needs no build', () => {
  const { packages } = JSON.parse(readFileSync(join(PROJECT, 'package-lock.json'), 'utf8'));
  const advice = 'npm drops this field when it rewrites the file. Put it back, or `npm ci` needs a compiler';
  expect(packages['node_modules/better-sqlite3'].gypfile, advice).toBe(false);
});

async function expectWorking(program) {
  const desktop = standInDesktop(null);
  const jobdeck = async (...args) =>
    (await run(program, args, { cwd: desktop.home, env: desktop.env })).stdout;
  const { stderr, address } = await desktop.launch([program]);
  expect(stderr).toContain(SERVED);
  const [, script] = /<script [^>]*src="([^"]+)"/.exec(await (await fetch(address)).text());
  expect(await (await fetch(new URL(script, address))).text()).toContain('Run an example job');

  writeFileSync(join(desktop.home, 'job.sh'), 'echo $((6 * 7))');
  const { id } = JSON.parse(await jobdeck('submit', 'job.sh', '--json'));
  expect(await jobdeck('logs', id, '--follow')).toBe('42\n');
  expect(JSON.parse(await jobdeck('wait', id, '--json')).state).toBe('succeeded');
}

// On Windows, npm and the installed command are .cmd files, which need a shell.
describe.skipIf(process.platform === 'win32')('not on Windows', { timeout: INSTALL_MS }, () => {
  describe('installed from a tarball, jobdeck', () => {
    let program;
    beforeAll(async () => void (program = await fromTarball(scratchFolder())), INSTALL_MS);

    test('follows a job and serves the page', () => expectWorking(program));
    test.for(LAUNCHES)('%s', ([, check]) =>
      check((desktop, variables) => desktop.launch([program], variables)),
    );
  });

  test('installed from a git URL, jobdeck follows a job and serves the page', async () => {
    await expectWorking(await fromGit(scratchFolder()));
  });

  test('a global install from git, which npm would leave broken, names the option that fixes it', async () => {
    // Without its dependencies, which npm would install before it runs the script that refuses.
    const { name, version, scripts } = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8'));
    const [clone, cwd] = [scratchFolder(), scratchFolder()];
    writeFileSync(join(clone, 'package.json'), JSON.stringify({ name, version, scripts }));
    cpSync(join(PROJECT, 'build'), join(clone, 'build'), { recursive: true });
    await expect(npm(cwd, 'install', '--global', '--prefix', cwd, await gitUrl(clone))).rejects.toThrow(
      'needs --install-links',
    );
  });

  test('in a fresh checkout, npm start builds the app once', async () => {
    const cwd = copyCheckout(scratchFolder(), { withPackages: true });
    const { launch } = standInDesktop(SHOWS_WINDOW);
    const start = () => launch(['npm', '--silent', 'start'], { cwd });
    expect(await start()).toMatchObject({
      stdout: 'Jobdeck is open.\n',
      stderr: expect.stringMatching(/^Building the engine…\n[^]*Building the page…\n/),
    });
    expect(await start()).toMatchObject({ stdout: 'Jobdeck is open.\n', stderr: 'Opening Jobdeck…\n' });
  });
});
