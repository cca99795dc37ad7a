import { describe, expect, test } from 'vitest';
import { bash, siteAt } from '../../../conformance/site.ts';
import { sgeLab } from '../../../support/chroot-labs.ts';
import { failureOf } from '../../../support/engine.ts';
import { awaitFile } from '../../../support/lab-engine.ts';

const { connection } = sgeLab;
const site = siteAt({ connection, lagSeconds: 10, patienceSeconds: 120 });
const bare = siteAt({ connection, lagSeconds: 4, patienceSeconds: 120, traits: { accountingFile: '/none' } });
const act = (job, action) => site.app.api.controlJobs({ ids: [job.id], action });
const blockedBy = (text) => ({ state: 'blocked', reason: expect.stringContaining(text) });

describe.concurrent('Grid Engine', () => {
  test('case 12: a job whose folder is gone is blocked with the reason, and runs once that is cleared', async () => {
    const { app, terminal } = site;
    const { job, folder } = await app.start(bash('#$ -h', 'echo ran'));
    await terminal(`rmdir ${folder.path} && qrls ${job.schedulerId}`);
    await app.reaches(job, blockedBy(`can't chdir to ${folder.path}`));
    await terminal(`mkdir ${folder.path}`);
    await act(job, 'clear');
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', attempts: 1 });
  });

  test('tasks that exit with 100 are blocked; cleared, they run again', async () => {
    const { app } = site;
    const { job, folder } = await app.start(bash('#$ -t 1-2', '[ -e mended ] || exit 100'));
    await app.reaches(job, { state: 'blocked', taskCounts: { blocked: 2 } });
    expect((await app.show(job)).tasks[0].reason).toContain('exited with 100');
    await folder.write('mended');
    await act(job, 'clear');
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', attempts: 2 });
  });

  test('a job in error can be cancelled, and clearing one without an error says so', async () => {
    const { app } = site;
    const { job } = await app.start(bash('exit 100'));
    await app.reaches(job, blockedBy('Eqw'));
    await app.api.cancelJobs({ ids: [job.id] });
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
    const held = await app.start(bash('#$ -h', 'true'));
    expect((await failureOf(act(held.job, 'clear'))).message).toMatch(/not in error state|pending\/hold/);
  });

  test('a script that exits with 99 twice is one job of three attempts', async () => {
    const { job } = await site.app.start(bash('echo >>runs', '[ $(wc -l <runs) = 3 ] || exit 99'));
    expect(await site.app.ended(job)).toMatchObject({ state: 'succeeded', exitCode: 0, attempts: 3 });
  });

  test('slots, memory, GPUs, project and queue reach the job, and beat its directives', async () => {
    const { app, terminal } = site;
    const { job } = await app.start(
      bash(
        '#$ -q short.q -l h_rt=5,h_stack=16M -soft -l mem_free=1M',
        'echo $PE $NSLOTS $QUEUE $(ulimit -v)',
        awaitFile('never'),
      ),
      {
        resources: {
          cpus: 2,
          memoryMb: 1000,
          gpus: 1,
          account: 'physics',
          queue: 'all.q',
          walltimeSeconds: 600,
          nice: 5,
        },
      },
    );
    await site.eventually(async () => expect(await app.log(job)).toBe('smp 2 all.q 1024000\n'));
    const told = await terminal(`qstat -j ${job.schedulerId}`);
    for (const line of [
      /^hard res.*h_stack=16M/m,
      /^soft res.* mem_free=1M$/m,
      /^hard_queue_list: +all.q$/m,
      /^priority: +-5$/m,
    ])
      expect(told).toMatch(line);
    await app.api.refresh({ cluster: 'site' });
    await app.reaches(job, {
      state: 'running',
      cpus: 2,
      memoryMb: 1000,
      gpus: 1,
      account: 'physics',
      limitSeconds: 600,
    });
    const { nodes } = await app.api.clusterCapacity({ cluster: 'site' });
    expect(nodes[0].gpus[0].free).toBeLessThan(4);
    expect((await failureOf(app.api.changeJob({ id: job.id, walltimeSeconds: 60 }))).message).toContain(
      'has started',
    );
  });

  test('the end of a parallel job’s process is not the end of the job', async () => {
    const { app } = site;
    const { job, folder } = await app.start(
      bash('qrsh -inherit $HOSTNAME true', 'echo $PE $NSLOTS', awaitFile('go'), 'exit 4'),
      {
        resources: { tasks: 3 },
      },
    );
    const file = '/var/lib/gridengine/default/common/accounting';
    await site.eventually(() => site.terminal(`grep ':${job.schedulerId}:jobdeck' ${file}`));
    expect((await site.ask(site.driver.accounting(site.target, { ids: [job.schedulerId] }))).rows).toEqual(
      [],
    );
    await folder.write('go');
    expect(await app.ended(job)).toMatchObject({ state: 'failed', exitCode: 4, cpus: 3 });
    expect(await app.log(job)).toContain('mpi 3\n');
  });

  test.for([
    ['s_rt=1', 'sleep 60', 'timed_out'],
    ['h_vmem=60M', 'for i in $(seq 30); do sleep 60 & done; wait', 'out_of_memory'],
  ])('a job over %s says so', async ([limit, body, state]) => {
    const { job } = await site.app.start(bash(`#$ -l ${limit}`, body));
    expect(await site.app.ended(job)).toMatchObject({ state });
  });

  test.for([
    ['#$ -o logs -e logs', {}],
    ['#$ -o plain -j y', {}],
    ['#$ -o new/$JOB_NAME.$JOB_ID.$HOSTNAME.$USER.%j', {}],
    ['', { logFolder: 'steps/map' }],
  ])('the log is found with “%s”', async ([directive, request]) => {
    const folder = await site.newFolder();
    await site.terminal(`mkdir ${folder.path}/logs`);
    const { job } = await site.app.start(bash(directive, 'echo found'), { ...request, workdir: folder.path });
    await site.app.ended(job);
    expect(await site.app.log(job)).toBe('found\n');
  });

  test('-S chooses the interpreter, and text that looks like a directive stays text', async () => {
    const { job } = await site.app.start(
      '#!/bin/sh\n#$ -S /bin/bash\nprintf "[%s]" "${BASH_VERSION:+bash}" "$@"\n',
      {
        args: ['', 'a\n#$ -q nosuchqueue'],
      },
    );
    expect(await site.app.ended(job)).toMatchObject({ state: 'succeeded' });
    expect(await site.app.log(job)).toBe('[bash][][a\n#$ -q nosuchqueue]');
  });

  test('a request that no queue can meet is explained, and a new limit keeps the other requests', async () => {
    const { app, driver, target } = site;
    const { job } = await app.start(bash('true'), { resources: { gpus: 9, walltimeSeconds: 30 } });
    const { findings } = await site.ask(driver.whyWaiting(target, job));
    expect(findings[0]).toContain('even if the cluster were empty');
    expect(findings).toContain('It cannot run at host "sgehost" because it offers only gpu=4.');
    await app.api.changeJob({ id: job.id, walltimeSeconds: 40 });
    expect(await site.terminal(`qstat -j ${job.schedulerId}`)).toMatch(/ gpu=9,h_rt=40$/m);
  });

  test('a verified request that fits no queue is refused in plain words', async () => {
    const { refusal } = await site.app.send(bash('#$ -w e -q short.q -l h_rt=500', 'true'));
    expect(refusal.message).toContain('no suitable queues');
    const trial = site.driver.dryRun({
      request: { script: bash('#$ -q short.q -l h_rt=500'), args: [] },
      resources: {},
      target: site.target,
      token: '0123456789abcdef-1',
      workdir: site.root,
      array: null,
      after: [],
    });
    expect((await site.ask(trial)).refusal.message).toBe(
      'Grid Engine refused the job: no queue can run it. It cannot run in queue "short.q" because it asks for more than that queue allows.',
    );
  });

  test('a child waits as queued, can be held, and skips its script when its parent is deleted', async () => {
    const { app, terminal } = site;
    const parent = await app.start(bash('#$ -h', 'true'));
    const { job, folder } = await app.start(bash('echo ran >runs'), { after: [parent.job.id] });
    await app.reaches(job, { state: 'queued', reason: `Waiting for job ${parent.job.schedulerId} to end` });
    await act(job, 'hold');
    await app.reaches(job, { state: 'held' });
    await act(job, 'release');
    await terminal(`qdel ${parent.job.schedulerId}`);
    expect(await app.ended(job)).toMatchObject({ state: 'skipped' });
    expect(await folder.read('runs')).toBe('');
  });

  test('the cluster lists its limits, projects and parallel environments', async () => {
    expect(await site.app.api.clusterChoices({ cluster: 'site' })).toMatchObject({
      queues: [
        { name: 'all.q', isOpen: true, maxSeconds: null },
        { name: 'short.q', isOpen: true, maxSeconds: 60 },
      ],
      accounts: ['biology', 'physics'],
      parallelEnvironments: ['mpi', 'smp'],
    });
  });

  test('without accounting, exits and cancels are still known, and a kill is unknown', async () => {
    const { app } = bare;
    const [good, bad, killed, running] = await Promise.all(
      [['true'], ['exit 3'], ['#$ -l h_rt=1', 'sleep 60'], [awaitFile('never')]].map(
        async (lines) => (await app.start(bash(...lines))).job,
      ),
    );
    await app.reaches(running, { state: 'running' });
    await app.api.cancelJobs({ ids: [running.id] });
    expect(await app.ended(good)).toMatchObject({ state: 'succeeded' });
    expect(await app.ended(bad)).toMatchObject({ state: 'failed', exitCode: 3 });
    expect(await app.ended(running)).toMatchObject({ state: 'cancelled' });
    expect(await app.ended(killed)).toMatchObject({ state: 'unknown' });
    expect((await app.cluster('site')).warnings).toContainEqual(
      expect.stringContaining('keeps no accounting'),
    );
  });
});
