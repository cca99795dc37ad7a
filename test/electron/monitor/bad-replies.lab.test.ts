// Slurm's own programs, made to answer badly by the user's shell or by a spoilt copy of slurm.conf.
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { containing, eventually, labForFile, openSite, warningOf } from '../../support/site.ts';
import { paced } from '../../../electron/jobs/pace.ts';

const lab = labForFile('bad-answers', ['MinJobAge=2']);

/** The program reads the file PROGRAM.conf instead of slurm.conf, while there is one. */
const configurable = (program) =>
  `${program}() { if [ -e $here/${program}.conf ]; then SLURM_CONF=$here/${program}.conf command ${program} "$@"; else command ${program} "$@"; fi; }`;
const slurmConf = () => readFileSync(join(lab.folder, 'etc', 'slurm.conf'), 'utf8');
const withoutAccounting = () => slurmConf().replace(/^AccountingStorage.*\n/gm, '');
const withoutMunge = () => slurmConf().replaceAll('munge/socket', 'munge/no-socket');

/** Has the job end and leave the queue while no engine runs. */
async function endUnseen(site, name, end = () => site.open('end')) {
  await site.reached('end');
  await site.stop();
  await end();
  await site.queueReaches(name, []);
}

test.concurrent('failing polls back off, also while a cancel waits for them', async (context) => {
  // They fail at once, as the rest after a slow poll would look like backing off.
  const failing = (name) => `${name}() { [ ! -e $here/${name}.fails ] && command ${name} "$@"; }`;
  const site = await openSite(lab, context, { setup: ['squeue', 'scancel'].map(failing).join('\n') });
  const { id } = await site.submit('job', '', ['--hold']);
  site.write('squeue.fails');
  site.write('scancel.fails');
  await site.clusterReaches({ stale: true });
  await site.api.cancelJobs({ ids: [id] });
  const [last, before] = await eventually(async () => {
    const { entries } = await site.api.activity({ cluster: 'lab', schedulerOnly: true });
    const failed = entries.filter(({ ok, purpose }) => !ok && purpose === 'List the queue');
    expect(failed.length).toBeGreaterThanOrEqual(4);
    return failed.map(({ startedAt }) => Date.parse(startedAt));
  });
  // Four intervals are due by now. A busy machine can only lengthen the gap.
  expect(last - before).toBeGreaterThan(2 * paced(await site.cluster(), 5000));
  await site.clusterReaches(warningOf('A cancel is waiting until the queue can be listed'));

  site.remove('squeue.fails');
  await site.refresh();
  await site.clusterReaches(warningOf('A cancel has not gone through'));
  site.remove('scancel.fails');
  await site.reaches('job', { state: 'cancelled' });
});

describe.concurrent('without accounting, a job that left the queue unseen', () => {
  async function siteWithoutAccounting(context) {
    const site = await openSite(lab, context, { setup: configurable('sacct'), lagSeconds: 0 });
    site.write('sacct.conf', withoutAccounting());
    return site;
  }

  test('is judged by its exit record', async (context) => {
    const site = await siteWithoutAccounting(context);
    const endings = { good: 'true', bad: 'exit 200', killed: 'kill -SEGV $$' };
    for (const [name, ending] of Object.entries(endings)) await site.submit(name, `gate end; ${ending}`);
    await endUnseen(site, 'good,bad,killed');
    await site.start();
    await site.reaches('good', { state: 'succeeded', exitCode: 0 });
    await site.reaches('bad', { state: 'failed', exitCode: 200 });
    await site.reaches('killed', { state: 'failed', exitCode: null, signal: 11 });
    await site.clusterReaches({ stale: false, ...warningOf('keeps no accounting') });
  });

  test('is judged by what Slurm wrote into its log, even if the script then exited with 0', async (context) => {
    const site = await siteWithoutAccounting(context);
    const { schedulerId } = await site.submit('job', 'trap "exit 0" TERM; gate end');
    await endUnseen(site, 'job', () => lab.admin('scancel', schedulerId));
    await site.start();
    await site.reaches('job', { state: 'cancelled', reason: containing('its log') });
  });

  test('is unknown if it left no record, until accounting has one', async (context) => {
    const site = await siteWithoutAccounting(context);
    await site.submit('job', 'gate end; kill -KILL $PPID');
    await endUnseen(site, 'job');
    await site.start();
    await site.reaches('job', { state: 'unknown', exitCode: null });
    await site.stop();
    site.remove('sacct.conf');
    await site.start();
    await site.reaches('job', { state: 'failed', signal: 9 });
  });

  test('is unknown if its record is late, until that shows', async (context) => {
    const site = await siteWithoutAccounting(context);
    const { id } = await site.submit('job', 'gate end; exit 3');
    const { folder } = await site.api.showJob({ id });
    await endUnseen(site, 'job');
    const record = join(folder, 'submission-1', 'record.-');
    const inbox = join(folder, '..', '..', 'inbox');
    renameSync(record, site.path('record'));
    renameSync(inbox, site.path('inbox'));
    await site.start();
    await site.reaches('job', { state: 'unknown' });
    renameSync(site.path('record'), record);
    await site.reaches('job', { state: 'failed', exitCode: 3 });
  });
});

