// How a project gets to its working folder, and which folder that is.
import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, beforeAll, describe, test, vi } from 'vitest';
import { Snapshots } from '../../../electron/code/snapshots.ts';
import { MAX_PROJECT_BYTES } from '../../../shared/model/code.ts';
import { randomKey } from '../../../shared/model/request.ts';
import { startEngine } from '../../support/engine.ts';
import { startSshd } from '../../support/sshd.ts';
import { laptopFolder, SFTP, writeTree } from '../../support/transfers.ts';
import { newProject, runToEnd, runWhen, startRun } from '../../support/workflows.ts';

const there = { cluster: 'box' };
let [server, stopServer, app, closeApp] = [];

async function newEngine(closeWith) {
  const engine = startEngine({ closeWith });
  const settings = { connection: server.connection, lagSeconds: 0, maxActiveJobs: 8 };
  await engine.api.addCluster({ name: 'box', scheduler: 'direct', settings });
  return engine;
}

beforeAll(async () => {
  server = await startSshd((stop) => (stopServer = stop), { settings: [SFTP] });
  app = await newEngine((close) => (closeApp = close));
});
afterAll(async () => {
  await closeApp();
  stopServer();
});

const remoteOf = (project) => join(server.home, 'jobdeck', basename(project.folder));
const readThere = (project, path) => readFileSync(join(remoteOf(project), path), 'utf8');
const planOf = ({ path }) => app.api.planWorkflow({ path, ...there });

