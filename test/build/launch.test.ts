import { execFile } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { isNewEnough } from '../../build/toolchain.mjs';
import { PROJECT } from '../support/checkout.ts';
import { scratchFolder } from '../support/folders.ts';
import { expectServed, LAUNCHES, SERVED, standInDesktop } from '../support/stand-in-desktop.ts';

const BUILD = join(PROJECT, 'build');
const run = promisify(execFile);

test('an old Node without micromamba is told what to install', async () => {
  const checkout = scratchFolder();
  cpSync(BUILD, join(checkout, 'build'), { recursive: true });
  const pretendOld = join(checkout, 'old.cjs');
  writeFileSync(pretendOld, "Object.defineProperty(process, 'version', { value: 'v22.13.0' });");
  await expect(
    run(process.execPath, ['--require', pretendOld, join(checkout, 'build', 'launch.mjs'), 'start'], {
      env: { PATH: checkout },
    }),
  ).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^Jobdeck needs Node 22\.14 or later, and this is v22\.13\.0\. Install Node 24.*\n$/,
    ),
  });
});

test('a Node is new enough if it has Node-API 10', () => {
  const versions = ['v20.20.2', 'v22.13.1', 'v22.14.0', 'v23.5.0', 'v23.6.0', 'v24.0.0', 'v25.0.0'];
  expect(versions.filter(isNewEnough)).toEqual(['v22.14.0', 'v23.6.0', 'v24.0.0', 'v25.0.0']);
});

test.for(['9.2.0', '10.8.2'])('npm run dev says that Forge needs a newer npm than %s', async (version) => {
  const env = { ...process.env, npm_config_user_agent: `npm/${version} node/v20.20.2 linux x64` };
  await expect(run(process.execPath, [join(BUILD, 'launch.mjs'), 'dev'], { env })).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Electron Forge needs npm 10.9 or later'),
  });
});

describe.skipIf(process.platform === 'win32')('npm start', () => {
  const npmStart = (desktop, variables, ...args) =>
    desktop.launch(['npm', '--silent', 'start', '--', ...args], { cwd: PROJECT, ...variables });

  // The bundles are built by now, so the first of these also shows that a later start builds nothing.
  test.for(LAUNCHES)('%s', ([, check]) => check(npmStart));

  test.runIf(process.platform === 'linux')('without a display, says so and serves the page', async () => {
    const desktop = standInDesktop(null);
    const launched = await npmStart(desktop, { DISPLAY: '' }, '--json');
    expect(launched.stderr).toMatch(new RegExp(`^There is no display\\.\n.*ssh -L.*\n\n${SERVED}`));
    expect(JSON.parse(launched.stdout)).toEqual({ address: launched.address });
    await expectServed(launched);
    expect(desktop.read('opened')).toBe('');
  });
});
