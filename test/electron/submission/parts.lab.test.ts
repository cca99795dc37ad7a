// Jobs that continue past their time limit, with no engine running.
import { describe, expect, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { eventually, labForFile, openSite, startRequeued } from '../../support/site.ts';

const lab = labForFile('parts', [
  // The wrapper asks Slurm between SIGTERM and SIGKILL.
  'KillWait=120',
  'PartitionName=spot Nodes=node1 PriorityTier=1 PreemptMode=CANCEL',
]);

/** Submits a job whose `runs` are the numbers of its parts, and stops the engine. */
async function leaveRunning(context, body, resources, directives = []) {
  const site = await openSite(lab, context);
  const request = site.request('job', `echo $JOBDECK_PART >>parts\n${body}`, directives);
  const { job } = await site.api.submit({
    cluster: 'lab',
    key: randomKey(),
    request: { ...request, resources: { walltimeSeconds: 3600, ...resources } },
  });
  await site.stop();
  const id = job.schedulerId;
  const column = async (name) => (await lab.admin('squeue', '-h', '-t', 'all', '-j', id, '-O', name)).trim();
  return {
    site,
    id,
    nextPart: async (part) => {
      await eventually(async () =>
        expect([await column('RestartCnt'), await column('State')]).toEqual([`${part - 1}`, 'PENDING']),
      );
      await lab.admin('scontrol', 'update', `job=${id}`, 'TimeLimit=60');
      await startRequeued(lab, id, () => expect(site.lines('parts')).toContain(`${part}`));
    },
    /** Slurm looks for overdue jobs every 30 s. */
    reachLimit: () => lab.admin('scontrol', 'update', `job=${id}`, 'EndTime=now+3'),
    ends: async (state, expected) => {
      await site.queueReaches('job', [state]);
      await site.start();
      return site.api.showJob({ id: (await site.reaches('job', expected)).id });
    },
  };
}

describe.concurrent('a job in parts', { timeout: 600_000 }, () => {
  test('that needs three time limits finishes once, before the job that needs it', async (context) => {
    const { site, id, nextPart, reachLimit, ends } = await leaveRunning(
      context,
      // Like many programs, it exits with 0 when told to stop. Its word that it is done does not stop the parts.
      `[ ! -e $JOBDECK_DONE ] || exit 9; touch $JOBDECK_DONE
      trap "exit 0" TERM; echo "step $JOBDECK_PART loss 0.$JOBDECK_PART"; gate part$JOBDECK_PART`,
      { maxParts: 5 },
    );
    const child = ['--uid=ada', `--chdir=${site.workdir}`, `--dependency=afterok:${id}`];
    await lab.admin('sbatch', ...child, '--wrap=cp parts seen');
    for (const part of [1, 2]) {
      await site.reached(`part${part}`);
      await reachLimit();
      await nextPart(part + 1);
    }
    site.open('part3');
    const job = await ends('COMPLETED', { state: 'succeeded', continuation: { part: 3, maxParts: 5 } });
    expect(site.runs('job')).toEqual([id, id, id]);
    await eventually(() => expect(site.lines('seen')).toEqual(['1', '2', '3']));
    await eventually(async () => {
      const { earlierAttempts, totalSeconds, elapsedSeconds } = await site.api.showJob({ id: job.id });
      expect(earlierAttempts).toHaveLength(2);
      expect(totalSeconds).toBe(
        earlierAttempts.reduce((sum, run) => sum + run.elapsedSeconds, elapsedSeconds),
      );
    });
    const { series } = await site.api.readCurves({ id: job.id });
    expect(series).toMatchObject([{ name: 'loss', values: [0.1, 0.2, 0.3] }]);
  });

  test('that is continued after it timed out has one log and one set of curves', async (context) => {
    const { site, reachLimit, ends } = await leaveRunning(
      context,
      'step=$(wc -l <parts); printf "step $step loss 0.$step"; gate step$step; exit 3',
      {},
      ['--error=%j.err'],
    );
    await site.reached('step1');
    await reachLimit();
    const { id, elapsedSeconds } = await ends('TIMEOUT', { state: 'timed_out' });
    await site.api.rerun({ id, resources: { maxParts: 2, startAt: '2033-01-01T00:00:00Z' } });
    expect((await site.api.readLog({ id })).notice).toContain(`jobdeck logs ${id} --attempt 1`);
    await site.api.cancelJobs({ ids: [id] });
    await site.reaches('job', { state: 'cancelled' });
    await site.api.rerun({ id, resources: { startAt: '2020-01-01T00:00:00Z' } });
    await site.reaches('job', { state: 'running', totalSeconds: elapsedSeconds });
    site.open('step2');
    await site.reaches('job', { state: 'failed', exitCode: 3 });
    const { base64 } = await site.api.readLog({ id, stream: 'stdout', offset: 0 });
    expect(atob(base64)).toBe('step 1 loss 0.1\nstep 2 loss 0.2');
    const { series } = await site.api.readCurves({ id });
    expect(series).toMatchObject([{ name: 'loss', values: [0.1, 0.2] }]);
    expect(JSON.stringify(await site.api.whyFailed({ id }))).not.toMatch(/Out of time|TIME LIMIT|step 1/);
  });

  test('ends with a cancel from a terminal, also after its warning', async (context) => {
    const { site, id, ends } = await leaveRunning(context, 'trap ": >warned.reached" USR1; gate never', {
      maxParts: 5,
      warnSeconds: 3590,
    });
    await site.reached('warned');
    await lab.admin('scancel', id);
    await ends('CANCELLED', { state: 'cancelled', attempts: 1 });
  });

  test('that waits between parts says so, and is offered no other queue', async (context) => {
    const { site, id } = await leaveRunning(context, 'gate never', { maxParts: 5 });
    await site.reached('never');
    await lab.admin('scontrol', 'requeue', id);
    await site.start();
    const job = await site.reaches('job', { state: 'queued', reason: 'Waiting for its start time' });
    expect((await site.api.whyWaiting({ id: job.id })).findings).toEqual([
      'It waits for part 2 of at most 5. The scheduler makes a job pause between its parts.',
    ]);
    expect(await site.api.findSoonerStarts({ id: job.id })).toEqual({
      offers: [],
      notes: ['Another queue would not help, as its start time has not come.'],
    });
    await lab.admin('scancel', id);
  });

  test('that cannot be requeued says so, and is not told to save checkpoints', async (context) => {
    const { site, id, reachLimit, ends } = await leaveRunning(context, 'gate never', { maxParts: 5 });
    await site.reached('never');
    await lab.admin('scontrol', 'update', `job=${id}`, 'Requeue=0');
    await reachLimit();
    const job = await ends('TIMEOUT', { state: 'timed_out', attempts: 1 });
    const { base64 } = await site.api.readLog({ id: job.id, offset: 0 });
    expect(atob(base64).match(/(?<=could not be requeued\. ).*/g)).toEqual([
      'That is tried once more when the script has ended.',
      'It is not continued.',
    ]);
    const { causes } = await site.api.whyFailed({ id: job.id });
    expect(causes[0].advice).toBe('It had parts left, but was not continued. Its log may say why.');
  });

  test('that handles no warning is not told how to answer one', async (context) => {
    const { site, nextPart, reachLimit, ends } = await leaveRunning(context, 'gate part$JOBDECK_PART', {
      maxParts: 2,
      warnSeconds: 60,
    });
    await site.reached('part1');
    await reachLimit();
    await nextPart(2);
    await reachLimit();
    const { id } = await ends('TIMEOUT', { state: 'timed_out', attempts: 2 });
    const { causes } = await site.api.whyFailed({ id });
    expect(causes[0].advice).toBe('Part 2 was the last that it could use. Give it more parts or more time.');
  });

  test('ends with an error of its own', async (context) => {
    const { ends } = await leaveRunning(context, 'exit 3', { maxParts: 5 });
    await ends('FAILED', { state: 'failed', exitCode: 3, attempts: 1 });
  });

  test('that requeues itself is continued once, and no further than its last part', async (context) => {
    const program =
      '$SIG{USR1} = sub { system "scontrol", "requeue", $ENV{SLURM_JOB_ID}; exit 0 }; sleep 1 while 1';
    const { site, nextPart, ends } = await leaveRunning(
      context,
      `trap 'echo bye' EXIT; perl -e '${program}' | tee out; true`,
      { maxParts: 2, warnSeconds: 3590 },
    );
    await nextPart(2);
    const { id } = await ends('FAILED', { state: 'timed_out', attempts: 2 });
    expect((await site.api.whyFailed({ id })).causes[0].advice).toMatch(
      /^Part 2 was the last .* Give it more parts .*touch "\$JOBDECK_DONE"/,
    );
    expect(site.lines('parts')).toEqual(['1', '2']);
  });

  test.for([
    ['B:10@3540', 'trap "exit 0" USR1; gate never'],
    ['SIGUSR1@3540', `srun perl -e '$SIG{USR1} = sub { exit 0 }; sleep 1 while 1'`],
  ])('goes on after the script’s own --signal=%s', async ([signal, work], context) => {
    const body = `[ $JOBDECK_PART = 1 ] || { trap '' USR1; touch $JOBDECK_DONE; exit 0; }\n${work}`;
    const { nextPart, ends } = await leaveRunning(context, body, { maxParts: 3 }, [`--signal=${signal}`]);
    await nextPart(2);
    await ends('COMPLETED', { state: 'succeeded', attempts: 2 });
  });

  test('goes on after a preemption that cancels', async (context) => {
    const { site, nextPart, ends } = await leaveRunning(context, '[ $JOBDECK_PART = 2 ] || gate never', {
      maxParts: 2,
      queue: 'spot',
      gpus: 4,
    });
    await site.reached('never');
    await lab.admin('sbatch', '--uid=ada', `--chdir=${site.workdir}`, '--gres=gpu:4', '--wrap=true');
    await nextPart(2);
    await ends('COMPLETED', { state: 'succeeded', attempts: 2 });
  });
});
