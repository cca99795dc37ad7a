// These break the lab's daemons, so they take turns.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import {
  containing,
  eventually,
  insteadOfSbatch,
  labForFile,
  openSite,
  warningOf,
} from '../../support/site.ts';
import { newProject, runWhen, startRun } from '../../support/workflows.ts';

const lab = labForFile('outages', ['MinJobAge=2', 'MessageTimeout=3']);
afterEach(() => lab.control('up'));

test('a job that a frozen controller takes after sbatch gave up is adopted, not sent again', async (context) => {
  const site = await openSite(lab, context, {
    setup: insteadOfSbatch('echo called >>$here/calls; gate sbatch; command sbatch "$@"'),
  });
  const answer = site.submit('job', 'gate end');
  await site.reached('sbatch');
  await lab.control('freeze', 'slurmctld');
  site.open('sbatch');
  expect(await answer).toMatchObject({ state: 'unconfirmed', reason: containing('Socket timed out') });

  await lab.control('thaw', 'slurmctld');
  const [{ id }] = await site.queueReaches('job', ['RUNNING']);
  await site.reaches('job', { state: 'running', schedulerIds: [id] });
  site.open('end');
  await site.reaches('job', { state: 'succeeded' });
  expect(site.lines('calls')).toHaveLength(1);
  expect(site.runs('job')).toEqual([id]);
});

test('while the controller is down, jobs keep their state, and submissions and cancels wait', async (context) => {
  const site = await openSite(lab, context);
  const held = await site.submit('held', '', ['--hold']);
  await site.reaches('held', { state: 'held' });
  await lab.control('stop', 'slurmctld');
  await site.clusterReaches({
    stale: true,
    error: { message: containing('Unable to contact slurm controller') },
  });
  site.send('new');
  await site.reaches('new', { state: 'waiting', reason: containing('can be reached') });
  await site.api.cancelJobs({ ids: [held.id] });
  await site.reaches('held', { state: 'held', cancelRequested: true });

  await lab.control('up');
  await site.reaches('held', { state: 'cancelled' });
  await site.reaches('new', { state: 'succeeded' });
  await site.clusterReaches({ stale: false, error: null, warnings: [] });
});

test('while accounting is down, a job that left the queue unseen waits for its final state', async (context) => {
  const site = await openSite(lab, context, { lagSeconds: 0 });
  const { schedulerId } = await site.submit('job', '', ['--hold']);
  await site.stop();
  await lab.control('stop', 'slurmdbd');
  await lab.admin('scancel', schedulerId);
  await site.queueReaches('job', []);
  await site.start();
  await site.clusterReaches({ stale: false, ...warningOf('Accounting is not answering') });
  await site.submit('new');
  await site.reaches('new', { state: 'succeeded' });
  await site.reaches('job', { state: 'finishing' });

  await site.api.updateCluster({
    cluster: 'lab',
    settings: { ...(await site.cluster()).settings, lagSeconds: 60 },
  });
  await lab.control('up');
  await site.reaches('job', { state: 'cancelled' });
  await site.clusterReaches({ warnings: [] });
});

test('while accounting is frozen, the queue still decides', async (context) => {
  // A poll that waits for accounting can take longer than this lab keeps an ended job in its queue.
  await lab.reconfigure(['MinJobAge=600']);
  context.onTestFinished(() => lab.reconfigure());
  const site = await openSite(lab, context);
  await site.submit('job', 'gate end; exit 3');
  await lab.control('freeze', 'slurmdbd');
  await site.clusterReaches({ stale: false, error: null, ...warningOf('got no answer') });
  site.open('end');
  await site.reaches('job', { state: 'failed', exitCode: 3 });
  await lab.control('thaw', 'slurmdbd');
  await site.clusterReaches({ warnings: [] });
});

test('warns when accounting forgets a job that it had shown, and keeps the outcome', async (context) => {
  const site = await openSite(lab, context, {
    setup: 'sacct() { command sacct "$@" | tee -a $here/shown; }',
  });
  const { schedulerId } = await site.submit('job');
  await eventually(() =>
    expect(site.read('shown')).toMatch(new RegExp(`^${schedulerId}\\W.*COMPLETED`, 'm')),
  );
  await site.refresh();
  expect((await site.cluster()).warnings).toEqual([]);
  await lab.admin(
    'mariadb',
    '--no-defaults',
    `--socket=${join(lab.folder, 'db', 'socket')}`,
    `--execute=DELETE FROM slurm_acct_db.lab_job_table WHERE id_job = ${schedulerId}`,
  );
  await site.clusterReaches(
    warningOf(`no longer shows 1 job that it showed before (such as ${schedulerId})`),
  );
  await site.reaches('job', { state: 'succeeded' });
});

test('reads the last day in pieces where the site limits the span of a query', async (context) => {
  appendFileSync(join(lab.folder, 'etc', 'slurmdbd.conf'), 'MaxQueryTimeRange=10:00:00\n');
  await lab.admin('sacctmgr', '--immediate', 'reconfigure');
  const site = await openSite(lab, context, {
    setup:
      'sacct() { command sacct "$@" 2>$here/last; local s=$?; tee -a $here/said <$here/last >&2; return $s; }',
  });
  await site.submit('job', 'exit 3');
  await site.reaches('job', { state: 'failed', exitCode: 3 });
  await site.refresh();
  expect(site.read('said')).toContain('Too wide of a date range');
  expect((await site.cluster()).warnings).toEqual([]);
});

test('a run that is paused during an outage has its jobs held afterwards, and is dated by its last job', async (context) => {
  const site = await openSite(lab, context);
  const project = newProject({ name: 'w', steps: { a: { run: 'true', options: '--begin=now+1hour' } } });
  const { id } = await startRun(site.api, project, { cluster: 'lab', workdir: site.workdir });
  const { schedulerId } = await site.reaches('w.a', { state: 'queued' });
  await lab.control('stop', 'slurmctld');
  expect(await site.api.controlRun({ id, action: 'pause' })).toMatchObject({
    state: 'paused',
    reason: containing('have not been held yet'),
  });
  await site.stop();
  await lab.control('up');
  await site.start();
  await site.reaches('w.a', { state: 'held' });
  expect(await site.api.controlRun({ id, action: 'resume' })).toMatchObject({ state: 'running' });

  await site.stop();
  await lab.admin('scontrol', 'update', `job=${schedulerId}`, 'StartTime=now');
  await site.queueReaches('w.a', []);
  await site.start();
  const { endedAt } = await site.reaches('w.a', { state: 'succeeded' });
  expect(await runWhen(site.api, { id })).toMatchObject({ state: 'succeeded', endedAt });
});
