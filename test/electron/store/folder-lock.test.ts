import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../../electron/engine/engine.ts';
import { lockFolder } from '../../../electron/store/folder-lock.ts';
import { startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

test('a folder has one engine at a time', async () => {
  const first = startEngine();
  expect(Engine.open(first.folder, () => {})).toBeNull();
  await first.close();
  expect(await startEngine({ folder: first.folder }).api.listJobs({})).toEqual([]);
});

test('another process holds a folder until it dies, however it dies', async () => {
  const folder = scratchFolder();
  const module = new URL('../../../electron/store/folder-lock.ts', import.meta.url).href;
  const code = `const { lockFolder } = await import(process.argv[1]);
    globalThis.unlock = lockFolder(process.argv[2]);
    console.log(typeof unlock);
    process.stdin.resume();`;
  const owner = spawn(process.execPath, [
    '--experimental-strip-types',
    '--input-type=module',
    '-e',
    code,
    module,
    folder,
  ]);
  onTestFinished(() => owner.kill());
  expect(String(await once(owner.stdout, 'data'))).toBe('function\n');
  expect(lockFolder(folder)).toBeNull();
  owner.kill('SIGKILL');
  await once(owner, 'exit');
  const unlock = lockFolder(folder);
  expect(unlock).toBeTypeOf('function');
  unlock();
});
