import { describe, test } from 'vitest';
import { siteAt } from '../../conformance/site.ts';
import { failureOf } from '../../support/engine.ts';
import { awaitFile } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';
import {
  EXAMPLE_REPORT,
  exampleProject,
  newProject,
  NOTE,
  reasonsFor,
  runToEnd,
  runWhen,
  startRun,
  statesOf,
  stepOf,
} from '../../support/workflows.ts';

const site = siteAt({ connection: lab.connection, lagSeconds: 5 });

async function newPlace() {
  const folder = await site.newFolder();
  return { folder, there: { cluster: 'site', workdir: folder.path } };
}

describe.concurrent('on Slurm', () => {
  test('the manual’s example runs unchanged, from a folder that the cluster cannot read', async ({
    expect,
  }) => {
    const { api } = site.app;
    const [project, { folder, there }] = [exampleProject(), await newPlace()];
    await expect(site.terminal(`ls ${project.folder}`)).rejects.toThrow('Permission denied');
    // As a run on this computer would have left it.
    project.write('trimmed/liver.txt', 'stale');
    expect((await api.planWorkflow({ path: project.path, ...there })).uploads.toSorted()).toEqual([
      'count.sh',
      'reads/heart.txt',
      'reads/liver.txt',
      'reads/lung.txt',
      'samples.csv',
      'trim.sh',
      'workflow.yaml',
    ]);

    const run = await runToEnd(api, project, there);
    expect(run.state).toBe('succeeded');
    expect(await folder.read('report.tsv')).toBe(EXAMPLE_REPORT);
    expect(stepOf(run, 'trim').jobs).toMatchObject([{ tasks: 3 }]);
    expect(await site.app.show(stepOf(run, 'index').jobs[0])).toMatchObject({
      name: 'motifs.index',
      limitSeconds: 300,
      memoryMb: 100,
    });

    expect(await reasonsFor(api, project, there)).toEqual({});
    project.write('reads/lung.txt', 'GATCGATC\n');
    expect(await reasonsFor(api, project, there)).toEqual({
      trim: '1: an input on this computer changed',
      count: '1: trim runs first',
      report: '1: count runs first',
    });
  });

  test('a fan-out with parents follows the files under upload', async ({ expect }) => {
    const [{ api }, { there }] = [site.app, await newPlace()];
    const steps = {
      index: { where: 'login', run: 'touch ref/index', inputs: 'ref', outputs: 'ref/index' },
      each: { where: 'login', needs: 'index', foreach: { files: 'in/*' }, run: 'cat "$file"' },
    };
    const project = newProject(
      { upload: ['in'], steps },
      { 'in/1': '', 'in/2': '', 'ref/genome': '', '.gitignore': 'ref' },
    );
    expect((await api.planWorkflow({ path: project.path, ...there })).notices).toEqual([
      expect.stringContaining('their ignored files are not sent: ref.'),
    ]);

    project.define({ upload: ['in', 'ref'], steps: { ...steps, index: { where: 'login', run: 'true' } } });
    expect((await runToEnd(api, project, there)).counts.succeeded).toBe(3);
    project.write('in/2', 'changed');
    project.write('in/3');
    expect(await reasonsFor(api, project, there)).toEqual({
      each: '1: an input on this computer changed; 1: it has no earlier result',
    });
  });

  test('steps on the login node and on this computer pass their outputs on', async ({ expect }) => {
    const { folder, there } = await newPlace();
    const project = newProject(
      {
        steps: {
          here: { where: 'computer', run: 'whoami >a', outputs: 'a' },
          login: {
            where: 'login',
            needs: 'here',
            foreach: ['x'],
            run: 'echo "$(cat a) $(whoami) ${SLURM_JOB_ID:-no job}" >$item',
            outputs: '$item',
          },
          back: { where: 'computer', needs: 'login', run: 'cp "$(outputs_of login)" c' },
          mine: { where: 'login', foreach: { files: 'in/*.txt' }, run: 'cat "$file" >>seen' },
          slow: { where: 'login', time: '1s', run: 'echo started; sleep 60' },
        },
      },
      { 'in/1.txt': 'one', 'in/2.txt': 'two' },
    );
    const { notices } = await site.app.api.planWorkflow({ path: project.path, ...there, detach: true });
    expect(notices).toContain(
      'login cannot be submitted ahead, as it runs on the login node. It starts only while Jobdeck runs.',
    );
    const run = await runToEnd(site.app.api, project, there);
    expect(project.read('c')).toBe('root ada no job\n');
    expect(await folder.read('seen')).toBe('onetwo');
    expect(run.failures).toMatchObject([
      { step: 'slow', job: null, reason: 'Reached its time limit on the login node' },
    ]);
  });

  test('a step on the login node that a restart cuts off is not run again', async ({
    expect,
    onTestFinished,
  }) => {
    const [{ folder, there }, first] = [await newPlace(), await site.newEngine(onTestFinished)];
    const run = await startRun(
      first.api,
      newProject({ steps: { a: { where: 'login', retries: 1, run: `${NOTE}; ${awaitFile('never')}` } } }),
      there,
    );
    await site.eventually(async () => expect(await folder.read('ran')).toBe('a\n'));
    await first.close();
    expect((await runWhen(site.reopen(first, onTestFinished).api, run)).failures).toMatchObject([
      { reason: expect.stringContaining('cut off') },
    ]);
    expect(await folder.read('ran')).toBe('a\n');
  });

  test.for([false, true])(
    'the child of a refused step never runs (detached: %s)',
    async (detach, { expect }) => {
      const { folder, there } = await newPlace();
      const foreach = ['a'];
      const project = newProject({
        steps: {
          refused: { foreach, run: NOTE, queue: 'nowhere', retries: 1 },
          row: { foreach, needs: 'refused', run: NOTE },
          child: { needs: 'refused', run: NOTE },
        },
      });
      const run = await runToEnd(site.app.api, project, { ...there, detach });
      expect(statesOf(run)).toEqual({ refused: 'failed', row: 'skipped', child: 'skipped' });
      expect(run.failures).toMatchObject([{ attempts: 1, reason: expect.stringMatching(/partition/i) }]);
      expect(await folder.read('ran')).toBe('');
    },
  );

  test('in a detached group, a failed parent keeps only the step that needs it from running', async ({
    expect,
  }) => {
    const { folder, there } = await newPlace();
    const member = (needs) => ({ group: 'g', run: NOTE, needs });
    const steps = {
      good: { foreach: ['a', 'b'], run: 'true' },
      bad: { foreach: ['c', 'd'], run: '[ $item = c ]' },
      free: member('good'),
      stuck: member('bad'),
    };
    const run = await runToEnd(site.app.api, newProject({ steps }), { ...there, detach: true });
    expect(statesOf(run)).toEqual({ good: 'succeeded', bad: 'failed', free: 'succeeded', stuck: 'skipped' });
    expect(await folder.read('ran')).toBe('free\n');
  });

  test('what cannot be submitted is told by line before anything is', async ({ expect }) => {
    const project = newProject(
      'steps:\n  a: { run: date }\n  b: { run: date, needs: a, parallel_environment: smp }\n  c: { script: c.sh }',
      { 'c.sh': '#!/bin/bash\n#SBATCH --array=1-2\ndate\n' },
    );
    const { message } = await failureOf(startRun(site.app.api, project, (await newPlace()).there));
    expect(message).toMatch(
      /line 3: b cannot be submitted.*parallel environment.*\n.*line 4: c asks for an array/,
    );
  });

  test('a corrected input does not join the run that has the old one', async ({ expect }) => {
    const { api } = site.app;
    const { folder, there } = await newPlace();
    const steps = { a: { run: awaitFile('go'), inputs: 'dose' } };
    for (const [name, upload] of [['dose'], ['table', 'table']]) {
      const project = newProject({ name, upload, steps }, { dose: '1', table: '1' });
      const { id } = await startRun(api, project, there);
      expect((await startRun(api, project, there)).id).toBe(id);
      project.write(name, '2');
      expect((await api.planWorkflow({ path: project.path, ...there })).notices[0]).toContain(
        `${id} is running`,
      );
      expect((await failureOf(startRun(api, project, there))).message).toContain(`already, as ${id}`);
    }
    await folder.write('go');
  });

  test('pausing a detached run holds its queued jobs, and cancelling clears them', async ({ expect }) => {
    const { api } = site.app;
    const { folder, there } = await newPlace();
    const project = newProject({
      steps: {
        a: { run: NOTE, options: { slurm: '--begin=now+1hour', pbs: '-h' } },
        b: { needs: 'a', run: NOTE },
      },
    });
    const { id, steps } = await runWhen(
      api,
      await startRun(api, project, { ...there, detach: true }),
      ({ handedOver }) => handedOver,
    );
    await api.controlRun({ id, action: 'pause' });
    await site.app.reaches(steps[0].jobs[0], { state: 'held' });
    await api.controlRun({ id, action: 'resume' });
    await site.app.reaches(steps[0].jobs[0], { state: 'queued' });

    // As after a resume that did not reach the scheduler.
    await api.controlJobs({ ids: [steps[0].jobs[0].id], action: 'hold' });
    await site.app.reaches(steps[0].jobs[0], { state: 'held' });
    expect((await api.showRun({ id })).reason).toMatch(/held/i);
    await api.controlRun({ id, action: 'resume' });
    await site.app.reaches(steps[0].jobs[0], { state: 'queued' });
    await api.controlRun({ id, action: 'cancel' });
    expect(statesOf(await runWhen(api, { id }))).toEqual({ a: 'cancelled', b: 'cancelled' });
    expect(await folder.read('ran')).toBe('');
  });
});
