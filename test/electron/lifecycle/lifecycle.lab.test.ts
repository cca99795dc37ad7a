import { readdirSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { containing, eventually, insteadOfSbatch, labForFile, openSite } from '../../support/site.ts';

const lab = labForFile('lifecycle');

const GATED_SBATCH = insteadOfSbatch('gate sbatch; command sbatch "$@"');
const numbered = (count) => Array.from({ length: count }, (_, index) => `job${index}`);

// Alone, as any job of the user’s that ends is a reason to try again.
test('the site’s submit limit makes jobs wait, and go in as room appears', async (context) => {
  const site = await openSite(lab, context, {
    setup: insteadOfSbatch('echo called >>$here/calls; command sbatch "$@"'),
  });
  const submit = (name, body) => site.submit(name, body, ['--qos=debug', '--time=10']);
  await submit('first', 'gate room');
  await submit('second', 'gate room');
  for (const name of ['third', 'fourth', 'fifth'])
    expect(await submit(name)).toMatchObject({ state: 'waiting', reason: containing('site’s limit') });
  // One refusal speaks for all of them, and holds up no job under another QOS.
  await site.refresh();
  expect(site.lines('calls')).toHaveLength(3);
  await site.submit('other');
  await site.reaches('other', { state: 'succeeded' });

  site.open('room');
  for (const name of ['third', 'fourth', 'fifth']) {
    const { schedulerIds } = await site.reaches(name, { state: 'succeeded', attempts: 1 });
    expect(site.runs(name)).toEqual(schedulerIds);
  }
});

test('a sweep that is larger than the site’s submit limit goes in by chunks, and holds up no other job', async (context) => {
  const site = await openSite(lab, context);
  const debug = ['--qos=debug', '--time=10'];
  const rows = ['a', 'b', 'c', 'd', 'e'];
  const request = {
    ...site.request('sweep', 'gate go; echo $sample >>rows', debug),
    sweep: { columns: ['sample'], rows: rows.map((row) => [row]) },
  };
  const { job } = await site.api.submit({ cluster: 'lab', key: randomKey(), request });
  await site.reaches('sweep', { taskCounts: { running: 2, waiting: 3 } });
  await site.submit('single', '', debug);
  site.open('go');
  await site.reaches('single', { state: 'succeeded' });
  const { schedulerIds } = await site.reaches('sweep', { state: 'succeeded', taskCounts: { succeeded: 5 } });
  expect(site.lines('rows').toSorted()).toEqual(rows);
  const { folder } = await site.api.showJob({ id: job.id });
  expect(readdirSync(folder).filter((name) => name.startsWith('submission'))).toHaveLength(
    schedulerIds.length,
  );
});

test.concurrent('a restart picks up jobs at every stage, and the outcomes of those that ended', async (context) => {
  const site = await openSite(lab, context, {
    killable: true,
    maxActiveJobs: 5,
    setup: insteadOfSbatch('[[ $* != *name=unconfirmed* ]] || gate sbatch; command sbatch "$@"'),
  });
  await site.submit('running', 'gate late');
  const queued = await site.submit('queued', '', ['--begin=now+1hour']);
  await site.submit('failed', 'gate early; exit 200');
  const cancelled = await site.submit('cancelled', 'gate never');
  await site.reaches('running', { state: 'running' });
  site.send('unconfirmed', 'gate late');
  await site.reached('sbatch');
  expect(await site.submit('waiting')).toMatchObject({ state: 'waiting' });

  await site.stop();
  site.open('sbatch');
  site.open('early');
  await lab.admin('scancel', cancelled.schedulerId);
  await site.queueReaches('failed', ['FAILED']);
  await site.queueReaches('unconfirmed', ['RUNNING']);
  await site.start();

  await site.reaches('failed', { state: 'failed', exitCode: 200 });
  await site.reaches('cancelled', { state: 'cancelled' });
  await site.reaches('unconfirmed', { state: 'running' });
  await site.reaches('running', { state: 'running' });
  await site.reaches('queued', { state: 'queued' });
  site.open('late');
  await lab.admin('scontrol', 'update', `job=${queued.schedulerId}`, 'StartTime=now');
  for (const name of ['running', 'queued', 'unconfirmed', 'waiting']) {
    const { schedulerIds } = await site.reaches(name, { state: 'succeeded' });
    expect(site.runs(name)).toEqual(schedulerIds);
  }
});

test.concurrent('the cluster’s cap holds, and the oldest waiting job goes first', async (context) => {
  const site = await openSite(lab, context, { maxActiveJobs: 2 });
  const jobs = await Promise.all(numbered(4).map((name) => site.submit(name, `gate ${name}`)));
  const [first, , third, fourth] = jobs.toSorted((a, b) => a.id.slice(1) - b.id.slice(1));
  await site.refresh();
  for (const { name } of [third, fourth])
    await site.reaches(name, { state: 'waiting', reason: containing('limit of 2 jobs') });
  expect(await site.queue(numbered(4).join())).toHaveLength(2);

  site.open(first.name);
  await site.reaches(third.name, { state: 'running' });
  await site.reaches(fourth.name, { state: 'waiting' });
  numbered(4).forEach(site.open);
  await site.reaches(fourth.name, { state: 'succeeded' });
});

test.concurrent('a job that cannot be prepared fails alone', async (context) => {
  const site = await openSite(lab, context);
  site.write('file');
  const requests = [
    site.request('before'),
    { ...site.request('homeless'), workdir: site.path('missing') },
    site.request('unwritable', '', ['--output=file/logs/out']),
    site.request('refused', '', ['--partition=nowhere']),
    site.request('after'),
  ];
  const answers = await Promise.all(
    requests.map((request) => site.api.submit({ cluster: 'lab', key: randomKey(), request })),
  );
  expect(answers.map(({ refusal }) => refusal?.code)).toEqual([
    undefined,
    'no-workdir',
    'refused',
    'refused',
    undefined,
  ]);
  for (const name of ['homeless', 'unwritable', 'refused']) await site.reaches(name, { state: 'failed' });
  for (const name of ['before', 'after']) await site.reaches(name, { state: 'succeeded' });
});

describe.concurrent('a cancel wins', () => {
  test('while the job waits', async (context) => {
    const site = await openSite(lab, context, { maxActiveJobs: 1 });
    await site.submit('ahead', 'gate room');
    const { id } = await site.submit('job');
    expect(await site.api.cancelJobs({ ids: [id] })).toMatchObject([{ state: 'cancelled' }]);
    await site.submit('behind');
    site.open('room');
    await site.reaches('behind', { state: 'succeeded' });
    expect(await site.queue('job')).toEqual([]);
  });

  test('while sbatch runs', async (context) => {
    const site = await openSite(lab, context, { setup: GATED_SBATCH });
    site.send('job', 'gate never');
    await site.reached('sbatch');
    const { id } = await site.reaches('job', { state: 'submitting' });
    expect(await site.api.cancelJobs({ ids: [id] })).toMatchObject([{ cancelRequested: true }]);
    site.open('sbatch');
    await site.reaches('job', { state: 'cancelled' });
    await site.queueReaches('job', ['CANCELLED']);
  });

  test('while the job is unconfirmed, which is then not sent again', async (context) => {
    const site = await openSite(lab, context, { setup: GATED_SBATCH, keepTemporaryFiles: true });
    site.send('job');
    await site.reached('sbatch');
    site.relay.block();
    const { id } = await site.reaches('job', { state: 'unconfirmed' });
    await site.api.cancelJobs({ ids: [id] });
    site.relay.mend();
    await site.reaches('job', { state: 'cancelled', schedulerId: null });
    site.open('sbatch');
    await eventually(async () =>
      expect(await site.queue('job')).toMatchObject([{ state: expect.stringMatching(/FAILED|CANCELLED/) }]),
    );
    expect(site.runs('job')).toEqual([]);
  });

  test('while offline, and over a restart', async (context) => {
    const site = await openSite(lab, context);
    const { id } = await site.submit('job', 'gate never');
    await site.reaches('job', { state: 'running' });
    site.relay.block();
    await site.clusterReaches({ stale: true });
    expect(await site.api.cancelJobs({ ids: [id] })).toMatchObject([
      { state: 'running', cancelRequested: true },
    ]);
    await site.stop();
    site.relay.mend();
    await site.start();
    await site.reaches('job', { state: 'cancelled', reason: 'Cancelled from Jobdeck' });
    await site.queueReaches('job', ['CANCELLED']);
  });

  test('when scancel fails at first', async (context) => {
    const site = await openSite(lab, context, {
      setup:
        'scancel() { if first; then SLURM_CONF=/dev/null command scancel "$@"; else command scancel "$@"; fi; }',
    });
    const { id } = await site.submit('job', 'gate never');
    await site.api.cancelJobs({ ids: [id] });
    await site.reaches('job', { state: 'cancelled' });
    expect((await site.cluster()).warnings).toEqual([]);
  });

  test('for many jobs in one command', async (context) => {
    const site = await openSite(lab, context, {
      setup: 'scancel() { echo "$@" >>$here/calls; command scancel "$@"; }',
    });
    const jobs = await Promise.all(numbered(20).map((name) => site.submit(name, '', ['--hold'])));
    await site.api.cancelJobs({ ids: jobs.map(({ id }) => id) });
    for (const { name } of jobs) await site.reaches(name, { state: 'cancelled', startedAt: null });
    expect(site.lines('calls').map((call) => new Set(call.split(' ')))).toEqual([
      new Set(jobs.map(({ schedulerId }) => schedulerId)),
    ]);
  });
});

test.concurrent('quitting leaves no process of ours on the login node, and the jobs running', async (context) => {
  const site = await openSite(lab, context, {
    killable: true,
    setup: [
      'ps -o sid= -p $$ >$here/session',
      'squeue() { [ ! -e $here/hang ] || gate squeue; command squeue "$@"; }',
    ].join('\n'),
  });
  // Whatever the login shell starts stays in its session.
  const ours = () => {
    const sessions = execFileSync('ps', ['-u', 'ada', '-o', 'pid=,sid=,stat='], { encoding: 'utf8' });
    return sessions
      .split('\n')
      .map((row) => row.trim().split(/\s+/))
      .filter(([, sid, state]) => sid === site.read('session').trim() && !state.startsWith('Z'));
  };
  await site.submit('job', 'gate end');
  await site.reaches('job', { state: 'running' });
  site.write('hang');
  await site.reached('squeue');
  expect(ours().length).toBeGreaterThan(1);

  await site.api.quit({}).catch(() => {});
  await eventually(() => expect(ours()).toEqual([]));
  expect(await site.queue('job')).toMatchObject([{ state: 'RUNNING' }]);
  site.open('end');
});