describe.concurrent('a workflow’s project', () => {
  test('arrives whole, and leaves alone what was made or changed there', async ({ expect }) => {
    const run = 'cat "$item.txt" | ./tag.sh > "out/$item.txt"; echo more >>notes; cp a.txt result';
    const project = newProject(
      { steps: { tag: { foreach: ['a'], run, outputs: 'out/$item.txt', inputs: 'raw' } } },
      {
        'a.txt': 'a\n',
        'tag.sh': '. lib/$(echo word).sh; sed "s/^/$word-/"',
        'src/word.sh': 'word=one',
        notes: 'mine\n',
        'table.csv': '1',
        'out/a.txt': 'stale',
        'logs/tag/1.log': 'stale',
        '.gitignore': 'raw\n.env',
        '.env': 'secret',
        'raw/small': 'small',
        'raw/large': 'x'.repeat(2 ** 21),
      },
    );
    symlinkSync('src', join(project.folder, 'lib'));
    const sent = [
      '.gitignore',
      'a.txt',
      'notes',
      'raw/large',
      'raw/small',
      'src/word.sh',
      'table.csv',
      'tag.sh',
      'workflow.yaml',
    ];
    expect((await planOf(project)).uploads.toSorted()).toEqual(sent);
    expect(await runToEnd(app.api, project, there)).toMatchObject({
      state: 'succeeded',
      folder: remoteOf(project),
    });
    expect(readThere(project, 'out/a.txt')).toBe('one-a\n');
    expect(statSync(join(remoteOf(project), 'a.txt'))).toMatchObject({ nlink: 1, mode: 0o100644 });
    expect(await planOf(project)).toMatchObject({
      uploads: [],
      notices: [],
      steps: [{ isProjectUnchanged: true }],
    });

    writeTree(remoteOf(project), { 'table.csv': 'changed there', 'src/word.sh': 'word=theirs' });
    writeTree(project.folder, { 'src/word.sh': 'word=two', result: 'an old download' });
    expect(await planOf(project)).toMatchObject({
      uploads: ['src/word.sh'],
      otherChanges: { files: [{ path: 'src/word.sh' }] },
      notices: [
        expect.stringMatching(/stay as they are there: table.csv/),
        expect.stringMatching(/yours are not sent: result/),
        expect.stringMatching(/moved to .jobdeck\/replaced: src\/word.sh/),
      ],
    });
    await runToEnd(app.api, project, { ...there, force: ['tag'] });
    const [aside] = readdirSync(join(remoteOf(project), '.jobdeck/replaced'));
    expect(
      ['out/a.txt', 'notes', 'table.csv', `.jobdeck/replaced/${aside}/src/word.sh`].map((path) =>
        readThere(project, path),
      ),
    ).toEqual(['two-a\n', 'mine\nmore\nmore\n', 'changed there', 'word=theirs']);

    for (const path of ['tag.sh', 'raw', 'result']) rmSync(join(project.folder, path), { recursive: true });
    expect((await planOf(project)).removals).toEqual(['tag.sh']);
    expect((await runToEnd(app.api, project, there)).failures).toMatchObject([{ exitCode: 127 }]);
    expect([readThere(project, 'raw/small'), readThere(project, 'result')]).toEqual(['small', 'a\n']);
  });

  test('links follow those here, whatever they were before', async ({ expect }) => {
    const project = newProject(
      {
        steps: {
          a: { run: 'cat conf now/x now/large was-file was-link was-folder/x >out', inputs: 'now/large' },
        },
      },
      {
        one: '1',
        two: '2',
        'v1/x': '1',
        'v2/x': '2',
        'v1/large': 'a',
        'v2/large': 'b',
        'was-file': '1',
        'was-folder/x': '1',
      },
    );
    const link = (links) => {
      for (const [path, target] of Object.entries(links)) {
        rmSync(join(project.folder, path), { force: true, recursive: true });
        if (target) symlinkSync(target, join(project.folder, path));
      }
    };
    const outcome = async () => (await runToEnd(app.api, project, there), readThere(project, 'out'));
    link({ conf: 'one', now: 'v1', 'was-link': 'one', gone: 'one' });
    expect(await outcome()).toBe('11a111');
    link({ conf: 'two' });
    expect(await outcome()).toBe('21a111');
    link({ now: 'v2', 'was-file': 'two', 'was-folder': 'v2', 'was-link': null, gone: null });
    project.write('was-link', '3');
    expect(await outcome()).toBe('22b232');
    expect([readThere(project, 'v1/large'), readThere(project, 'one')]).toEqual(['a', '1']);
    expect(readdirSync(remoteOf(project))).not.toContain('gone');
    expect(await planOf(project)).toMatchObject({
      uploads: [],
      removals: [],
      notices: [],
      steps: [{ isProjectUnchanged: true }],
    });
  });

  test('a file that is renamed in a declared folder does not count twice', async ({ expect }) => {
    const project = newProject(
      { steps: { a: { run: 'cat raw/* >out', inputs: 'raw' } } },
      { 'raw/a': 'a', 'raw/b': 'b' },
    );
    await runToEnd(app.api, project, there);
    renameSync(join(project.folder, 'raw/a'), join(project.folder, 'raw/c'));
    const { notices } = await runToEnd(app.api, project, there);
    expect(notices).toEqual([expect.stringMatching(/moved to .jobdeck\/replaced: raw\/a/)]);
    expect(readThere(project, 'out')).toBe('ba');
  });

  test('a result is of the copies that its job has read', async ({ expect }) => {
    const project = newProject(
      { steps: { a: { run: 'sh a.sh >out' } } },
      { 'a.sh': 'cat a.conf', 'a.conf': 'mine' },
    );
    const outcome = async () => (await runToEnd(app.api, project, there), readThere(project, 'out'));
    await outcome();
    writeTree(remoteOf(project), { 'a.sh': 'cat a.conf a.conf', 'a.conf': 'theirs' });
    expect(await outcome()).toBe('theirstheirs');
    expect((await planOf(project)).steps).toMatchObject([{ cached: true }]);
    rmSync(join(remoteOf(project), 'a.conf'));
    expect(await outcome()).toBe('minemine');
    rmSync(join(remoteOf(project), 'a.sh'));
    expect(await outcome()).toBe('mine');
  });

  test('an old download does not replace what another workflow has made', async ({ expect }) => {
    const project = newProject(
      { steps: { a: { run: 'cp source made', outputs: 'made' } } },
      {
        source: 'first',
        made: 'old download',
        'post.yaml': 'steps: { b: { run: cp made out, inputs: made } }',
      },
    );
    const post = { path: join(project.folder, 'post.yaml') };
    for (const text of ['first', 'second']) {
      project.write('source', text);
      await runToEnd(app.api, project, there);
      const { notices } = await runToEnd(app.api, post, there);
      expect([readThere(project, 'out'), notices]).toEqual([text, [expect.stringMatching(/not sent: made/)]]);
    }
    project.write('made', 'second');
    expect((await planOf(post)).steps).toMatchObject([{ cached: true }]);

    rmSync(join(remoteOf(project), 'made'));
    for (const text of ['mine', 'mended']) {
      project.write('made', text);
      await runToEnd(app.api, post, there);
      expect(readThere(project, 'out')).toBe(text);
    }
  });

  test('over the limit, what is named or declared still goes', async ({ expect }) => {
    const project = newProject(
      { upload: ['lib'], steps: { a: { run: 'bash a.sh >out', outputs: 'out' } } },
      { 'a.sh': 'cat a.conf lib/x', 'a.conf': '1', 'lib/x': '2', other: '', huge: '' },
    );
    truncateSync(join(project.folder, 'huge'), MAX_PROJECT_BYTES + 1);
    const { notices } = await runToEnd(app.api, project, there);
    expect(notices).toEqual([
      expect.stringMatching(/more than the limit.*huge.*only the scripts and small files/),
    ]);
    expect([readThere(project, 'out'), existsSync(join(remoteOf(project), 'other'))]).toEqual(['12', false]);
  });

  test('two of the same name get two folders, also from another data folder', async ({
    expect,
    onTestFinished,
  }) => {
    const flow = 'steps: { a: { run: "true" } }';
    const top = laptopFolder(
      Object.fromEntries(['mouse', 'human', 'rat', 'fly'].map((kind) => [`${kind}/analysis/w.yaml`, flow])),
    );
    const folderOf = (kind) => join(top, kind, 'analysis');
    const fileOf = (kind) => ({ path: join(folderOf(kind), 'w.yaml') });
    const requestOf = (kind) => ({ script: 'true', source: { side: 'computer', folder: folderOf(kind) } });
    const previewOf = async ({ api }, kind) =>
      basename((await api.preview({ ...there, key: randomKey(), request: requestOf(kind) })).workdir);

    expect([basename((await planOf(fileOf('rat'))).folder), await previewOf(app, 'fly')]).toEqual([
      'analysis',
      'analysis',
    ]);
    expect(basename((await runToEnd(app.api, fileOf('mouse'), there)).folder)).toBe('analysis');
    expect(await runToEnd(app.api, fileOf('human'), there)).toMatchObject({
      folder: join(server.home, 'jobdeck/human-analysis'),
      reused: 0,
    });
    const job = await app.submit('box', 'true', { code: { side: 'computer', folder: folderOf('fly') } });
    expect(job.workdir).toContain('/jobdeck/fly-analysis/jobdeck-runs/');

    const other = await newEngine(onTestFinished);
    expect([await previewOf(other, 'rat'), await previewOf(other, 'human')]).toEqual([
      'rat-analysis',
      'human-analysis',
    ]);
  });

  test('a project that was used before names were given out keeps its folder', async ({
    expect,
    onTestFinished,
  }) => {
    const top = laptopFolder({ 'a/old/w.yaml': 'steps: { a: { run: "true" } }' });
    const first = await newEngine(onTestFinished);
    const sourceOf = (parent) => ({ side: 'computer', folder: join(top, parent, 'old') });
    await runToEnd(first.api, { path: join(top, 'a/old/w.yaml') }, there);
    await first.ended(await first.submit('box', 'true', { source: sourceOf('b') }));
    await first.close();
    const db = new Database(join(first.folder, 'jobdeck.db'));
    db.exec("UPDATE clusters SET facts = json_remove(facts, '$.projectNames')");
    db.close();
    rmSync(join(server.home, 'jobdeck/.projects/old'));

    const { api } = startEngine({ folder: first.folder, closeWith: onTestFinished });
    const previewOf = async (parent) =>
      basename(
        (
          await api.preview({
            ...there,
            key: randomKey(),
            request: { script: 'true', source: sourceOf(parent) },
          })
        ).workdir,
      );
    expect([await previewOf('c'), await previewOf('b')]).toEqual(['c-old', 'old']);
    expect(await api.planWorkflow({ path: join(top, 'a/old/w.yaml'), ...there })).toMatchObject({
      notices: [expect.stringContaining(`also the working folder of ${join(top, 'b/old')}`)],
      steps: [{ cached: true }],
    });
  });
});

test('what was planned is sent, after an edit and a restart', async ({ expect, onTestFinished }) => {
  const first = await newEngine(onTestFinished);
  const project = newProject(
    { steps: { a: { run: 'cat code input >out', inputs: 'input' } } },
    { code: 'as ', input: 'planned' },
  );
  const run = await startRun(first.api, project, there);
  await first.close();
  expect(existsSync(join(remoteOf(project), 'code'))).toBe(false);
  writeTree(project.folder, { code: 'edited ', input: 'since' });

  // Pruning spares whatever is new, so only its list shows that an old snapshot would stay.
  const hashes = vi.spyOn(Snapshots.prototype, 'prune');
  onTestFinished(() => hashes.mockRestore());
  const { api } = startEngine({ folder: first.folder, closeWith: onTestFinished });
  expect(hashes.mock.calls[0][0]()).toEqual(readdirSync(join(first.folder, 'code/snapshots')));
  await runWhen(api, run);
  expect(readThere(project, 'out')).toBe('as planned');
});
