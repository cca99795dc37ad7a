import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { awaitFile, eventually } from '../../support/lab-engine.ts';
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
import { it } from './on-this-computer.ts';

describe.concurrent('on this computer', () => {
  it('the manual’s example runs, and after a new row only what that needs', async ({ api, expect }) => {
    const project = exampleProject();
    expect(await runToEnd(api, project)).toMatchObject({
      state: 'succeeded',
      reused: 0,
      counts: { succeeded: 8 },
    });
    expect(project.read('report.tsv')).toBe(EXAMPLE_REPORT);
    expect(readdirSync(join(project.folder, 'logs', 'trim'))).toHaveLength(3);
    expect((await api.listJobs({})).map(({ partOf }) => partOf)).toContainEqual({
      run: 'w1',
      workflow: 'motifs',
      step: 'trim',
    });

    project.write('samples.csv', project.read('samples.csv').replace('\n', '\ngut,reads/lung.txt\n'));
    expect(await reasonsFor(api, project)).toEqual({
      trim: '1: it has no earlier result',
      count: '1: it has no earlier result',
      report: '1: the steps or rows that it needs changed',
    });
    expect(await runToEnd(api, project)).toMatchObject({ state: 'succeeded', reused: 7 });
    expect(project.read('report.tsv')).toBe(`gut\tGATC\t1\ngut\tCCGG\t1\n${EXAMPLE_REPORT}`);
  });

  it('a second computer is refused while the first runs in the same folder', async ({
    api,
    expect,
    onTestFinished,
  }) => {
    const project = newProject({ steps: { only: { run: `${NOTE}; ${awaitFile('go')}` } } });
    const first = await startRun(api, project);
    await eventually(() => expect(project.read('ran')).toBe('only\n'));
    const other = startEngine({ closeWith: onTestFinished });
    expect(await runToEnd(other.api, project)).toMatchObject({
      state: 'failed',
      reason: expect.stringMatching(
        /Another run is at work there: w\d+ of the computer .* remove .*run\.lock/,
      ),
    });
    project.write('go');
    expect(await runWhen(api, first)).toMatchObject({ state: 'succeeded' });
    expect(await runToEnd(other.api, project)).toMatchObject({ state: 'succeeded', reused: 1 });
    expect(project.ran()).toEqual(['only']);
  });

  it('a run that was planned before another computer’s ended does not do its work again', async ({
    api,
    expect,
    onTestFinished,
  }) => {
    const project = newProject({ steps: { only: { run: NOTE } } });
    const other = startEngine({ closeWith: onTestFinished });
    // Its shell stands still between the plan and the lock, as behind a link that is down.
    const setup = `mkdir() { [[ $* != *.jobdeck/workflows* ]] || { : >${project.folder}/planned; ${awaitFile(`${project.folder}/go`)}; }; command mkdir "$@"; }`;
    await other.api.updateCluster({ cluster: 'local', settings: { connection: { kind: 'local' }, setup } });
    const late = await startRun(other.api, project);
    await eventually(() => expect(project.has('planned')).toBe(true));
    expect(await runToEnd(api, project)).toMatchObject({ state: 'succeeded' });
    project.write('go');
    expect(await runWhen(other.api, late)).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('since this one was planned'),
    });
    expect(await runToEnd(other.api, project)).toMatchObject({ state: 'succeeded', reused: 1 });
    expect(project.ran()).toEqual(['only']);
  });

  it('a bad row blocks only its own later steps, and a rerun takes only those', async ({ api, expect }) => {
    const foreach = ['a', 'b', 'slow'];
    const project = newProject({
      steps: {
        first: {
          foreach,
          run: `${NOTE}; [ $item != slow ] || ${awaitFile('go')}\n[ $item != b ] || [ -e fixed ] || { printf "no b" >&2; exit 3; }`,
          retries: 1,
          always: true,
        },
        between: { foreach, needs: 'first' },
        second: { foreach, needs: 'between', run: NOTE },
        all: { needs: 'second', run: NOTE },
      },
    });
    const started = await startRun(api, project);
    await runWhen(api, started, (run) => stepOf(run, 'second').counts.succeeded === 1);
    project.write('go');
    const run = await runWhen(api, started);
    expect(project.ran()).toEqual(['first a', 'first b', 'first b', 'first slow', 'second a', 'second slow']);
    expect(run.state).toBe('failed');
    expect(stepOf(run, 'second')).toMatchObject({ counts: { succeeded: 2, skipped: 1 }, because: ['first'] });
    expect(stepOf(run, 'all')).toMatchObject({ state: 'skipped', because: ['first'] });
    expect(run.failures).toMatchObject([
      {
        step: 'first',
        row: 2,
        label: 'item=b',
        attempts: 2,
        exitCode: 3,
        reason: 'Exit code 3',
        host: expect.any(String),
        logTail: 'Jobdeck: first, row 2 (b)\nno b\nJobdeck: first failed. Exit code 3.\n',
        command: expect.stringMatching(/^item=b; echo/),
      },
    ]);
    const [{ job, jobTask }] = run.failures;
    expect(atob((await api.readLog({ id: job, task: jobTask })).base64)).toContain('no b');

    project.write('fixed');
    expect((await runWhen(api, await api.rerunWorkflow({ id: run.id, key: randomKey() }))).state).toBe(
      'succeeded',
    );
    expect(project.ran()).toEqual(['all', 'first b', 'second b']);
    expect((await reasonsFor(api, project)).first).toBe('3: it always runs');
  });

  it('everything stops at the first failure where the file says so', async ({ api, expect }) => {
    const project = newProject({
      on_failure: 'stop',
      steps: {
        long: { run: `touch up; ${awaitFile('never')}` },
        later: { needs: 'long', run: NOTE },
        bad: { run: `${awaitFile('up')}; false` },
      },
    });
    const run = await runToEnd(api, project);
    expect(run).toMatchObject({ state: 'failed', reason: 'Stopped, as bad failed' });
    expect(statesOf(run)).toEqual({ long: 'cancelled', later: 'skipped', bad: 'failed' });
    expect(stepOf(run, 'later').because).toEqual(['bad']);
  });

  it('a step fails without its inputs or outputs, but an output may come late', async ({ api, expect }) => {
    await api.updateCluster({
      cluster: 'local',
      settings: { connection: { kind: 'local' }, lagSeconds: 1, maxActiveJobs: 8 },
    });
    const project = newProject({
      steps: { lazy: { run: 'true', outputs: 'x/y' }, hungry: { run: NOTE, inputs: 'food' } },
    });
    expect((await runToEnd(api, project)).failures).toMatchObject([
      { exitCode: 0, reason: 'It exited with 0, but did not leave its output x/y' },
      { reason: 'Its input food does not exist' },
    ]);
    expect(project.ran()).toEqual([]);

    await api.updateCluster({
      cluster: 'local',
      settings: { connection: { kind: 'local' }, lagSeconds: 120 },
    });
    project.define({ steps: { lazy: { run: 'touch exited', outputs: 'x/y' } } });
    const started = await startRun(api, project);
    await eventually(() => expect(project.has('exited')).toBe(true));
    await new Promise((resolve) => setTimeout(resolve, 1200));
    project.write('x/y');
    expect((await runWhen(api, started)).state).toBe('succeeded');
  });

  it('a fan-out over a parent’s files, with results and scratch folders', async ({ api, expect }) => {
    const foreach = { files: 'parts/*.txt', as: 'part' };
    const project = newProject({
      steps: {
        split: {
          run: 'for n in 10 2 "o\'k x"; do echo "$n" >"parts/$n.txt"; done; echo "{\\"parts\\": 3}" >"$JOBDECK_RESULTS"',
          outputs: 'parts/2.txt',
        },
        copy: { foreach, needs: 'split', scratch: true, run: 'cp "$part" "$JOBDECK_SCRATCH/copy"' },
        use: {
          foreach,
          needs: 'copy',
          run: 'cp "$(scratch_of copy)/copy" "out/$part_stem"; echo "$JOBDECK_ROW" >"$JOBDECK_RESULTS"',
          outputs: 'out/$part_stem',
        },
        join: {
          needs: ['use', 'split'],
          run: '{ outputs_of use; results_of use | xargs cat; cat "$(results_of split)"; } >joined',
        },
        none: { foreach: { files: 'parts/*.csv' }, needs: 'split', run: NOTE },
      },
    });
    const started = await startRun(api, project);
    expect(stepOf(started, 'use').tasks).toBeNull();
    const run = await runWhen(api, started);
    expect(project.read('joined')).toBe('out/2\nout/10\nout/o\'k x\n1\n2\n3\n{"parts": 3}\n');
    expect(project.read("out/o'k x")).toBe("o'k x\n");
    expect(run.failures).toMatchObject([{ step: 'none', reason: 'No file matches parts/*.csv' }]);
    expect(readdirSync(join(project.folder, '.jobdeck/workflows/workflow/copy/scratch'))).toEqual([]);

    expect(Object.keys(await reasonsFor(api, project))).toEqual(['none']);
    rmSync(join(project.folder, 'out/10'));
    expect(await reasonsFor(api, project)).toMatchObject({
      copy: '1: a later step needs its scratch folder, which is gone',
      use: '1: copy runs first',
    });
  });

  it('a group is one job, in which a failure stops only what needs it', async ({ api, expect }) => {
    const member = (more) => ({ group: 'small', run: NOTE, ...more });
    const project = newProject({
      steps: {
        a: member(),
        bad: member({ needs: 'a', run: `${NOTE}; exit 4`, retries: 1 }),
        behind: member({ needs: 'bad' }),
        beside: member({ needs: 'a' }),
        after: { needs: 'beside', run: NOTE },
      },
    });
    const run = await runToEnd(api, project);
    expect(statesOf(run)).toEqual({
      a: 'succeeded',
      bad: 'failed',
      behind: 'skipped',
      beside: 'succeeded',
      after: 'succeeded',
    });
    expect(run.failures).toMatchObject([{ step: 'bad', exitCode: 4 }]);
    expect(project.ran()).toEqual(['a', 'after', 'bad', 'bad', 'beside']);
    expect((await api.listJobs({})).map(({ name }) => name)).toEqual(['workflow.small', 'workflow.after']);
  });

  it('cells and variables stay text, whatever they are called', async ({ api, expect }) => {
    const odd = '$(touch hacked) `touch hacked` "\'; * \\n';
    const project = newProject({
      name: "it's a $name/..",
      env: { note: odd },
      steps: {
        a: {
          foreach: [{ path: odd, status: '-n', retries: 'x\ny' }],
          run: 'printf %s "$note|$status|$retries" >"./$status$path"',
          outputs: '$status$path',
        },
      },
    });
    expect((await runToEnd(api, project)).state).toBe('succeeded');
    expect(project.read(`-n${odd}`)).toBe(`${odd}|-n|x\ny`);
    expect(project.has('hacked')).toBe(false);
    expect(await reasonsFor(api, project)).toEqual({});
  });

  it('pause holds back what is ready, a second start joins the first, and cancel ends it', async ({
    api,
    expect,
  }) => {
    const project = newProject({
      steps: {
        a: { run: awaitFile('go') },
        b: { needs: 'a', run: `touch up; ${awaitFile('never')}` },
        c: { needs: 'b', run: NOTE },
      },
    });
    const started = await startRun(api, project);
    const { id } = await runWhen(api, started, (run) => statesOf(run).a === 'running');
    await api.controlRun({ id, action: 'pause' });
    project.write('go');
    expect(await runWhen(api, started, (run) => statesOf(run).a === 'succeeded')).toMatchObject({
      state: 'paused',
      counts: { ready: 1, waiting: 1 },
    });
    expect(await startRun(api, project)).toMatchObject({
      id,
      notices: [expect.stringContaining('no new run was started')],
    });
    expect((await failureOf(startRun(api, project, { force: ['a'] }))).message).toContain(
      `already, as ${id}`,
    );
    expect((await failureOf(api.deleteRun({ id }))).message).toContain('has not ended');
    expect(await api.listJobs({})).toHaveLength(1);

    await api.controlRun({ id, action: 'resume' });
    await eventually(() => expect(project.has('up')).toBe(true));
    await api.controlRun({ id, action: 'cancel' });
    const run = await runWhen(api, started);
    expect([run.state, statesOf(run)]).toEqual([
      'cancelled',
      { a: 'succeeded', b: 'cancelled', c: 'cancelled' },
    ]);
    await api.deleteRun({ id });
    expect((await api.listRuns({})).runs).toEqual([]);
  });

  it('a pause also keeps back rows that wait for a slot', async ({ api, expect }) => {
    await api.updateCluster({
      cluster: 'local',
      settings: { connection: { kind: 'local' }, lagSeconds: 0, maxActiveJobs: 1 },
    });
    const project = newProject({
      steps: { each: { foreach: ['a', 'b'], run: `${NOTE}; ${awaitFile('go')}` } },
    });
    const { id } = await runWhen(api, await startRun(api, project), ({ counts }) => counts.running === 1);
    await api.controlRun({ id, action: 'pause' });
    project.write('go');
    await runWhen(api, { id }, ({ counts }) => counts.succeeded === 1);
    await eventually(async () =>
      expect(await api.listJobs({})).toMatchObject([{ state: 'waiting', reason: 'Its workflow is paused' }]),
    );
    expect(project.ran()).toEqual(['each a']);
    await api.controlRun({ id, action: 'resume' });
    expect((await runWhen(api, { id })).state).toBe('succeeded');
  });
});
