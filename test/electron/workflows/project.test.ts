// Which files of its project a step depends on, and what is said about the others.
import { readFileSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, vi } from 'vitest';
import { MAX_PROJECT_BYTES } from '../../../shared/model/code.ts';
import { describeReasons } from '../../../shared/model/workflow.ts';
import { newProject, reasonsFor, runToEnd, runWhen, startRun } from '../../support/workflows.ts';
import { it } from './on-this-computer.ts';

const planOf = (api, { path }) => api.planWorkflow({ path, cluster: 'local' });

describe.concurrent('in place', () => {
  it('a step depends on every file that it names, in whatever way', async ({ api, expect }) => {
    const cases = {
      'tag.sh': { foreach: ['a'], run: 'cat "$item.txt" | ./tag.sh > "out/$item.txt"' },
      'align.sbatch': { script: 'align.sbatch' },
      'in template.sh': { run: 'true', template: '. "in template.sh"\n{{command}}' },
      settings: { run: 'true', setup: 'source settings' },
      'fit.yaml': { run: 'fit --config=fit.yaml' },
      'weights.txt': { run: 'fit -cmodel.yaml' },
      'bin/deep.awk': { run: 'bash bin/outer.sh' },
      'sub/there.sh': { run: 'cd sub && ./there.sh' },
      'from env.txt': { run: 'cat "$TABLE"', env: { TABLE: 'from env.txt' } },
      'tables/one.tsv': { run: 'cat tables/*.tsv' },
      'conf/y.ini': { foreach: ['x', 'y'], run: 'fit "conf/${item}.ini"' },
      'cell.txt': { foreach: [{ reads: 'cell.txt' }, { reads: 'other.txt' }], run: 'python3 reads.py' },
    };
    const paths = Object.keys(cases);
    const project = newProject(
      { steps: Object.fromEntries(Object.values(cases).map((step, at) => [`s${at}`, step])) },
      {
        ...Object.fromEntries([...paths, 'a.txt', 'conf/x.ini', 'other.txt'].map((path) => [path, 'one\n'])),
        'model.yaml': 'weights: weights.txt',
        'bin/outer.sh': 'source "$(dirname "$0")/inner"',
        'bin/inner': 'awk -f $HERE/deep.awk',
        'reads.py': 'open(os.environ["reads"])',
      },
    );
    await runToEnd(api, project, { accept: paths.map((_, at) => `s${at}`) });
    project.write('align.sbatch', '#SBATCH --time=9\none\n');
    expect(await reasonsFor(api, project)).toEqual({});

    for (const path of paths) project.write(path, 'two\n');
    rmSync(join(project.folder, 'settings'));
    expect(await reasonsFor(api, project)).toEqual({
      ...Object.fromEntries(paths.map((path, at) => [`s${at}`, `1: ${path} changed`])),
      s2: '1: a script that it names changed',
      s3: '1: settings was removed',
    });
  });

  it('other changed files are listed until the step has run again, and its own files never', async ({
    api,
    expect,
  }) => {
    const project = newProject(
      { steps: { fit: { run: 'sh fit.py; date +%N | tee undeclared.txt >>seen.txt; wc seen.txt' } } },
      { 'fit.py': 'true', 'model.py': '1', 'seen.txt': 'before', '.gitignore': '*.tmp' },
    );
    const { id } = await runToEnd(api, project);
    project.write('notes.tmp', 'ignored');
    const calm = await planOf(api, project);
    expect([calm.otherChanges, describeReasons(calm.steps[0])]).toEqual([null, 'nothing has changed']);

    project.write('model.py', '2');
    const otherChanges = { files: [{ path: 'model.py', status: 'changed' }], count: 1, steps: ['fit'] };
    expect(await runToEnd(api, project)).toMatchObject({ reused: 1, otherChanges });
    const plan = await planOf(api, project);
    expect(plan.otherChanges).toEqual(otherChanges);
    expect(describeReasons(plan.steps[0])).not.toContain('nothing has changed');
    expect(await api.planRerun({ id, force: ['fit'] })).toMatchObject({
      otherChanges: null,
      steps: [{ cached: false }],
    });

    for (const way of ['force', 'accept']) {
      project.write('model.py', way);
      await runToEnd(api, project, { [way]: ['fit'] });
      expect(await planOf(api, project)).toMatchObject({
        otherChanges: null,
        steps: [{ isProjectUnchanged: true }],
      });
    }
  });

  it('a module that another step declares is listed for a step that could import it', async ({
    api,
    expect,
  }) => {
    const steps = {
      declares: { run: 'true', inputs: 'lib' },
      python: { run: 'python3 a.py' },
      shell: { run: 'date' },
    };
    const project = newProject({ steps }, { 'lib/util.py': '1', 'a.py': 'import lib.util' });
    await runToEnd(api, project, { accept: Object.keys(steps) });
    project.write('lib/util.py', '2');
    expect((await planOf(api, project)).otherChanges).toMatchObject({ count: 1, steps: ['python'] });
  });

  it('another step’s file is listed for a step that names its folder', async ({ api, expect }) => {
    const steps = {
      declares: { foreach: ['a', 'b'], run: 'ls data', inputs: 'data/$item' },
      names: { run: 'cat data/c' },
      packs: { run: 'tar cf /dev/null data/' },
    };
    const project = newProject({ steps }, { 'data/a': '1', 'data/b': '1', 'data/c': '1' });
    await runToEnd(api, project, { accept: Object.keys(steps) });
    project.write('data/a', '2');
    expect((await planOf(api, project)).otherChanges).toMatchObject({ count: 1, steps: ['packs'] });
    project.write('data/c', '2');
    expect((await planOf(api, project)).otherChanges).toMatchObject({ count: 2 });
  });

  it('a file that is added during a run, or after a cancel, is not lost among the steps’ own', async ({
    api,
    expect,
  }) => {
    const steps = { all: { run: 'cat data/*.txt' }, slow: { needs: 'all', run: 'touch began; sleep 60' } };
    const project = newProject({ steps }, { 'data/a.txt': 'a' });
    const run = await startRun(api, project);
    await vi.waitUntil(() => project.has('began'), { timeout: 30_000 });
    project.write('data/b.txt', 'b');
    await api.controlRun({ id: run.id, action: 'cancel' });
    const { endedAt } = await runWhen(api, run);
    const plan = await planOf(api, project);
    expect(describeReasons(plan.steps[0])).not.toBe('nothing has changed');

    await vi.waitUntil(() => Date.now() > Date.parse(endedAt) + 50);
    rmSync(join(project.folder, 'data/b.txt'));
    project.write('data/c.txt', 'c');
    expect((await reasonsFor(api, project)).all).toBe('1: data/c.txt was added');
  });

  it('what version 0.1.0 left is reused, and its helpers count from then on', async ({ api, expect }) => {
    // The folder after a run of that version.
    const fixture = join(import.meta.dirname, '..', '..', 'fixtures', 'stored', 'v1-workflow-folder.json');
    const files = JSON.parse(readFileSync(fixture, 'utf8'));
    const project = newProject('', files);
    for (const path of Object.keys(files))
      utimesSync(join(project.folder, path), 1, path === 'tag.sh' ? 4e9 : 1);
    expect(await runToEnd(api, project)).toMatchObject({
      reused: 4,
      otherChanges: { files: [{ path: 'tag.sh', status: 'saved' }], steps: ['tag'] },
    });
    project.write('bin/format.sh', 'format() { :; }');
    expect(await reasonsFor(api, project)).toEqual({ report: '1: bin/format.sh changed' });
  });

  it('a folder over the limit still works, and the plan says what it cannot tell', async ({
    api,
    expect,
  }) => {
    const project = newProject({ steps: { a: { run: 'cat a.conf' } } }, { 'a.conf': '1', huge: '' });
    truncateSync(join(project.folder, 'huge'), MAX_PROJECT_BYTES + 1);
    await runToEnd(api, project, { accept: ['a'] });
    expect(await planOf(api, project)).toMatchObject({
      notices: [expect.stringMatching(/more than the limit.*huge.*only in the files that the steps name/)],
      steps: [{ cached: true, isProjectUnchanged: false }],
    });
    project.write('a.conf', '2');
    expect(await reasonsFor(api, project)).toEqual({ a: '1: a.conf changed' });
  });
});
