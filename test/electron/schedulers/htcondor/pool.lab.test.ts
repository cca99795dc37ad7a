import { describe, expect, test } from 'vitest';
import { randomKey } from '../../../../shared/model/request.ts';
import { bash, siteAt } from '../../../conformance/site.ts';
import { condorLab } from '../../../support/chroot-labs.ts';
import { failureOf } from '../../../support/engine.ts';
import { awaitFile } from '../../../support/lab-engine.ts';

const site = siteAt({ connection: condorLab.connection, patienceSeconds: 140 });
const { eventually, terminal } = site;

const lines = (text) => text.split('\n').filter(Boolean).toSorted();
const sweepOf = (values, throttle) => ({
  columns: ['value'],
  rows: values.map((value) => [value]),
  throttle,
});
const containing = (text) => expect.stringContaining(text);
const HOG = bash('x=$(head -c 150000000 /dev/zero | tr "\\0" a)', awaitFile('go'));

/** The ids of these jobs that are still queued, and of the DAGMan jobs that wait for them. */
const inQueue = async (...jobs) => {
  const ids = `{${jobs.map(({ schedulerId }) => schedulerId).join()}}`;
  const mine = `-constraint 'member(ClusterId, ${ids}) || member(JobdeckGateFor, ${ids})' -af ClusterId`;
  return lines(await terminal(`condor_q ${mine}; condor_q -factory ${mine}`));
};

async function engineWith(settings, onTestFinished) {
  const app = await site.newEngine(onTestFinished);
  const before = (await app.cluster('site')).settings;
  await app.api.updateCluster({ cluster: 'site', settings: { ...before, ...settings } });
  await app.api.refresh({ cluster: 'site' });
  return app;
}

/** The lab's jobs cannot see this folder. */
async function unsharedFolder(onTestFinished) {
  const path = (await terminal('mktemp -d /srv/submit-only/XXXXXX')).trim();
  onTestFinished(() => terminal(`rm -rf ${path}`));
  return path;
}

