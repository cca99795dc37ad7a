import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { failureOf } from '../../support/engine.ts';
import { newProject, NOTE, reasonsFor, runToEnd, startRun } from '../../support/workflows.ts';
import { it } from './on-this-computer.ts';

describe.concurrent('a second run', () => {
  it('reuses a task that version 0.1.0 recorded', async ({ api, expect }) => {
    const index = {
      run: "printf '%s\\n' $MOTIFS > motifs.txt",
      env: { MOTIFS: 'GATC CCGG' },
      outputs: 'motifs.txt',
    };
    // As that version wrote it for this step, whose default template is part of the signature.
    const record = `
task index task done 1798701258424 1 abc9ffe11660c3d4:39cfc264ae333d96:cbb032088db422a8:4f53cda18c2baa0c: 0 
out ./motifs.txt
.
`;
    const project = newProject(
      { name: 'motifs', steps: { index } },
      { 'motifs.txt': '', '.jobdeck/workflows/motifs/index/tasks/task': record },
    );
    expect(await reasonsFor(api, project)).toEqual({});
  });

  it('takes a row again whose number has changed, if it reads that', async ({ api, expect }) => {
    const steps = (foreach) => ({
      numbered: { foreach, script: 'seed.sh' },
      other: { foreach, run: 'true' },
    });
    const project = newProject({ steps: steps(['a', 'b', 'c']) }, { 'seed.sh': 'echo $JOBDECK_ROW' });
    await runToEnd(api, project);
    project.define({ steps: steps(['a', 'c', 'b']) });
    expect(await reasonsFor(api, project)).toEqual({ numbered: '2: its row number changed' });
  });

  it('takes a row again whose cell is changed back, though it declares no outputs', async ({
    api,
    expect,
  }) => {
    const withValue = (value) => ({ steps: { a: { foreach: ['same', value], run: 'true' } } });
    const project = newProject(withValue('one'));
    await runToEnd(api, project);
    project.define(withValue('two'));
    await runToEnd(api, project);
    project.define(withValue('one'));
    expect(await reasonsFor(api, project)).toEqual({ a: '1: it has no earlier result' });
  });

  it('says that files of the first would be fanned out over', async ({ api, expect }) => {
    const project = newProject(
      {
        steps: {
          split: { run: 'true' },
          each: { needs: 'split', foreach: { files: '*.part' }, run: 'true' },
        },
      },
      { 'old.part': '' },
    );
    expect((await api.planWorkflow({ path: project.path, cluster: 'local' })).notices).toEqual([
      '*.part already matches 1 file. each runs for these too, unless its parents remove them.',
    ]);
  });
});

describe.concurrent('reuse', () => {
  it('a script outside the workflow’s folder counts too', async ({ api, expect }) => {
    const tools = newProject('', { 'tool.sh': 'true' });
    const project = newProject({ steps: { a: { run: `bash ${tools.folder}/tool.sh` } } });
    await runToEnd(api, project, { accept: ['a'] });
    expect(await reasonsFor(api, project)).toEqual({});
    tools.write('tool.sh', 'date');
    expect(await reasonsFor(api, project)).toEqual({ a: '1: a script that it names changed' });
  });

  it('a step is reused until something that it depends on changes', async ({ api, expect }) => {
    const steps = {
      make: { script: 'make.sh', inputs: ['in.txt', 'data'], outputs: 'made', env: { n: 1 } },
      rows: { needs: 'make', foreach: 'rows.csv', run: 'echo $value >"$id.out"', outputs: '$id.out' },
    };
    const files = {
      'make.sh': '#!/bin/sh\n#SBATCH --time=1\ncp in.txt made\n',
      'in.txt': 'one',
      'data/deep/x': 'x',
      'rows.csv': 'id,value\na,1\nb,2\n',
    };
    const project = newProject({ steps }, files);
    await runToEnd(api, project);
    const after = async (change, options) => {
      change();
      const reasons = await reasonsFor(api, project, options);
      project.define({ steps });
      for (const [name, text] of Object.entries(files)) project.write(name, text);
      return reasons;
    };
    const edit = (make) => () => project.define({ steps: { ...steps, make: { ...steps.make, ...make } } });
    const because = (reason) => ({ make: `1: ${reason}`, rows: '2: make runs first' });

    expect(await after(edit({ time: '2h', cpus: 2, retries: 3, options: '--x' }))).toEqual({});
    expect(await after(() => project.write('make.sh', files['make.sh'].replace('=1', '=9')))).toEqual({});
    expect(await after(edit({ setup: 'date' }))).toEqual(because('its command changed'));
    expect(await after(() => project.write('make.sh', `${files['make.sh']}date\n`))).toEqual(
      because('a script that it names changed'),
    );
    expect(await after(() => {}, { env: { n: '2' } })).toEqual(because('its parameters changed'));
    expect(await after(() => project.write('in.txt', 'two'))).toEqual(because('an input changed'));
    expect(await after(() => project.write('data/deep/x', 'y'))).toEqual(because('an input changed'));
    expect(await after(() => {}, { force: ['make'] })).toEqual(because('it is forced'));
    expect(await after(() => project.write('rows.csv', 'id,value\nb,2\na,1\n'))).toEqual({});

    rmSync(join(project.folder, 'in.txt'));
    expect((await api.planWorkflow({ path: project.path, cluster: 'local' })).notices).toEqual([
      expect.stringContaining('./in.txt'),
    ]);
    expect(await after(() => {})).toEqual(because('an input could not be checked'));

    // The row's first version must not be reused once its second has written over the output.
    project.write('rows.csv', 'id,value\na,5\nb,2\n');
    expect(await reasonsFor(api, project)).toEqual({ rows: '1: its row changed' });
    await runToEnd(api, project);
    expect(await after(() => project.write('rows.csv', files['rows.csv']))).toEqual({
      rows: '1: its row changed',
    });

    project.write('.jobdeck/workflows/workflow/make/tasks/task', '\ntask make task do');
    expect(await api.planWorkflow({ path: project.path, cluster: 'local' })).toMatchObject({
      notices: [expect.stringContaining('1 record')],
      steps: [{ cached: false }, {}],
    });
  });

  it('existing results can be accepted, and a child is stale once its parent has run without it', async ({
    api,
    expect,
  }) => {
    const steps = {
      a: { run: `${NOTE}; touch a`, outputs: 'a', inputs: 'in' },
      b: { needs: 'a', run: `${NOTE}; touch b`, outputs: 'b' },
    };
    const project = newProject({ steps }, { a: '', in: '' });
    expect((await runToEnd(api, project, { accept: ['*'] })).steps).toMatchObject([
      { cached: true },
      { cached: false },
    ]);
    expect(project.ran()).toEqual(['b']);

    steps.a.run += '; true';
    project.define({ steps });
    expect(await runToEnd(api, project, { accept: ['a'] })).toMatchObject({ state: 'succeeded', reused: 2 });
    expect(await reasonsFor(api, project)).toEqual({});

    project.define({ steps: { a: steps.a } });
    await runToEnd(api, project, { force: ['a'] });
    project.define({ steps });
    expect(await reasonsFor(api, project)).toEqual({ b: '1: a has run since' });
    expect((await failureOf(startRun(api, project, { force: ['bb'] }))).nextStep).toBe('Did you mean “b”?');
  });
});