describe.concurrent('a child whose parent Slurm has forgotten', () => {
  const submitChild = (site, parent) => site.submit('child', '', [`--dependency=afterok:${parent}`]);

  test('is blocked if the parent failed', async (context) => {
    const site = await openSite(lab, context);
    const { schedulerId } = await site.submit('parent', 'exit 1');
    await site.reaches('parent', { state: 'failed' });
    await site.queueReaches('parent', []);
    expect(await submitChild(site, schedulerId)).toMatchObject({
      state: 'blocked',
      schedulerId: null,
      reason: containing(`${schedulerId} (parent)`),
    });
  });

  test('waits while the parent’s outcome is still sought', async (context) => {
    const site = await openSite(lab, context, { setup: configurable('sacct') });
    const { schedulerId } = await site.submit('parent', 'gate end');
    await endUnseen(site, 'parent', () => lab.admin('scancel', schedulerId));
    site.write('sacct.conf', withoutMunge());
    await site.start();
    await site.reaches('parent', { state: 'finishing' });
    expect(await submitChild(site, schedulerId)).toMatchObject({
      state: 'waiting',
      reason: containing(schedulerId),
    });
    site.remove('sacct.conf');
    await site.reaches('child', { state: 'blocked', schedulerId: null });
  });

  test('waits for accounting if the parent was never seen', async (context) => {
    const site = await openSite(lab, context, { setup: configurable('sacct') });
    await site.stop();
    const parent = await lab.terminal(`cd ${site.workdir} && sbatch --parsable -J parent --wrap=false`);
    await site.queueReaches('parent', []);
    site.write('sacct.conf', withoutMunge());
    await site.start();
    expect(await submitChild(site, parent)).toMatchObject({ state: 'waiting', reason: containing(parent) });
    site.remove('sacct.conf');
    await site.reaches('child', { state: 'blocked', schedulerId: null });
  });
});

test.concurrent('a child of a live parent goes to Slurm, and is blocked there when the parent fails', async (context) => {
  const site = await openSite(lab, context);
  const parent = await site.submit('parent', 'gate end; exit 1');
  const child = await site.submit('child', '', [`--dependency=afterok:${parent.schedulerId}`]);
  expect(child.state).toBe('queued');
  site.open('end');
  await site.reaches('child', { state: 'blocked', reason: containing(parent.schedulerId) });
});

test.concurrent.for([
  ['and fails', ''],
  ['yet exits with 0', 'true'],
])(
  'an empty listing from an squeue that cannot authenticate %s is no empty queue',
  async ([, last], context) => {
    const site = await openSite(lab, context, {
      lagSeconds: 0,
      setup: configurable('squeue').replace(/ \}$/, ` ${last}\n}`),
    });
    const { schedulerId } = await site.submit('job', '', ['--begin=now+1hour']);
    await site.refresh();
    site.write('squeue.conf', withoutMunge());
    await site.refresh();
    const { checkedAt } = await site.cluster();
    await site.refresh();
    expect(await site.cluster()).toMatchObject({
      stale: true,
      checkedAt,
      error: { message: expect.stringMatching(/munge|authentication/i) },
    });
    await site.reaches('job', { state: 'queued' });
    site.remove('squeue.conf');
    expect(await site.refresh()).toMatchObject([{ stale: false, error: null }]);
    await site.reaches('job', { state: 'queued', schedulerIds: [schedulerId] });
    expect(await site.queue('job')).toHaveLength(1);
  },
);

