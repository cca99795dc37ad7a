import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { extractAll } from '@electron/asar';
import { FuseState, FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { makeInstallers } from '../../build/installers.ts';
import { THREAD_ENTRIES } from '../../build/threads.mjs';
import { lab } from '../support/lab.ts';
import { button, row, test } from './support/fixtures.ts';
import { packageWithPlaceholder } from './support/placeholder-package.ts';

const { expect } = test;

test('the packaged contents sign in over ssh2, store a job and read it on a thread', async ({
  launch,
  cli,
  home,
}) => {
  test.slow();
  const packaged = await packageWithPlaceholder(home);
  await expect(makeInstallers(packaged, 'linux', process.arch)).rejects.toThrow(
    'does not hold Electron itself',
  );
  // An installer keeps this mode, with root as the owner.
  expect(statSync(packaged).mode & 0o777).toBe(0o755);
  expect(await getCurrentFuseWire(join(packaged, 'jobdeck-desktop'))).toMatchObject({
    [FuseV1Options.RunAsNode]: FuseState.DISABLE,
    [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: FuseState.DISABLE,
    [FuseV1Options.EnableNodeCliInspectArguments]: FuseState.DISABLE,
    [FuseV1Options.GrantFileProtocolExtraPrivileges]: FuseState.DISABLE,
    [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: FuseState.ENABLE,
    [FuseV1Options.OnlyLoadAppFromAsar]: FuseState.ENABLE,
  });
  const archive = join(packaged, 'resources', 'app.asar');
  const unpacked = readdirSync(`${archive}.unpacked`, { recursive: true, withFileTypes: true });
  expect(unpacked.filter((entry) => entry.isFile()).map(({ name }) => name)).toEqual([
    `linux-${process.arch}.node`,
  ]);

  // No node_modules lies above this folder, so a package that was left out cannot be found.
  const contents = join(home, 'contents');
  extractAll(archive, contents);
  expect(readdirSync(contents)).toEqual(['.vite', 'LICENSE', 'node_modules', 'package.json']);
  expect(readdirSync(join(contents, 'node_modules'))).not.toContain('electron');
  const { main } = JSON.parse(readFileSync(join(contents, 'package.json'), 'utf8'));
  // A thread has no `electron`, and its bundle must lie beside the main one.
  for (const name of Object.keys(THREAD_ENTRIES))
    expect(readFileSync(join(contents, dirname(main), `${name}.cjs`), 'utf8')).not.toMatch(
      /require\(.electron.\)/,
    );
  const { page } = await launch({ main: join(contents, main), isPackaged: true });

  const ssh = ['--host', 'lab', '--ssh-config', lab.sshConfigFile, '--transport', 'builtin'];
  expect(await cli.json('cluster', 'add', 'lab', ...ssh, '--scheduler', 'direct')).toMatchObject({
    link: 'connected',
  });
  await button(page, 'This computer').click();
  await button(page, 'Run an example job').click();
  await expect(row(page, 'estimate-pi')).toContainText('Succeeded');
  await button(page, 'History').click();
  await expect(page.getByRole('heading', { name: 'History' })).toBeVisible();
  await expect(button(page, 'estimate-pi')).toBeVisible();
});
