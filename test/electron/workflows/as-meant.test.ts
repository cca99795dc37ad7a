// A run does what was shown, and passes no earlier result off as its own.
import { describe } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { failureOf } from '../../support/engine.ts';
import { newProject, NOTE, runToEnd, runWhen, startRun, statesOf } from '../../support/workflows.ts';
import { it } from './on-this-computer.ts';

describe.concurrent('on this computer', () => {
  it.for([
    ['a file', 'echo 1 >out'],
    ['a copy that keeps its time', 'cp -p source out'],
    ['a link', 'ln -sf source out'],
    ['a folder', 'mkdir -p out/deep; echo 1 >out/deep/file'],
  ])('%s counts as an output only if this run wrote it', async ([, run], { api, expect }) => {
    const withCommand = (command) => ({
      description: null,
      steps: { make: { run: command, outputs: 'out' }, use: { needs: 'make', run: NOTE } },
    });
    const project = newProject(withCommand(run), { source: '1' });
    await runToEnd(api, project);
    expect(await runToEnd(api, project, { force: ['make'] })).toMatchObject({ state: 'succeeded' });
    expect(project.ran()).toEqual(['use', 'use']);

    project.define(withCommand('test -e out'));
    const stale = await runToEnd(api, project);
    expect(statesOf(stale)).toEqual({ make: 'failed', use: 'skipped' });
    expect(stale.failures[0].reason).toContain('did not write its output out, which is from before');
    expect([project.has('out'), project.ran()]).toEqual([true, []]);
  });

  it('nothing starts if the files have changed since the plan was shown', async ({ api, expect }) => {
    const project = newProject({ steps: { a: { run: './a.sh' } } }, { 'a.sh': 'exit 1' });
    const plan = () => api.planWorkflow({ path: project.path, cluster: 'local' });
    const { digest } = await plan();
    project.write('a.sh', 'exit 2');
    expect((await failureOf(startRun(api, project, { expected: digest }))).message).toContain('have changed');
    const { id } = await runToEnd(api, project, { expected: (await plan()).digest });

    const rerun = async (expected) => api.rerunWorkflow({ id, key: randomKey(), expected });
    const shown = await api.planRerun({ id });
    project.write('a.sh', 'true');
    expect((await failureOf(rerun(shown.digest))).message).toContain('have changed');
    const run = await runWhen(api, await rerun((await api.planRerun({ id })).digest));
    expect(run.state).toBe('succeeded');
  });

  it('a reused row leads to the job that did its work, also after the rows were sorted', async ({
    api,
    expect,
  }) => {
    const over = (foreach) => ({ steps: { a: { foreach, run: 'touch $item', outputs: '$item' } } });
    const project = newProject(over(['x', 'y']));
    const first = await runToEnd(api, project);
    project.define(over(['y', 'new', 'x']));
    await runToEnd(api, project);
    const { id } = await runToEnd(api, project);
    const job = first.steps[0].jobs[0].id;
    expect((await api.listRunTasks({ id, step: 'a' })).tasks).toMatchObject([
      { outputs: ['y'], reusedFrom: { run: first.id, job, jobTask: 2 } },
      { outputs: ['new'], reusedFrom: { run: 'w2', jobTask: 1 } },
      { outputs: ['x'], reusedFrom: { run: first.id, job, jobTask: 1 } },
    ]);
  });
});
