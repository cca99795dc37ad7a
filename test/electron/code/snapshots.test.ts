// Jobs with their own copy of a project, on this computer.
import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { LocalStore } from '../../../electron/code/local-store.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { JobStore } from '../../../electron/store/job-store.ts';
import { randomKey } from '../../../shared/model/request.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { awaitFile } from '../../support/lab-engine.ts';
import { bytesOnDisk, git, gitProject } from '../../support/projects.ts';
import { laptopFolder, treeOf, writeTree } from '../../support/transfers.ts';

function withProject(files, { side = 'computer', links } = {}) {
  const app = startEngine();
  const project = gitProject(files);
  const submit = (script, request) =>
    app.submit('local', script, { code: { side, folder: project, links }, ...request });
  const run = async (script, request) => app.ended(await submit(script, request));
  /** Jobs that wait for this one stay unstarted until it is opened. */
  async function gate() {
    const workdir = laptopFolder();
    const { id } = await app.submit('local', awaitFile('go'), { workdir });
    return { after: [id], open: () => writeTree(workdir, { go: '' }) };
  }
  const isShared = (job, name) =>
    expect.poll(() => statSync(join(job.workdir, name), { throwIfNoEntry: false })?.nlink).toBeGreaterThan(1);
  return { ...app, project, submit, run, gate, isShared };
}

test.for(['computer', 'cluster'])('each waiting job runs the code that it was given (%s)', async (side) => {
  const app = withProject({ 'lib/model.sh': 'echo one', 'é x/-a': '' }, { side });
  const { after, open } = await app.gate();
  const first = await app.submit('. lib/model.sh; ls "é x"', { after });
  writeTree(app.project, { 'lib/model.sh': 'echo two' });
  const second = await app.submit('. lib/model.sh', { after });
  writeTree(app.project, { 'lib/model.sh': 'echo three' });
  open();
  await Promise.all([app.ended(first), app.ended(second)]);
  expect([await app.log(first), await app.log(second)]).toEqual(['one\n-a\n', 'two\n']);
  const commit = git(app.project, 'rev-parse', 'HEAD');
  expect([first.code, second.code]).toMatchObject([
    { commit, dirty: false },
    { commit, dirty: true },
  ]);
  expect(git(app.project, 'status', '--porcelain')).toBe('M lib/model.sh');

  expect((await app.api.diffCode({ from: first.id, to: second.id })).files.at(-1)).toEqual({
    path: 'lib/model.sh',
    status: 'changed',
    modes: ['100644', '100644'],
    hunks:
      '@@ -1,1 +1,1 @@\n-echo one\n\\ No newline at end of file\n+echo two\n\\ No newline at end of file\n',
    note: null,
  });
  expect((await app.api.diffCode({ from: second.id })).files).toMatchObject([
    { hunks: expect.stringContaining('+echo three') },
  ]);
  const folder = join(laptopFolder(), 'restored');
  await app.api.restoreCode({ version: first.id, folder });
  expect(treeOf(folder)).toEqual({ 'lib/model.sh': 'echo one', 'é x/-a': '' });
  expect((await failureOf(app.api.restoreCode({ version: second.id, folder }))).message).toContain(
    'not an empty folder',
  );
});

test('a job may change its files, and no other job sees that', async () => {
  const app = withProject({ config: 'a\n', 'pkg/__init__.py': '', 'pkg/sub/__init__.py': '' });
  const { after, open } = await app.gate();
  const reader = await app.submit('cat config pkg/sub/__init__.py', { after });
  const writer = await app.run(
    'set -e; echo b >>config; echo c >>pkg/__init__.py; cat config pkg/sub/__init__.py',
  );
  const sweep = await app.run('echo $n >>config', { sweep: { columns: ['n'], rows: [['x'], ['x']] } });
  open();
  await app.ended(reader);
  expect([await app.log(writer), await app.log(reader)]).toEqual(['a\nb\n', 'a\n']);
  await app.isShared(sweep, 'pkg/__init__.py');
  expect(treeOf(sweep.workdir).config).toBe('a\nx\nx\n');
});

test('shared code that is forced open and edited is not run, and a rerun puts it back', async () => {
  const app = withProject({ 'model.sh': 'echo one\n' });
  const earlier = await app.run('true');
  await app.isShared(earlier, 'model.sh');
  const { after, open } = await app.gate();
  const job = await app.submit('. ./model.sh', { after });
  await app.isShared(job, 'model.sh');
  chmodSync(join(earlier.workdir, 'model.sh'), 0o644);
  appendFileSync(join(earlier.workdir, 'model.sh'), 'echo two\n');
  open();
  expect((await app.ended(job)).state).toBe('failed');
  expect(await app.log(job)).toMatch(/no longer the code that was submitted.*\nmodel.sh\n$/);
  await app.api.rerun({ id: job.id });
  await app.ended(job);
  expect(await app.log(job)).toMatch(/\none\n$/);
});

