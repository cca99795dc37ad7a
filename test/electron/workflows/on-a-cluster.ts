import { test } from 'vitest';
import { isFinal } from '../../../shared/model/job.ts';
import { siteAt } from '../../conformance/site.ts';
import { newProject, NOTE, runWhen, startRun, statesOf, stepOf } from '../../support/workflows.ts';

const awaitGo = 'for _ in $(seq 600); do [ -e go ] && break; sleep 0.5; done';
const linesOf = (text) => text.split('\n').filter(Boolean).toSorted();

const DIAMOND = {
  top: { run: `${awaitGo}; ${NOTE}` },
  good: { needs: 'top', run: './note.sh' },
  bad: { needs: 'top', run: `${NOTE}; echo broken >&2; exit 7` },
  bottom: { needs: ['good', 'bad'], run: NOTE },
};

/** What every scheduler must do for workflows. */
export function workflowsOn(connection) {
  const site = siteAt({ connection, lagSeconds: 10 });

  async function start(app, steps, options) {
    const folder = await site.newFolder();
    const project = newProject({ defaults: { time: '10m' }, steps }, { 'note.sh': `#!/bin/bash\n${NOTE}\n` });
    return {
      folder,
      run: await startRun(app.api, project, { cluster: 'site', workdir: folder.path, ...options }),
    };
  }

  function expectFailedBranch(expect, run) {
    expect(statesOf(run)).toMatchObject({
      top: 'succeeded',
      good: 'succeeded',
      bad: 'failed',
      bottom: 'skipped',
    });
    expect(stepOf(run, 'bottom').because).toEqual(['bad']);
    expect(run.state).toBe('failed');
    expect(run.failures.find(({ step }) => step === 'bad')).toMatchObject({
      exitCode: 7,
      host: expect.any(String),
      logPath: expect.stringContaining(`${run.folder}/logs/bad/`),
      logTail: expect.stringContaining('broken'),
    });
  }

  test('a diamond with a failing branch, driven by the app', async ({ expect }) => {
    const { folder, run } = await start(site.app, DIAMOND);
    await folder.write('go');
    const ended = await runWhen(site.app.api, run);
    expectFailedBranch(expect, ended);
    expect(stepOf(ended, 'bottom').jobs).toEqual([]);
    expect(linesOf(await folder.read('ran'))).toEqual(['bad', 'good', 'top']);
  });

  test('a diamond and a fan-out with a failing row, detached, finish with the engine stopped', async ({
    expect,
    onTestFinished,
  }) => {
    const foreach = ['a', 'b'];
    const rows = {
      first: { foreach, run: `${awaitGo}; ${NOTE}; [ $item = a ]` },
      second: { foreach, needs: 'first', run: NOTE },
      all: { needs: 'second', run: NOTE },
    };
    const first = await site.newEngine(onTestFinished);
    const { folder, run } = await start(first, { ...DIAMOND, ...rows }, { detach: true });
    const handed = await runWhen(first.api, run, ({ handedOver }) => handedOver);
    expect(first.engine.clustersWithWaitingWork).toEqual([]);
    const jobs = await Promise.all(handed.steps.map((step) => first.show(step.jobs[0])));
    await first.close();

    await folder.write('go');
    const ran = ['bad', 'first a', 'first b', 'good', 'second a', 'top'];
    await site.eventually(async () => expect(linesOf(await folder.read('ran'))).toEqual(ran));
    const ids = new Set(jobs.flatMap(({ schedulerIds }) => schedulerIds));
    expect(ids.size).toBe(7);
    await site.eventually(async () => {
      const listing = await site.ask(site.driver.listQueue(site.target, []));
      expect(listing.rows.filter((row) => ids.has(row.schedulerId) && !isFinal(row.status.state))).toEqual(
        [],
      );
    });

    const ended = await runWhen(site.reopen(first, onTestFinished).api, run);
    expectFailedBranch(expect, ended);
    expect(stepOf(ended, 'second')).toMatchObject({
      counts: { succeeded: 1, skipped: 1 },
      because: ['first'],
    });
    expect(statesOf(ended).all).toBe('skipped');
    expect(linesOf(await folder.read('ran'))).toEqual(ran);
  });
}
