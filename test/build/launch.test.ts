import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { commandLineFor } from '../support/cli.ts';
import { scratchFolder } from '../support/folders.ts';

const BUILD = join(import.meta.dirname, '..', '..', 'build');
const FINDER = join('electron', 'cli', 'find-electron.mjs');
const run = promisify(execFile);

test('an old Node without micromamba is told what to install', async () => {
  const checkout = scratchFolder();
  cpSync(BUILD, join(checkout, 'build'), { recursive: true });
  cpSync(join(BUILD, '..', FINDER), join(checkout, FINDER));
  const pretendOld = join(checkout, 'old.cjs');
  writeFileSync(pretendOld, "Object.defineProperty(process, 'version', { value: 'v22.12.0' });");
  await expect(
    run(process.execPath, ['--require', pretendOld, join(checkout, 'build', 'launch.mjs'), 'start'], {
      env: { PATH: checkout },
    }),
  ).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^Jobdeck needs Node 22\.13 or later, and this is v22\.12\.0\. Install Node 24.*\n$/,
    ),
  });
});

test.runIf(process.platform === 'linux').for([
  { lack: 'a display', variables: {}, cause: 'There is no display' },
  // This keeps the package from trying a download.
  {
    lack: 'Electron’s binary',
    variables: { DISPLAY: ':99', ELECTRON_OVERRIDE_DIST_PATH: '/nonexistent' },
    cause: 'Electron’s binary could not be downloaded',
  },
])('without $lack, start says so in one line and serves the page', async ({ variables, cause }) => {
  const data = scratchFolder();
  const { DISPLAY: _x, WAYLAND_DISPLAY: _wayland, ...env } = process.env;
  const launcher = spawn(process.execPath, [join(BUILD, 'launch.mjs'), 'start'], {
    env: { ...env, ...variables, JOBDECK_HOME: data },
  });
  onTestFinished(() => commandLineFor(data).run('quit'));
  const [[said], [printed]] = await Promise.all([
    once(launcher.stderr, 'data'),
    once(launcher.stdout, 'data'),
  ]);
  expect(String(said)).toBe(`${cause}, so Jobdeck is served for a browser instead of opening a window.\n`);
  expect(await (await fetch(/http\S+/.exec(printed)[0])).text()).toContain('<title>Jobdeck</title>');
});
