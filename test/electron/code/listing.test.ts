// The same projects are listed on this computer, and through a shell as on a cluster.
import { mkdirSync, readdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { refuseLargeProject } from '../../../electron/code/size.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { git, gitProject } from '../../support/projects.ts';
import { laptopFolder, writeTree } from '../../support/transfers.ts';

const { api } = startEngine({ closeWith: afterAll });
const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));

const IGNORING = {
  '.gitignore': '*.log\n!keep.log\n/build/\n__pycache__/\ndata/*\n!data/README\n',
  'src/.gitignore': 'generated.py\n!debug.log\n',
  ...empty(
    'a.log',
    'keep.log',
    'build/x',
    'src/build/y',
    'src/generated.py',
    'generated.py',
    'src/debug.log',
  ),
  ...empty('src/__pycache__/m.pyc', 'data/big', 'data/README', '-n', 'é x/$(a) "b".py', 'A.LOG'),
};

describe.for(['computer', 'cluster'])('a project on the %s', (side) => {
  const preview = (folder, links) => api.previewCode({ cluster: 'local', code: { side, folder, links } });

  test('has the files that git lists, with git and without', async () => {
    const withGit = gitProject(IGNORING);
    const listed = git(withGit, 'ls-files', '-z').split('\0').filter(Boolean).toSorted();
    expect(listed).toHaveLength(10);
    expect((await preview(withGit)).paths).toEqual(listed);
    expect(await preview(laptopFolder(IGNORING))).toMatchObject({
      paths: listed,
      commit: null,
      dirty: false,
    });
  });

  test('shows its commit, and the changes that were not committed', async () => {
    const folder = gitProject({ 'a.py': '1', 'b.py': '2', 'c.py': '3', '.jobdeckignore': 'notes/' });
    const commit = git(folder, 'rev-parse', 'HEAD');
    writeTree(folder, { 'notes/idea': '' });
    expect(await preview(folder)).toMatchObject({ commit, branch: 'main', dirty: false });
    writeTree(folder, { 'a.py': 'edited', 'new/d.py': '' });
    rmSync(join(folder, 'b.py'));
    git(folder, 'mv', 'c.py', 'e.py');
    const { paths, dirty, uncommitted } = await preview(folder);
    expect([paths, dirty]).toEqual([['.jobdeckignore', 'a.py', 'e.py', 'new/d.py'], true]);
    expect(uncommitted.map(({ path, status }) => `${path} ${status}`)).toEqual([
      'a.py changed',
      'b.py removed',
      'c.py removed',
      'e.py added',
      'new/d.py added',
    ]);
    expect((await preview(join(folder, 'new'))).uncommitted).toEqual([{ path: 'd.py', status: 'added' }]);
  });

  test('includes submodules and tracked files that a pattern matches, and what .jobdeckignore takes back', async () => {
    const folder = gitProject({
      '.gitignore': '*.csv\n_version.py\nvendor/\n',
      '.jobdeckignore': '\uFEFFdocs/\r\n!_version.py\r\n!vendor/\r\n',
    });
    writeTree(
      folder,
      empty(
        'small.csv',
        'large.csv',
        'docs/a',
        '_version.py',
        'vendor/lib/x.csv',
        'data/x',
        'jobdeck-runs/old/a',
      ),
    );
    git(folder, 'add', '-f', 'small.csv');
    git(folder, 'submodule', 'add', gitProject({ 'lib.py': '', '.gitignore': '*.o' }), 'lib');
    writeTree(folder, empty('lib/lib.o'));
    symlinkSync('small.csv', join(folder, 'link'));
    expect((await preview(folder, ['data/'])).paths.filter((path) => !path.startsWith('.'))).toEqual([
      '_version.py',
      'lib/.gitignore',
      'lib/lib.py',
      'link',
      'small.csv',
      'vendor/lib/x.csv',
    ]);
  });

  test('is looked at without running a program that its git settings name, also in a submodule', async () => {
    const files = { '.gitattributes': '* filter=x\n', a: '1' };
    const [folder, traces] = [gitProject(files), laptopFolder()];
    git(folder, 'submodule', 'add', gitProject(files), 'lib');
    git(folder, 'commit', '-m', 'Add lib');
    for (const place of [folder, join(folder, 'lib')]) {
      git(place, 'config', 'filter.x.clean', `touch ${traces}/filter; cat`);
      git(place, 'config', 'filter.x.required', 'true');
      git(place, 'config', 'core.fsmonitor', `touch ${traces}/monitor; false`);
      writeTree(place, { a: '2' });
    }
    expect((await preview(folder)).uncommitted.map(({ path }) => path)).toEqual(['a', 'lib/a']);
    expect(readdirSync(traces)).toEqual([]);
    git(folder, 'status');
    expect(readdirSync(traces)).toEqual(['filter', 'monitor']);
  });

  test('is whole inside a repository that ignores it', async () => {
    const home = writeTree(gitProject({ '.gitignore': '*\n!.gitignore\n' }), empty('project/run.py'));
    expect(await preview(join(home, 'project'))).toMatchObject({ paths: ['run.py'], commit: null });
  });

  test('names what it leaves out, and refuses what it cannot read', async () => {
    const folder = laptopFolder(empty('a', 'Icon\r', 'two\nlines'));
    expect(await preview(folder)).toMatchObject({
      paths: ['a'],
      notes: [expect.stringContaining('"Icon\\r", "two\\nlines"')],
    });
    writeFileSync(join(folder, '.jobdeckignore'), Buffer.from('\uFEFFdata/', 'utf16le'));
    expect((await failureOf(preview(folder))).message).toMatch(/\.jobdeckignore .* is not UTF-8/);
    expect(await failureOf(preview(join(folder, 'absent')))).toMatchObject({
      code: 'not-found',
      field: 'code',
    });
  });

  test('is refused past 1 GB, by its largest folders, unless they are links', async () => {
    const folder = laptopFolder({ 'run.py': 'x' });
    for (const [name, gigabytes] of [
      ['data', 300],
      ['checkpoints', 2],
    ]) {
      mkdirSync(join(folder, name));
      writeFileSync(join(folder, name, 'blob'), '');
      truncateSync(join(folder, name, 'blob'), gigabytes * 1024 ** 3);
    }
    expect((await failureOf(preview(folder))).message).toContain(
      'limit of 1 GB. Its largest parts are data/ (1 file, 300 GB), checkpoints/ (1 file, 2 GB), run.py',
    );
    expect((await preview(folder, ['data', 'checkpoints'])).paths).toEqual(['run.py']);
  });
});

test('too many files are refused by the folder that holds most', () => {
  const entries = Array.from({ length: 50_000 }, (_, at) => ({ path: `.venv/lib/${at}`, bytes: 1 }));
  expect(() => refuseLargeProject('ml', entries, true)).not.toThrow();
  expect(() => refuseLargeProject('ml', [{ path: 'model', bytes: 1e6 }, ...entries], true)).toThrow(
    'limit of 50,000 files. Its largest parts are .venv/ (50,000 files',
  );
});
