// The two ways for a transfer's bytes, against a real bash on this computer.
import { spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import {
  appendFileSync,
  chmodSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openLocal } from '../../../electron/connection/local.ts';
import { RemoteShell } from '../../../electron/connection/remote-shell.ts';
import { partialName } from '../../../electron/transfer/partial-names.ts';
import { download, upload } from '../../../electron/transfer/transfer.ts';
import { asTree, laptopFolder, treeOf, writeTree } from '../../support/transfers.ts';

const KEY = '0123456789abcdef';

/** `before` stands in front of each request to the login's shell, and `second` wraps the command of the second shell. */
async function cluster(via, { before = () => {}, second = (command) => command } = {}) {
  const transport = await openLocal();
  const shell = await RemoteShell.open(transport, 'umask 027');
  onTestFinished(() => shell.close());
  const purposes = [];
  const run = (command) => (before(command), purposes.push(command.purpose), shell.run(command));
  const openBulkChannel = (command) =>
    via === 'channel' ? transport.openChannel(second(command), false) : Promise.reject(new Error('Refused'));
  const site = {
    record: { name: 'site', settings: { connection: { kind: 'ssh' } } },
    link: { run, runUnlisted: run, openBulkChannel, typedAt: -Infinity },
  };
  const copying = (direction) => (from, folder, more, watch) =>
    direction(site, { key: KEY, items: [{ from }], folder, existing: 'refuse', ...more }, watch);
  return { purposes, up: copying(upload), down: copying(download) };
}

const manyFiles = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`t/${at % 7}/${at}`, randomBytes(at * 7)]));

test('a tree takes the same few requests, however many files it has', async () => {
  const second = (command) => `cd() { echo; builtin cd "$@"; }; export -f cd; ${command}`;
  const { purposes, up, down } = await cluster('channel', { second });
  const files = manyFiles(400);
  const [here, there, back] = [laptopFolder(files), laptopFolder(), laptopFolder()];
  await up(join(here, 't'), there);
  expect(purposes.splice(0)).toHaveLength(5);
  await down(join(there, 't'), back);
  expect(purposes).toHaveLength(7);
  expect([treeOf(there), treeOf(back)]).toEqual([asTree(files), asTree(files)]);
});

test('files that vanish while a folder is listed are not taken for unreadable ones', async () => {
  const [there, here] = [laptopFolder({ 't/kept': 'k', 't/early': '', 't/late': '' }), laptopFolder()];
  // Stands in for a job that removes a file just as find has seen it.
  const bin = laptopFolder({
    stat: `#!/bin/sh\ncase "$*" in *./early*) rm early ;; esac\nexec /usr/bin/stat "$@"\n`,
  });
  chmodSync(join(bin, 'stat'), 0o755);
  const before = (command) => {
    command.script = `PATH=${bin}:$PATH\n${command.script}`;
    if (command.script.includes('t/late')) rmSync(join(there, 't/late'), { force: true });
  };
  const { down } = await cluster('shell', { before });
  await expect(down(join(there, 't'), here)).rejects.toThrow(/^\S+t\/late vanished from site/);
  expect(treeOf(here)).toEqual({ 't/kept': 'k' });
});

test('a second shell that is unlike the first carries nothing', async () => {
  const { up } = await cluster('channel', { second: (command) => `exec unshare --mount sh -c '${command}'` });
  const here = laptopFolder({ f: randomBytes(200_000) });
  expect(await up(join(here, 'f'), laptopFolder())).toMatchObject({ via: 'shell', filesDone: 1 });
});

