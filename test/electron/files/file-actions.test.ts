import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { MAX_EDITED_BYTES } from '../../../shared/api/file-actions.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { laptopFolder, treeOf } from '../../support/transfers.ts';

const app = startEngine({ closeWith: afterAll });
const { api } = app;
const ODD = `-é "it's" $(touch x) *\n`;
const at = (...names) => ({ cluster: 'local', path: join(...names) });

test('a save keeps the bytes, the mode and the link, and may be sent twice', async () => {
  const folder = laptopFolder({ [`real/${ODD}`]: '\uFEFFa\r\nb' });
  const real = join(folder, 'real', ODD);
  chmodSync(real, 0o750);
  symlinkSync(`real/${ODD}`, join(folder, 'link'));
  const { text, version } = await api.readText(at(folder, 'link'));
  const change = { ...at(folder, 'link'), text: `${text}ü`, replaces: version };
  const saved = await api.saveText(change);
  expect(await api.saveText(change)).toEqual(saved);
  expect(treeOf(folder)).toEqual({ [`real/${ODD}`]: '\uFEFFa\r\nbü' });
  expect(statSync(real).mode & 0o777).toBe(0o750);
  expect(lstatSync(join(folder, 'link')).isSymbolicLink()).toBe(true);
  await api.saveText({ ...change, text: '', replaces: saved.version });
  expect(readFileSync(real, 'utf8')).toBe('');
});

test('a change made meanwhile is noticed, even at the same size and date', async () => {
  const folder = laptopFolder({ a: 'one' });
  const file = at(folder, 'a');
  utimesSync(file.path, 1000, 1000);
  const { version } = await api.readText(file);
  writeFileSync(file.path, 'two');
  utimesSync(file.path, 1000, 1000);
  for (const replaces of [version, 'nothing'])
    expect(await failureOf(api.saveText({ ...file, text: 'mine', replaces }))).toMatchObject({
      field: 'replaces',
    });
  expect(treeOf(folder)).toEqual({ a: 'two' });
  await api.saveText({ ...file, text: 'mine', replaces: 'anything' });
  expect(treeOf(folder)).toEqual({ a: 'mine' });
});

test('what is not a small UTF-8 text is not edited', async () => {
  const folder = laptopFolder({
    latin: Buffer.from('café', 'latin1'),
    big: 'x'.repeat(MAX_EDITED_BYTES + 1),
    'd/x': '',
  });
  expect((await failureOf(api.readText(at(folder, 'latin')))).message).toContain('not UTF-8');
  expect((await failureOf(api.readText(at(folder, 'big')))).message).toContain('at most 512 KB');
  expect(
    await failureOf(api.saveText({ ...at(folder, 'd'), text: 'x', replaces: 'anything' })),
  ).toMatchObject({ code: 'refused' });
});

test('making and renaming replace nothing', async () => {
  const folder = laptopFolder({ a: 'a', b: 'b' });
  symlinkSync('nowhere', join(folder, 'dangling'));
  await api.makeFolder(at(folder, ODD));
  expect(await failureOf(api.makeFolder(at(folder, ODD)))).toMatchObject({ code: 'refused' });
  for (const taken of ['b', 'dangling', ODD])
    expect(await failureOf(api.renameFile({ ...at(folder, 'a'), to: join(folder, taken) }))).toMatchObject({
      code: 'refused',
    });
  await api.renameFile({ ...at(folder, 'a'), to: join(folder, ODD, ODD) });
  await api.renameFile({ ...at(folder, 'b'), to: join(folder, 'B') });
  expect(treeOf(folder)).toEqual({ [`${ODD}/${ODD}`]: 'a', B: 'b' });
});

test('deleting spares what a link leads to, and all of it if one path is wrong', async () => {
  const folder = laptopFolder({ [`${ODD}/x`]: 'x', 'kept/y': 'y' });
  symlinkSync('kept', join(folder, 'link'));
  const remove = (...names) =>
    api.deleteFiles({ cluster: 'local', paths: names.map((name) => `${folder}/${name}`) });
  expect(await failureOf(remove(ODD, 'absent'))).toMatchObject({ code: 'not-found' });
  await remove(ODD, 'link/');
  expect(readdirSync(folder)).toEqual(['kept']);
  expect(treeOf(folder)).toEqual({ 'kept/y': 'y' });
});

test('the home folder is not deleted, under another name either', async () => {
  // Should the guard fail, only the tests' own home is lost.
  expect(homedir()).toBe(process.env.JOBDECK_TEST_HOME);
  const folder = laptopFolder();
  symlinkSync(dirname(homedir()), join(folder, 'above'));
  for (const path of ['~', homedir().replace(dirname(homedir()), join(folder, 'above'))])
    expect((await failureOf(api.deleteFiles({ cluster: 'local', paths: [path] }))).message).toContain(
      'your home folder',
    );
});

test('a table is shown as it stands, and never with half a row', async () => {
  const folder = laptopFolder({
    'a.csv': '\uFEFF# made by x, y\r\nid;value\r\n007;"1;5"\r\n\r\nb;2;extra\r\n',
    'r.tsv': 'mean\tp\nBRCA1\t3\t0.1\n',
    'long.tsv': `id\tvalue\n${`a\t${'9'.repeat(997)}\n`.repeat(1100)}`,
  });
  expect(await api.readTable(at(folder, 'a.csv'))).toMatchObject({
    above: ['# made by x, y'],
    columns: ['id', 'value', ''],
    rows: [
      ['007', '1;5', ''],
      ['b', '2', 'extra'],
    ],
    notes: [],
  });
  expect((await api.readTable(at(folder, 'r.tsv'))).columns).toEqual(['', 'mean', 'p']);
  const { rows, notes } = await api.readTable(at(folder, 'long.tsv'));
  expect([rows.at(-1)[1].length, notes]).toEqual([997, ['Only the first 1,048 rows of its 1 MB are shown.']]);
});

test('a job’s files are those that changed while it ran, with declared ones at any depth', async () => {
  const workdir = laptopFolder({ before: '', 'a/b/c/d/x': '' });
  for (const name of ['before', 'a/b/c/d/x']) utimesSync(join(workdir, name), 1000, 1000);
  const script = `touch 'a plot.png' .hidden a/b/c/near a/b/c/d/far a/b/c/d/declared.bam`;
  const job = await app.ended(
    await app.submit('local', script, { workdir, outputs: ['a/b/c/d/*.bam', 'a plot.png'] }),
  );
  writeFileSync(join(workdir, 'after'), '');
  utimesSync(join(workdir, 'after'), new Date(), new Date(Date.now() + 60_000));
  const { files } = await api.writtenFiles({ id: job.id });
  expect(files.map(({ name }) => name)).toEqual(['a plot.png', 'a/b/c/d/declared.bam', 'a/b/c/near']);
});
