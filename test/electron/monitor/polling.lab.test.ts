// These need the node, or a queue in which nothing else changes, so they take turns.
import { describe, expect, test, vi } from 'vitest';
import { JobStore } from '../../../electron/store/job-store.ts';
import { containing, eventually, labForFile, openSite, startRequeued } from '../../support/site.ts';

const lab = labForFile('polling', ['MinJobAge=2', 'RequeueExit=77']);

async function failNode() {
  await lab.admin('scontrol', 'update', 'node=node1', 'state=down', 'reason=test');
  await eventually(async () => {
    // Refused if the node has come back by itself.
    await lab.admin('scontrol', 'update', 'node=node1', 'state=resume').catch(() => {});
    expect(await lab.admin('sinfo', '-h', '-n', 'node1', '-p', 'batch', '-o', '%t')).toBe('idle');
  });
}

// First, as a job that went missing costs one more question.
test('a poll costs the same for 1 job as for 41 and a large array, and writes no job if none changed', async (context) => {
  const programs = ['squeue', 'sacct', 'scontrol', 'sstat', 'sinfo', 'sacctmgr', 'sbatch', 'scancel'];
  const site = await openSite(lab, context, {
    setup: programs
      .map((name) => `${name}() { echo ${name} >>$here/calls; command ${name} "$@"; }`)
      .join('\n'),
    pollSeconds: null,
  });
  const callsOfOnePoll = async () => {
    // This one uses up whatever early poll the submissions asked for.
    await site.refresh();
    site.remove('calls');
    await site.refresh();
    return site.lines('calls');
  };
  await site.submit('running', 'gate end');
  await site.reached('end');
  expect(await callsOfOnePoll()).toEqual(['squeue', 'sacct']);

  await Promise.all(Array.from({ length: 40 }, () => site.submit('held', '', ['--hold'])));
  await site.submit('array', '', ['--hold', '--array=1-50000']);
  const poll = callsOfOnePoll();
  await site.reaches('array', { taskCounts: { held: 50_000 } });
  expect(await poll).toEqual(['squeue', 'sacct']);

  const save = vi.spyOn(JobStore.prototype, 'save');
  context.onTestFinished(() => save.mockRestore());
  expect(await site.refresh()).toMatchObject([{ stale: false }]);
  expect(save).not.toHaveBeenCalled();
  await site.api.dismissJobs({ ids: [(await site.reaches('array', {})).id], dismissed: true });
  expect(save).toHaveBeenCalledOnce();
  await lab.admin('scancel', '--user=ada');
});

describe('a job that Slurm runs again is one job with two attempts', () => {
  /** Runs until it is stopped or told to ask for a requeue, and succeeds the second time. */
  const submitFragile = async (site, directives = []) => {
    const job = await site.submit('job', '[ -n "$SLURM_RESTART_COUNT" ] || { gate end; exit 77; }', [
      '--requeue',
      ...directives,
    ]);
    await site.reached('end');
    return job;
  };

  async function startAgain(site, schedulerId) {
    await site.queueReaches('job', ['PENDING']);
    await startRequeued(lab, schedulerId, () => expect(site.runs('job')).toHaveLength(2));
  }

  async function succeedsAtSecondAttempt(site, { id, schedulerId }) {
    // The first final state counts, as that is what releases children.
    expect(await site.api.waitForJob({ id })).toMatchObject({
      state: 'succeeded',
      attempts: 2,
      schedulerIds: [schedulerId],
    });
    expect(site.runs('job')).toEqual([schedulerId, schedulerId]);
    expect((await site.api.listJobs({})).filter((job) => job.schedulerId === schedulerId)).toHaveLength(1);
    await eventually(async () => expect((await site.api.showJob({ id })).earlierAttempts).toHaveLength(1));
  }

  async function watchRerun(site, job, interrupt) {
    const ending = site.api.waitForJob({ id: job.id });
    await site.refresh();
    await interrupt();
    await site.reaches('job', { state: 'queued', attempts: 2 });
    await startAgain(site, job.schedulerId);
    expect(await ending).toMatchObject({ state: 'succeeded' });
    await succeedsAtSecondAttempt(site, job);
  }

  test('after a requeue', async (context) => {
    const site = await openSite(lab, context);
    const job = await submitFragile(site);
    await watchRerun(site, job, () => lab.admin('scontrol', 'requeue', job.schedulerId));
  });

  test('after preemption', async (context) => {
    const site = await openSite(lab, context);
    const job = await submitFragile(site, ['--partition=scavenge', '--cpus-per-task=64']);
    await watchRerun(site, job, () => site.submit('urgent', '', ['--cpus-per-task=64']));
  });

  test('after its node fails', async (context) => {
    const site = await openSite(lab, context);
    const job = await submitFragile(site);
    await watchRerun(site, job, failNode);
  });

  test('when only accounting is left to tell, and we last heard of the first attempt’s exit', async (context) => {
    const site = await openSite(lab, context, { pollSeconds: null });
    const job = await submitFragile(site);
    await site.refresh();
    site.open('end');
    await site.reaches('job', { state: 'finishing', exitCode: 77 });
    await site.stop();
    await startAgain(site, job.schedulerId);
    await site.queueReaches('job', []);
    await site.start();
    await succeedsAtSecondAttempt(site, job);
  });
});

test('a node failure that no requeue follows fails the job', async (context) => {
  const site = await openSite(lab, context);
  await site.submit('job', 'gate never', ['--no-requeue']);
  await site.reached('never');
  await failNode();
  await site.reaches('job', { state: 'failed', reason: containing('node failed'), attempts: 1 });
});