test('a new job gets its own code after the store was edited, or has lost a file', async () => {
  const app = withProject({ edited: 'one', lost: 'two' });
  const earlier = await app.run('true');
  await app.isShared(earlier, 'edited');
  await app.isShared(earlier, 'lost');
  const objects = join(app.project, '.jobdeck/code/objects');
  for (const path of readdirSync(objects).map((name) => join(objects, name))) {
    chmodSync(path, 0o644);
    if (readFileSync(path, 'utf8') === 'one') appendFileSync(path, ' more');
    else rmSync(path);
  }
  expect(await app.log(await app.run('cat edited lost'))).toBe('onetwo');
});

test('snapshots take the space of one, both while their jobs wait and afterwards', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 20 }, (_, at) => [`src/${at}`, randomBytes(100_000)]),
  );
  const app = withProject(files);
  const { after, open } = await app.gate();
  const jobs = [];
  for (let edit = 0; edit < 5; edit++) {
    writeTree(app.project, { edit: `${edit}` });
    jobs.push(
      await app.submit('cat edit', { after, workdir: join(app.folder, 'cluster'), createWorkdir: true }),
    );
  }
  const sizes = () =>
    ['cluster', 'code'].map((name) => Math.round(bytesOnDisk(join(app.folder, name)) / 2e5));
  expect(sizes()).toEqual([10, 10]);
  // Only the first needs a transfer. After an edit, one request brings the new file and lays out the folder.
  expect(await app.api.listTransfers({})).toHaveLength(1);
  const { entries } = await app.api.activity({});
  expect(entries.filter(({ purpose }) => purpose.startsWith('Lay out'))).toHaveLength(2 + 4);
  open();
  await Promise.all(jobs.map(app.ended));
  await expect.poll(sizes).toEqual([10, 10]);
});

test('permissions, symbolic links, lasting folders and inputs are where the script expects them', async () => {
  const app = withProject({
    'bin/tool': '#!/bin/sh\necho tool',
    'exp/settings': 'old',
    secret: 's',
    'data/set': 'd',
  });
  chmodSync(join(app.project, 'bin/tool'), 0o755);
  chmodSync(join(app.project, 'secret'), 0o600);
  symlinkSync('../bin/tool', join(app.project, 'exp/tool'));
  symlinkSync('../elsewhere', join(app.project, 'outside'));
  const laptop = laptopFolder({ settings: 'new', weights: 'w' });
  const { job, notes } = await app.api.submit({
    cluster: 'local',
    key: randomKey(),
    request: {
      script: 'set -e; ./tool; cat settings ../data/set out/weights; echo c >out/checkpoint',
      code: { side: 'computer', folder: app.project, links: ['data', 'exp/out'], subfolder: 'exp' },
      files: {
        inputs: [{ from: join(laptop, 'settings') }, { from: join(laptop, 'weights'), to: 'out/weights' }],
      },
    },
  });
  expect(notes.filter((note) => note.includes('had no'))).toEqual([expect.stringContaining('exp/out')]);
  await app.ended(job);
  expect(await app.log(job)).toBe('tool\nnewdw');
  expect(treeOf(join(app.project, 'exp/out'))).toEqual({ weights: 'w', checkpoint: 'c\n' });
  expect(statSync(join(job.workdir, '../secret')).mode & 0o077).toBe(0);
  expect(readlinkSync(join(job.workdir, '../outside'))).toBe(`${app.project}/../elsewhere`);
});

test('a rerun lists what differs, and runs the same code or the current', async () => {
  const app = withProject({
    'run.sh': '. ./lib.sh',
    'lib.sh': 'echo one; touch kept; exit 1',
    'old.sh': '',
    swap: '',
  });
  const job = await app.run('. ./lib.sh', {
    fileName: 'run.sh',
    source: { side: 'computer', folder: app.project },
  });
  const rerun = async (current) => {
    const offset = (await app.log(job)).length;
    await app.api.rerun({ id: job.id, current });
    return [(await app.ended(job)).state, await app.log(job, { offset })];
  };
  expect(await app.api.planJobRerun({ id: job.id })).toEqual({ differences: [], notes: [], obstacle: null });
  for (const name of ['old.sh', 'swap']) rmSync(join(app.project, name));
  writeTree(app.project, {
    'run.sh': 'echo new; . ./lib.sh',
    'lib.sh': 'ls | grep -v out$',
    'swap/file': '',
  });
  expect(
    (await app.api.planJobRerun({ id: job.id })).differences.map(({ kind, text }) => `${kind}: ${text}`),
  ).toEqual([
    'script: run.sh has changed.',
    'code: lib.sh has changed.',
    'code: old.sh has been removed.',
    'code: swap has been removed.',
    'code: swap/file is new.',
  ]);
  expect(await rerun(false)).toEqual(['failed', 'one\n']);
  expect(await rerun(true)).toEqual(['succeeded', 'new\nkept\nlib.sh\nrun.sh\nswap\n']);

  const { versions, code } = await app.show(job);
  expect(versions.map(({ name, snapshot }) => [name, snapshot.hash])).toEqual([
    [`${job.id}@1`, job.code.hash],
    [job.id, code.hash],
  ]);
  const { files } = await app.api.diffCode({ from: `${job.id}@1`, to: job.id });
  expect(files.map(({ path }) => path)).toEqual(['lib.sh', 'old.sh', 'run.sh', 'swap', 'swap/file']);

  // As after a purge of scratch, with the project moved away.
  await app.isShared(job, 'lib.sh');
  for (const name of ['jobdeck-runs', '.jobdeck', 'run.sh'])
    rmSync(join(app.project, name), { recursive: true });
  expect((await failureOf(app.api.rerun({ id: job.id, current: true }))).nextStep).toContain('new place');
  expect(await rerun(false)).toEqual(['succeeded', 'new\nlib.sh\nrun.sh\nswap\n']);
});

