import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { laptopFolder, transfersOf, treeOf } from '../../support/transfers.ts';

function onThisComputer() {
  const app = startEngine();
  return { app, files: transfersOf(app.api, 'local') };
}

test('this computer’s folders are listed, folders first and numbers in order', async () => {
  const { api } = startEngine();
  const folder = laptopFolder({ run10: 'abc', run9: '', 'z/x': '' });
  const { entries, trail } = await api.listFolder({ cluster: 'local', path: join(folder, 'run9') });
  expect(entries.map(({ name, kind, bytes }) => [name, kind, bytes])).toEqual([
    ['z', 'folder', 0],
    ['run9', 'file', 0],
    ['run10', 'file', 3],
  ]);
  expect(trail.at(-1).path).toBe(folder);
  expect(await failureOf(api.listFolder({ cluster: 'local', path: '~/absent' }))).toMatchObject({
    code: 'not-found',
  });
});

test('a local job gets its inputs, and has its outputs fetched by the time a wait returns', async () => {
  const { app } = onThisComputer();
  const [laptop, workdir] = [laptopFolder({ 'in.txt': 'abc' }), laptopFolder({ 'there.txt': 'd' })];
  const inputs = [{ from: join(laptop, 'in.txt'), to: 'data/in.txt' }, { from: join(workdir, 'there.txt') }];
  const job = await app.submit('local', 'mkdir out; cat data/in.txt there.txt >out/all', {
    workdir,
    outputs: ['out/all'],
    files: { inputs, fetchTo: join(laptop, 'new') },
  });
  expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
  expect(treeOf(join(laptop, 'new'))).toEqual({ 'out/all': 'abcd' });
});

test('a link in the receiving folder is never written through', async () => {
  const { files } = onThisComputer();
  const source = laptopFolder({ 'out/file': 'new', 'out/sub/file': 'new' });
  const [chosen, outside] = [laptopFolder({ 'out/other': '' }), laptopFolder({ file: 'precious' })];
  symlinkSync(outside, join(chosen, 'out/sub'));
  symlinkSync(join(outside, 'file'), join(chosen, 'out/file'));
  expect((await files.download([join(source, 'out')], chosen, 'replace')).failure.message).toMatch(
    /symbolic link/,
  );
  await files.download([join(source, 'out/file')], join(chosen, 'out'), 'replace');
  expect(treeOf(join(chosen, 'out'))).toMatchObject({ file: 'new' });
  expect(treeOf(outside)).toEqual({ file: 'precious' });
});

test('a folder is never replaced by a file, and two files cannot share a name', async () => {
  const { files } = onThisComputer();
  const [source, chosen] = [laptopFolder({ 'a/x': '1', 'b/x': '2' }), laptopFolder({ 'x/kept': '' })];
  const paths = [join(source, 'a/x'), join(source, 'b/x')];
  expect((await files.upload([paths[0]], chosen, 'replace')).failure.message).toMatch(/in the way of a file/);
  expect((await files.upload(paths, laptopFolder())).failure.message).toMatch(/would become x/);
  expect(treeOf(chosen)).toEqual({ 'x/kept': '' });
});

test('empty folders arrive, and a call sent twice is one transfer', async () => {
  const { app, files } = onThisComputer();
  const [source, folder] = [laptopFolder(), laptopFolder()];
  mkdirSync(join(source, 'a/empty'), { recursive: true });
  const call = { key: randomKey(), cluster: 'local', items: [{ from: join(source, 'a') }], folder };
  const first = await files.ended(app.api.upload(call));
  expect(await app.api.upload(call)).toEqual(first);
  expect(readdirSync(join(folder, 'a'))).toEqual(['empty']);
});

test.for([{ from: 'relative.txt' }, { from: '/a', to: '../b' }, { from: '/a', to: '/b' }])(
  'the input %j is refused at the door',
  async (input) => {
    const { app } = onThisComputer();
    expect(await failureOf(app.submit('local', 'true', { files: { inputs: [input] } }))).toMatchObject({
      code: 'invalid',
    });
  },
);