describe.for(['channel', 'shell'])('by the %s', (via) => {
  test('files are made with the login’s umask, under long names too, and replace what was agreed', async () => {
    const { up } = await cluster(via);
    const long = `t/${'é'.repeat(100)}/${'n'.repeat(255)}`;
    const files = {
      [long]: 'long',
      't/run': 'new',
      't/key': 'k',
      't/.jobdeck-x': '',
      't/big': randomBytes(300_000),
    };
    const [here, there] = [laptopFolder(files), laptopFolder({ 't/run': 'older' })];
    chmodSync(join(here, 't/run'), 0o755);
    chmodSync(join(here, 't/key'), 0o600);
    expect(await up(join(here, 't'), there, { existing: 'replace' })).toMatchObject({ via, filesDone: 5 });
    expect(treeOf(there)).toEqual(asTree(files));
    const modes = ['run', 'key', 'big'].map((name) => statSync(join(there, 't', name)).mode & 0o777);
    expect(modes).toEqual([0o750, 0o600, 0o640]);
    expect(readdirSync(join(there, 't'))).toHaveLength(5);
  });

  test('among small files, one that keeps growing arrives, and those that are written anew arrive whole', async () => {
    const files = {
      ...manyFiles(20),
      't/0/log': 'first',
      't/1/cut': 'long ago',
      't/2/best': '{"loss": 9}',
      't/big': randomBytes(400_000),
      't/model': randomBytes(300_000),
    };
    const [there, here] = [laptopFolder(files), laptopFolder()];
    const anew = {
      't/1/cut': 'now',
      't/2/best': '{"loss": 0.25}',
      't/big': randomBytes(150_000),
      't/model': randomBytes(310_000),
    };
    let [rounds, lastStage] = [0, ''];
    const onProgress = ({ stage }) => {
      if (stage === 'copying' && lastStage !== stage) {
        appendFileSync(join(there, 't/0/log'), ' and more');
        if (++rounds === 1) writeTree(there, anew);
      }
      lastStage = stage;
    };
    const { down } = await cluster(via);
    expect(await down(join(there, 't'), here, {}, { onProgress })).toMatchObject({ via });
    expect(treeOf(here)).toEqual(asTree({ ...files, ...anew, 't/0/log': 'first and more' }));
  });

  test.for([
    ['up', 'copying'],
    ['down', 'copying'],
    ['up', 'verifying'],
  ])('on the way %s, a file that vanishes while %s does not hold up the rest', async ([way, when]) => {
    const files = { ...manyFiles(10), 't/big': randomBytes(300_000) };
    const [from, to] = [laptopFolder({ ...files, 't/tmp/gone': 'x' }), laptopFolder()];
    const onProgress = ({ stage }) => stage === when && rmSync(join(from, 't/tmp/gone'), { force: true });
    await expect((await cluster(via))[way](join(from, 't'), to, {}, { onProgress })).rejects.toThrow(
      /t\/tmp\/gone vanished from .* Everything else was copied/,
    );
    expect([treeOf(to), readdirSync(join(to, 't/tmp'))]).toEqual([asTree(files), []]);
  });

  test('small files go on from what was left, which is trusted neither as content nor as a link', async () => {
    const files = { 't/half': randomBytes(200_000), 't/stale': 'new', 't/link': 'ours', 't/taken': 'ours' };
    const partial = (name) => partialName(KEY, name, true);
    const outside = laptopFolder({ precious: 'kept' });
    const there = laptopFolder({
      [partial('t/half')]: files['t/half'].subarray(0, 777),
      [partial('t/stale')]: 'old',
    });
    symlinkSync(join(outside, 'precious'), join(there, partial('t/link')));
    const { ino } = statSync(join(there, partial('t/half')));
    const before = ({ purpose }) => /their names/.test(purpose) && writeTree(there, { 't/taken': 'theirs' });
    const { up } = await cluster(via, { before });
    expect(await up(join(laptopFolder(files), 't'), there, { existing: 'keep' })).toMatchObject({
      via,
      conflictNames: ['t/taken'],
    });
    expect(treeOf(there)).toEqual(asTree({ ...files, 't/taken': 'theirs' }));
    expect([statSync(join(there, 't/half')).ino, treeOf(outside)]).toEqual([ino, { precious: 'kept' }]);
  });
});

test('a large file is verified in sections, and damage in an early one is found', async () => {
  const files = { big: randomBytes(17_000_000) };
  const { up, down } = await cluster('channel');
  const there = laptopFolder({ [partialName(KEY, 'big', false)]: 'damaged' });
  const [back, written] = [laptopFolder(), new Map()];
  await up(join(laptopFolder(files), 'big'), there);
  await down(join(there, 'big'), back, { written });
  expect([treeOf(there), treeOf(back)]).toEqual([asTree(files), asTree(files)]);
  expect([...written.values()]).toEqual([createHash('sha256').update(files.big).digest('hex')]);
});

test('a piece that was cut short, or comes too late, writes nothing', () => {
  const file = join(laptopFolder(), 'partial');
  const sources = ['byte-channel.sh', 'pieces.sh'].map((name) =>
    join(import.meta.dirname, '../../../electron/transfer', name),
  );
  const script = '. "$0"; . "$1"; jd_expected=$(jd_identity); jd_carry mark';
  const piece = (size) => `mark 5 jd_append ${file} ${size}\n\ndata\n`;
  writeFileSync(file, '');
  spawnSync('bash', ['-c', script, ...sources], { input: piece(0) + piece(0) + piece(4).slice(0, -3) });
  expect(treeOf(join(file, '..'))).toEqual({ partial: 'data' });
});
