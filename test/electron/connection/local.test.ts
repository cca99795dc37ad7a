import { expect, test } from 'vitest';
import { findWindowsBash, localShellPath } from '../../../electron/connection/local.ts';
import { failureOf } from '../../support/engine.ts';

const env = { ProgramFiles: 'C:\\Program Files', PATH: 'C:\\Windows\\System32;D:\\tools\\Git\\cmd' };
const windowsWith = (files, wsl) =>
  findWindowsBash({ env, exists: (path) => files.includes(path), wslWorks: async () => wsl });

test('Windows uses Git Bash, else WSL, else says what to install', async () => {
  const [standard, portable] = ['C:\\Program Files\\Git\\bin\\bash.exe', 'D:\\tools\\Git\\bin\\bash.exe'];
  expect(await windowsWith([standard], true)).toEqual([standard, '-l']);
  expect(await windowsWith(['D:\\tools\\Git\\cmd\\git.exe', portable], true)).toEqual([portable, '-l']);
  expect(await windowsWith([], true)).toEqual(['wsl.exe', '--exec', 'bash', '-l']);
  expect(await failureOf(windowsWith(['C:\\Windows\\System32\\bash.exe'], false))).toMatchObject({
    message: expect.stringContaining('neither Git Bash nor WSL'),
    nextStep: expect.stringContaining('wsl --install'),
  });
});

test('a Windows path becomes the one that its shell sees', () => {
  expect(localShellPath('D:\\my data\\run', '/c/Users/ada')).toBe('/d/my data/run');
  expect(localShellPath('D:\\my data\\run', '/home/ada')).toBe('/mnt/d/my data/run');
  expect(localShellPath('/srv/run', '/home/ada')).toBe('/srv/run');
});