describe.concurrent('HTCondor', () => {
  test('with Jobdeck closed, dead children and their own children leave the queue, and one that needs only an ending runs', async ({
    onTestFinished,
  }) => {
    const first = await site.newEngine(onTestFinished);
    const folder = await site.newFolder();
    const start = async (name, body, request) =>
      (await first.start(bash(`echo ${name}$value >>runs`, body), { name, workdir: folder.path, ...request }))
        .job;
    const array = await start('array', `${awaitFile('go')}; [ $value != 1 ]`, {
      sweep: sweepOf(['1', '2', '3'], 1),
    });
    const good = await start('good', awaitFile('go'), { sweep: sweepOf(['1', '2'], 1) });
    const dead = await start('dead', 'true', {
      after: [good.id, array.id],
      sweep: sweepOf(['1', '2', '3'], 1),
    });
    const grandchild = await start('grandchild', 'true', { after: [dead.id] });
    const anyway = await start('anyway', 'grep -c ^array runs >seen.$value', {
      after: [good.id],
      afterEnded: [array.id],
      sweep: sweepOf(['1', '2', '3'], 2),
    });
    await first.api.refresh({ cluster: 'site' });
    await first.reaches(grandchild, { state: 'queued', reason: `Waiting for job ${dead.schedulerId}` });
    await first.close();
    // A release must not be what lets a child go.
    await terminal(`condor_hold ${grandchild.schedulerId} && condor_release ${grandchild.schedulerId}`);

    await folder.write('go');
    await eventually(async () => expect(await inQueue(array, good, dead, grandchild, anyway)).toEqual([]));
    expect(lines(await folder.read('runs')).join(' ')).toBe(
      'anyway1 anyway2 anyway3 array1 array2 array3 good1 good2',
    );
    expect(await folder.read('seen.1')).toBe('3\n');
    const second = site.reopen(first, onTestFinished);
    await second.reaches(dead, { state: 'skipped', taskCounts: { skipped: 3 } });
    await second.reaches(grandchild, { state: 'skipped', startedAt: null });
    await second.reaches(anyway, { state: 'succeeded' });
    const names = (await second.api.listJobs({ cluster: 'site' })).map(({ name }) => name);
    expect(names).not.toContainEqual(containing('Parents of'));
  });

  test('a child and its DAGMan job go together, whichever is removed', async () => {
    const { app } = site;
    const parent = await app.start(bash(awaitFile('go')));
    const child = async () => (await app.start(bash('true'), { after: [parent.job.id] })).job;
    const [cancelled, deserted] = [await child(), await child()];
    await app.api.cancelJobs({ ids: [cancelled.id] });
    await eventually(async () => expect(await inQueue(cancelled)).toEqual([]));
    // One that is removed before it is under way runs no last node, and its child shows as blocked instead.
    const { folder } = await app.show(deserted);
    await eventually(() => terminal(`test -e ${folder}/*/parents.dag.nodes.log`));
    await terminal(`condor_rm -constraint 'JobdeckGateFor == ${deserted.schedulerId}'`);
    await app.reaches(deserted, { state: 'cancelled', reason: containing('DAGMan'), startedAt: null });
    await parent.folder.write('go');
  });

  test('a parent that succeeded may be deleted while the child waits for another', async () => {
    const { app } = site;
    const [early, late] = [await app.start(bash(awaitFile('go'))), await app.start(bash(awaitFile('go')))];
    const { job } = await app.start(bash('true'), { after: [early.job.id, late.job.id] });
    await early.folder.write('go');
    const [{ folder: childFolder }, { folder }] = [await app.show(job), await app.show(early.job)];
    await eventually(() => terminal(`test -s ${childFolder}/*/parents.done`));
    await terminal(`rm -r ${folder}`);
    await late.folder.write('go');
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
  });

  test('without history, the event logs tell how our jobs ended', async ({ onTestFinished }) => {
    const first = await engineWith({ setup: 'export _CONDOR_HISTORY=' }, onTestFinished);
    const late = await first.start(bash(awaitFile('never')), { resources: { walltimeSeconds: 3 } });
    const staged = await first.start(bash('[ $value != signal ] || kill -SEGV $$', 'exit $value'), {
      sweep: sweepOf(['0', '9', 'signal']),
      staging: {},
    });
    await first.close();
    await eventually(async () => expect(await inQueue(late.job, staged.job)).toEqual([]));

    const second = site.reopen(first, onTestFinished);
    const ended = await second.reaches(late.job, { state: 'timed_out', hosts: 'condorhost' });
    expect(Math.abs(Date.now() - Date.parse(ended.endedAt))).toBeLessThan(900_000);
    const { tasks } = await second.reaches(staged.job, { taskCounts: { succeeded: 1, failed: 2 } });
    expect(tasks.map(({ index, reason }) => `${index} ${reason}`).toSorted()).toEqual([
      '1 null',
      '2 Exit code 9',
      '3 Killed by signal 11 (SIGSEGV)',
    ]);
    await eventually(async () =>
      expect((await second.cluster('site')).warnings).toContainEqual(containing('keeps no accounting')),
    );
  });

  test('a node that sees none of our files gets its inputs, shows its log, and sends its outputs back', async ({
    onTestFinished,
  }) => {
    const root = await unsharedFolder(onTestFinished);
    const app = await engineWith({ jobsFolder: `${root}/jobs folder` }, onTestFinished);
    const workdir = `${root}/work`;
    const gate = await site.newFolder();
    await terminal(`mkdir -p ${workdir}/in && cd ${workdir} && echo one >'in/a b' && echo two >wrapper.sh`);
    const { job } = await app.start(
      bash(
        `[ ! -e ${workdir} ] || exit 1`,
        'echo "reading $1"; echo complaint >&2',
        awaitFile(`${gate.path}/go`),
        'mkdir out; cat in/* wrapper.sh >out/both; : >litter',
      ),
      {
        workdir,
        args: ['a\nb'],
        logFolder: 'logs',
        staging: { inputs: ['in/a b', 'wrapper.sh'], outputs: ['out/both'] },
      },
    );
    await eventually(async () => expect(await app.log(job)).toBe('reading a\nb\ncomplaint\n'));
    await gate.write('go');
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', exitCode: 0, hosts: 'condorhost' });
    expect(await terminal(`cd ${workdir} && cat out/both logs/* && ls`)).toBe(
      'one\ntwo\nreading a\nb\ncomplaint\nin\nlogs\nout\nwrapper.sh\n',
    );
  });

  test('a missing input holds the job with the reason, and it runs once released', async () => {
    const { app } = site;
    const { job, folder } = await app.start(bash('cat late.txt'), { staging: { inputs: ['late.txt'] } });
    await app.reaches(job, { state: 'held', reason: expect.stringMatching(/Put it in place.*late\.txt/) });
    await folder.write('late.txt', 'here');
    await app.api.controlJobs({ ids: [job.id], action: 'release' });
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
    expect(await app.log(job)).toBe('here');
  });

  test('an output that the script did not write holds the job, though the script ended well', async () => {
    const { app } = site;
    const { job } = await app.start(bash('true'), { staging: { outputs: ['absent.txt'] } });
    await app.reaches(job, {
      state: 'held',
      reason: expect.stringMatching(/may not have written.*absent\.txt/),
    });
    await app.api.cancelJobs({ ids: [job.id] });
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
  });

  test('a job over its memory is held, not running, and succeeds once it is given more', async () => {
    const { app } = site;
    const { job, folder } = await app.start(HOG, { resources: { memoryMb: 50 } });
    await app.reaches(job, { state: 'held', reason: containing('ran out of memory') });
    await app.api.changeJob({ id: job.id, memoryMb: 800 });
    await app.api.controlJobs({ ids: [job.id], action: 'release' });
    await app.reaches(job, { state: 'running', memoryMb: 800 });
    await folder.write('go');
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
  });

  test('one that asks for retries on memory is run again with more', async () => {
    const { app } = site;
    const { job, folder } = await app.start(HOG, {
      resources: { memoryMb: 100 },
      retry: { times: 1, on: ['out_of_memory'], memoryFactor: 8 },
    });
    await app.reaches(job, { state: 'running', memoryMb: 800 });
    await folder.write('go');
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
    expect((await app.show(job)).earlierAttempts.at(-1).outcome).toContain('memory');
  });

  test('a throttled array is held, released, widened, and cancelled with the tasks that were never made', async () => {
    const { app } = site;
    const values = Array.from({ length: 40 }, (_, row) => `${row}`);
    const { job } = await app.start(bash(awaitFile('never')), { sweep: sweepOf(values, 1) });
    await app.reaches(job, { taskCounts: { running: 1, queued: 39 } });
    await app.api.cancelTasks({ id: job.id, tasks: '2,11-30' });
    await app.api.controlJobs({ ids: [job.id], action: 'hold' });
    await app.reaches(job, { taskCounts: { running: 1, held: 18, cancelled: 21 } });
    await app.api.controlJobs({ ids: [job.id], action: 'release' });
    await app.api.changeJob({ id: job.id, throttle: 2 });
    await app.reaches(job, { throttle: 2, taskCounts: { running: 2, queued: 17, cancelled: 21 } });
    await app.api.cancelJobs({ ids: [job.id] });
    expect((await app.ended(job)).taskCounts).toEqual({ cancelled: 40 });
    expect(await inQueue(job)).toEqual([]);
  });

  test('a running job obeys a limit that it is given later', async () => {
    const { app } = site;
    const { job, folder } = await app.start(bash('echo up >ready', awaitFile('never')));
    await eventually(async () => expect(await folder.read('ready')).toBe('up\n'));
    expect((await failureOf(app.api.changeJob({ id: job.id, throttle: 2 }))).message).toContain('throttle');
    await app.api.changeJob({ id: job.id, walltimeSeconds: 1 });
    expect(await app.ended(job)).toMatchObject({ state: 'timed_out' });
  });

  test('a submit description runs with its own arguments, logs and policy', async () => {
    const { app } = site;
    const folder = await site.newFolder();
    await folder.write('say.sh', bash('echo "$1 $2 $TONE"; echo loud >&2', '[ $1 != b ]'));
    await terminal(`chmod +x ${folder.path}/say.sh`);
    const description = `program = say
      Executable = $(program).sh
      arguments = $(word) $(Process)
      environment = "TONE=low"
      output = logs/$(Cluster).$(Process).out
      error = logs/$(Cluster).$(Process).err
      log = mine.log
      requirements = OpSys == "LINUX"
      periodic_remove = NumJobStarts > 5
      batch_name = words
      queue word in (a, b, c)`;
    const { job } = await app.start(description, { workdir: folder.path });
    expect(await app.ended(job)).toMatchObject({ name: 'words', taskCounts: { succeeded: 2, failed: 1 } });
    expect(await app.log(job, { task: 2 })).toBe('c 2 low\n');
    expect(await app.log(job, { task: 2, stream: 'stderr' })).toBe('loud\n');
    expect((await folder.read('mine.log')).match(/Job terminated\./g)).toHaveLength(3);
  });

  test('a description whose items are in a file has its executable sent to the node', async ({
    onTestFinished,
  }) => {
    const workdir = await unsharedFolder(onTestFinished);
    await terminal(
      `cd ${workdir} && printf 'x\\ny\\n' >items && printf '#!/bin/sh\\necho $1 >$1.txt\\n' >wrapper.sh`,
    );
    const description =
      'executable = wrapper.sh\narguments = $(item)\nshould_transfer_files = YES\nqueue item from items';
    const { job } = await site.app.start(description, { workdir });
    await site.app.reaches(job, { state: 'succeeded', taskCounts: { succeeded: 2 } });
    expect(await terminal(`cd ${workdir} && cat *.txt`)).toBe('x\ny\n');
  });

  test('the logs of an array from a terminal are found task by task', async () => {
    const folder = await site.newFolder();
    const printed = await terminal(
      `cd ${folder.path} && condor_submit -terse executable=/bin/echo 'arguments=task $(Process)' 'output=1.$(Process).1' /dev/null -queue 2`,
    );
    const job = await site.app.found(printed);
    await site.app.reaches(job, { origin: 'outside', name: 'echo', taskCounts: { succeeded: 2 } });
    expect(await site.app.log(job, { task: 1 })).toBe('task 1\n');
  });

  test('a request that no slot meets says which part', async () => {
    const { app, driver, target } = site;
    const { job } = await app.start(bash('true'), {
      resources: { memoryMb: 10 ** 6, cpus: 2, nice: 5, account: 'physics' },
    });
    await app.api.refresh({ cluster: 'site' });
    await app.reaches(job, { state: 'queued', cpus: 2, memoryMb: 10 ** 6, account: 'physics' });
    expect((await site.ask(driver.whyWaiting(target, job))).findings).toEqual([containing('memory')]);
    expect(await terminal(`condor_q ${job.schedulerId} -af JobPrio`)).toBe('-5\n');
  });

  test.for([
    [{ constraint: 'OpSys LINUX' }, { field: 'constraint' }],
    [{ account: 'a b' }, { field: 'account' }],
    [{ options: 'request_disk = 4 bananas' }, { message: containing('RequestDisk = 4 bananas') }],
    [{ cpus: 65 }, { message: containing('at most 64 CPUs') }],
  ])('%o is refused', async ([resources, expected]) => {
    const { refusal } = await site.app.send(bash('true'), { resources });
    expect(refusal).toMatchObject({ code: 'refused', ...expected });
  });

  test('a dry run finds a bad expression, and leaves no file', async () => {
    const folder = await site.newFolder();
    const check = (constraint) =>
      site.app.api.checkRequest({
        cluster: 'site',
        key: randomKey(),
        askCluster: true,
        request: {
          script: bash('true'),
          workdir: folder.path,
          resources: { constraint },
          staging: { inputs: ['x'] },
        },
      });
    expect((await check('Memory > 1')).trial).toMatchObject({ accepted: true });
    expect((await check('Memory >')).problems).toContainEqual(
      expect.objectContaining({ field: 'constraint' }),
    );
    expect(await terminal(`ls -A ${folder.path}`)).toBe('');
  });

  test('another user’s job is listed as theirs, and never as ours', async ({ onTestFinished }) => {
    const { app, driver, target } = site;
    const submit =
      'cd && condor_submit -terse executable=/bin/true hold=true batch_name=theirs /dev/null -queue 1';
    const [id] = (await condorLab.admin(`su other -c '${submit}'`)).split(' ');
    onTestFinished(() => condorLab.admin(`condor_rm ${id}`));
    expect(await site.ask(driver.listOthers(target, null))).toContainEqual(
      expect.objectContaining({ schedulerId: id, user: 'other', name: 'theirs', state: 'held' }),
    );
    await app.api.refresh({ cluster: 'site' });
    expect((await app.api.listJobs({ cluster: 'site' })).map(({ name }) => name)).not.toContain('theirs');
  });
});
