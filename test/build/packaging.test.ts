import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sign } from '@electron/windows-sign';
import { validateConfiguration } from 'app-builder-lib/out/util/config/config.js';
import { expect, test } from 'vitest';
import { installerConfig } from '../../build/installers.ts';
import { fitPackages } from '../../build/package-contents.ts';
import { signingOptions } from '../../build/signing.ts';
import { PROJECT } from '../support/checkout.ts';
import { scratchFolder } from '../support/folders.ts';

const NOTARY = { APPLE_ID: 'id', APPLE_APP_SPECIFIC_PASSWORD: 'password', APPLE_TEAM_ID: 'team' };

test('without credentials, or with the empty ones of CI, only a Mac app is signed, and ad hoc', () => {
  for (const env of [{}, { APPLE_SIGNING_IDENTITY: '', APPLE_ID: '', WINDOWS_CERTIFICATE_FILE: '' }])
    expect(signingOptions(env)).toEqual({ osxSign: expect.objectContaining({ identity: '-' }) });
});

test('credentials are taken from the environment, and a failure to sign stops the build', () => {
  const windows = { WINDOWS_CERTIFICATE_FILE: 'a.pfx', WINDOWS_CERTIFICATE_PASSWORD: 'word' };
  expect(signingOptions({ APPLE_SIGNING_IDENTITY: 'Lab', ...NOTARY, ...windows })).toEqual({
    osxSign: { identity: 'Lab', continueOnError: false },
    osxNotarize: { appleId: 'id', appleIdPassword: 'password', teamId: 'team' },
    windowsSign: { certificateFile: 'a.pfx', certificatePassword: 'word', continueOnError: false },
  });
});

test.skipIf(process.platform === 'win32')(
  'a key in a token or a cloud service signs the app and the installer alike',
  async () => {
    const folder = scratchFolder();
    const standIn = join(folder, 'signtool');
    writeFileSync(
      standIn,
      '#!/bin/sh\nIFS="|"; printf "%s\\n" "$*" >>"$0.calls"; case $* in *refused*) exit 1; esac',
      { mode: 0o755 },
    );
    const env = {
      WINDOWS_SIGNTOOL_PATH: standIn,
      WINDOWS_SIGN_WITH_PARAMS: '/tr http://time.invalid /dlib "C:\\Signing Client\\a.dll" /dmdf a.json',
    };
    const { signtoolOptions, forceCodeSigning } = installerConfig(env).win;
    await sign({ ...signingOptions(env).windowsSign, files: ['app.exe'] });
    await signtoolOptions.sign({ path: 'setup.exe' });
    const call =
      'sign|/td|sha256|/fd|sha256|/tr|http://time.invalid|/dlib|C:\\Signing Client\\a.dll|/dmdf|a.json';
    expect(readFileSync(`${standIn}.calls`, 'utf8')).toBe(`${call}|app.exe\n${call}|setup.exe\n`);
    await expect(signtoolOptions.sign({ path: 'refused.exe' })).rejects.toThrow('exited with code 1');
    expect(forceCodeSigning).toBe(true);
    expect(() => installerConfig({ ...env, WINDOWS_CERTIFICATE_FILE: 'a.pfx' })).toThrow('not both');
  },
);

test('half of a set of credentials is refused', () => {
  expect(() => signingOptions({ ...NOTARY, APPLE_TEAM_ID: '' })).toThrow('also needs APPLE_TEAM_ID');
  expect(() => signingOptions(NOTARY)).toThrow('also needs APPLE_SIGNING_IDENTITY');
  expect(() => signingOptions({ WINDOWS_CERTIFICATE_PASSWORD: 'word' })).toThrow('WINDOWS_CERTIFICATE_FILE');
});

test('a package for Windows has its own SQLite, and finds Pageant’s helper outside the archive', async () => {
  const folder = scratchFolder();
  const inCopy = (path) => join(folder, 'node_modules', path);
  for (const path of ['better-sqlite3/prebuilds', 'ssh2/util', 'ssh2/lib/agent.js'])
    cpSync(join(PROJECT, 'node_modules', path), inCopy(path), { recursive: true });
  await fitPackages(folder, 'win32', 'x64');
  expect(readdirSync(inCopy('better-sqlite3/prebuilds'))).toEqual(['win32-x64.node']);
  expect(existsSync(inCopy('ssh2/util/pagent.exe'))).toBe(true);
  expect(readFileSync(inCopy('ssh2/lib/agent.js'), 'utf8')).toMatch(/EXEPATH = .*'app\.asar\.unpacked'/);
});

test('electron-builder accepts the installers’ configuration, with and without a certificate', async () => {
  for (const env of [
    {},
    { WINDOWS_CERTIFICATE_FILE: 'a.pfx', WINDOWS_CERTIFICATE_PASSWORD: 'word' },
    { WINDOWS_SIGN_WITH_PARAMS: '/a' },
  ])
    await expect(validateConfiguration(installerConfig(env), { isEnabled: false })).resolves.toBeUndefined();
  await expect(validateConfiguration({ nsis: { perMachin: false } }, { isEnabled: false })).rejects.toThrow(
    'nsis',
  );
});