test('results that were fetched into the project are no code, so a rerun neither lists nor removes them', async () => {
  const app = withProject({ '.gitignore': '*.log' });
  const files = { inputs: [], fetchTo: app.project };
  const request = { outputs: ['res/$n'], files, sweep: { columns: ['n'], rows: [['a'], ['b']] } };
  const job = await app.run('mkdir -p res; [ $n = a ] && echo A >res/a', request);
  expect((await app.api.planJobRerun({ id: job.id, failedOnly: true })).differences).toEqual([]);
  const { notes } = await app.api.submit({
    cluster: 'local',
    key: randomKey(),
    request: { script: 'true', outputs: ['res/*'], code: { side: 'computer', folder: app.project } },
  });
  expect(notes.at(-1)).toContain('already holds res/a');
  for (const edit of ['one', 'two']) {
    writeTree(app.project, { edit });
    await app.api.rerun({ id: job.id, failedOnly: true, current: true });
    await app.ended(job);
    rmSync(join(app.project, 'res'), { recursive: true });
  }
  expect(treeOf(job.workdir)).toMatchObject({ 'res/a': 'A\n', edit: 'two' });
});

test('the user is told of what the job changed, and of what the script names but does not get', async () => {
  const app = withProject({
    config: 'a',
    '.gitignore': 'out/\nvenv/\nmade/',
    'out/x': '',
    'venv/x': '',
    'made/x': '',
  });
  const job = await app.run('# venv\nmkdir made; echo b >>config; echo >out/result');
  writeTree(app.project, { 'jobdeck.yaml': 'links: out' });
  expect((await app.api.planJobRerun({ id: job.id })).notes).toEqual([
    expect.stringContaining('keeps the job’s links'),
  ]);
  expect((await app.api.rerun({ id: job.id })).notes.slice(-2)).toEqual([
    expect.stringContaining('The script names out, which'),
    expect.stringContaining('An earlier attempt changed config in'),
  ]);
  await app.ended(job);
});

test('a project on the cluster is taken while its files grow', async ({ onTestFinished }) => {
  const app = withProject({ 'a.out': '', 'b.out': '', empty: '' }, { side: 'cluster' });
  const timer = setInterval(
    () => ['a.out', 'b.out'].forEach((name) => appendFileSync(join(app.project, name), 'x')),
    1,
  );
  onTestFinished(() => clearInterval(timer));
  expect((await app.run('[ -e a.out ] && [ -e b.out ] && [ ! -s empty ]')).state).toBe('succeeded');
});

test('a project folder that is missing on the cluster is a refusal, and nothing runs', async () => {
  const app = withProject({ a: '' });
  const workdir = join(laptopFolder(), 'absent');
  expect(await app.submit('true', { workdir })).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('does not exist'),
  });
  expect(existsSync(workdir)).toBe(false);
});

test('a script that enters the project by its full path is warned of', async () => {
  const { api, project } = withProject({ a: '' });
  const request = { script: `#!/bin/bash\ncd "${project}/"\n`, code: { side: 'computer', folder: project } };
  expect((await api.preview({ cluster: 'local', key: randomKey(), request })).notes).toEqual([
    expect.stringMatching(/^Line 2 leaves/),
  ]);
});

test('content is removed on both sides once nothing uses it', async ({ onTestFinished }) => {
  const app = withProject({ same: 'same', edited: 'first' });
  const deleted = await app.run('true');
  writeTree(app.project, { edited: 'second' });
  const kept = await app.run('true');
  await app.isShared(deleted, 'same');
  await app.api.deleteJobs({ ids: [deleted.id] });
  rmSync(deleted.workdir, { recursive: true });
  const store = join(app.project, '.jobdeck/code');
  for (const name of readdirSync(store, { recursive: true }))
    if (existsSync(join(store, name))) utimesSync(join(store, name), 0, 0);
  writeTree(app.project, { edited: 'third' });
  await app.api.rerun({ id: kept.id, current: true });
  await app.ended(kept);
  await app.close();
  const contentsOf = (folder) =>
    readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), 'utf8'))
      .toSorted();
  expect(contentsOf(join(store, 'objects'))).toEqual(['same', 'second', 'third']);

  const db = openDatabase(join(app.folder, 'jobdeck.db'));
  onTestFinished(() => (vi.useRealTimers(), db.close()));
  vi.setSystemTime(Date.now() + 2 * 86_400_000);
  new LocalStore(join(app.folder, 'code')).prune(new JobStore(db).codeHashes());
  expect(contentsOf(join(app.folder, 'code/objects'))).toEqual(['same', 'second', 'third']);
});