test.concurrent('an unreachable cluster is stale with its cause, and delays no other', async (context) => {
  const site = await openSite(lab, context, {
    setup: 'squeue() { [ ! -e $here/hang ] || gate squeue; command squeue "$@"; }',
  });
  const settings = { connection: lab.connection, pollSeconds: 5, jobsFolder: site.path('.other') };
  await site.api.addCluster({ name: 'other', settings });
  const runOnOther = async () => {
    const { job } = await site.api.submit({
      cluster: 'other',
      key: randomKey(),
      request: site.request('elsewhere'),
    });
    expect(await site.api.waitForJob({ id: job.id })).toMatchObject({ state: 'succeeded' });
  };
  await site.submit('job', 'gate end');
  await site.reaches('job', { state: 'running' });

  site.write('hang');
  await site.reached('squeue');
  await runOnOther();
  expect(await site.cluster()).toMatchObject({ checking: true, error: null });

  site.relay.block();
  site.open('end');
  site.open('squeue');
  await site.clusterReaches({ stale: true, checkedAt: expect.any(String), error: { code: 'unreachable' } });
  await runOnOther();
  await site.reaches('job', { state: 'running' });
  expect(await site.cluster('other')).toMatchObject({ stale: false, error: null });

  site.relay.mend();
  await site.refresh();
  await site.reaches('job', { state: 'succeeded' });
  await site.clusterReaches({ stale: false, error: null });
});

test.concurrent('a submission is answered while the poll that it asked for still hangs', async (context) => {
  const site = await openSite(lab, context, {
    pollSeconds: null,
    setup:
      'squeue() { [ ! -e $here/fail ] || return 1; [ ! -e $here/hang ] || gate squeue; command squeue "$@"; }',
  });
  site.write('fail');
  expect(await site.refresh()).toMatchObject([{ stale: true }]);
  site.write('hang');
  site.remove('fail');
  expect(await site.submit('job')).toMatchObject({ state: 'waiting', reason: containing('can be reached') });
  expect(await site.cluster()).toMatchObject({ checking: true });
  site.open('squeue');
  await site.reaches('job', { schedulerId: expect.any(String) });
});

test.concurrent('harmless warnings on stderr are no failure', async (context) => {
  const noisy = (name) => `${name}() { echo "Your AFS token has expired" >&2; command ${name} "$@"; }`;
  const site = await openSite(lab, context, {
    setup: ['sbatch', 'squeue', 'sacct', 'scancel'].map(noisy).join('\n'),
  });
  const { id } = await site.submit('held', '', ['--hold']);
  await site.api.cancelJobs({ ids: [id] });
  await site.submit('job');
  await site.reaches('held', { state: 'cancelled' });
  await site.reaches('job', { state: 'succeeded' });
  expect(await site.refresh()).toMatchObject([{ stale: false, error: null, warnings: [] }]);
});

test.concurrent.for([
  ['in a state that we do not know', 's/RUNNING/LEVITATING/', 'LEVITATING'],
  ['that is cut short', 's/RUNNING.*//', 'could not be fully read'],
])('a row %s is shown, and its job is not taken for gone', async ([, edit, warning], context) => {
  const site = await openSite(lab, context, {
    lagSeconds: 0,
    setup: 'squeue() { command squeue "$@" | sed "$(cat $here/edit 2>/dev/null)"; }',
  });
  await site.submit('readable', '', ['--hold']);
  const { schedulerId } = await site.submit('job', 'gate end');
  await site.queueReaches('job', ['RUNNING']);
  await site.refresh();
  site.write('edit', `/^${schedulerId}[^0-9]/${edit}`);
  await site.refresh();
  expect(await site.refresh()).toMatchObject([{ stale: false, ...warningOf(warning) }]);
  await site.reaches('job', { state: 'running' });
  site.remove('edit');
  site.open('end');
  await site.reaches('job', { state: 'succeeded' });
  await site.clusterReaches({ warnings: [] });
});
