// What needs a second node, or an administrator who changes the site.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { slurm } from '../../../../electron/schedulers/slurm/index.ts';
import { parseClock } from '../../../../shared/format/duration.ts';
import { randomKey } from '../../../../shared/model/request.ts';
import { quote } from '../../../../shared/format/shell.ts';
import { failureOf, startEngine } from '../../../support/engine.ts';
import { awaitFile, eventually } from '../../../support/lab-engine.ts';
import { ownLab } from '../../../support/own-lab.ts';
import { planInput, scriptWith } from '../../../support/plan-input.ts';
import { handle, target } from '../../../support/slurm-replies.ts';

const lab = ownLab(
  'two-nodes',
  [
    'AccountingStoreFlags=job_script',
    'PartitionName=small Nodes=node2 MaxTime=10:00:00 MaxCPUsPerNode=4 State=DOWN',
  ],
  2,
);
beforeAll(() => lab.start());
afterAll(() => lab.stop());
vi.setConfig({ maxConcurrency: 8 });

const app = startEngine({ closeWith: afterAll });
const addCluster = (name, more) =>
  app.api.addCluster({
    name,
    settings: {
      connection: lab.connection,
      pollSeconds: 5,
      jobsFolder: join(lab.userFolder(), 'jobs'),
      ...more,
    },
  });
beforeAll(() => addCluster('lab'));

const bash = (...lines) => ['#!/bin/bash', ...lines, ''].join('\n');
const admin = (line) => lab.admin(...line.split(' '));
const cancel = (...jobs) => app.api.cancelJobs({ ids: jobs.map(({ id }) => id) });
const reaches = (job, expected) =>
  eventually(async () => expect(await app.show(job)).toMatchObject(expected));
const sortedLines = (text) => text.trim().split('\n').toSorted();

async function start(script, request = {}, cluster = 'lab') {
  const workdir = lab.userFolder();
  const answer = await app.api.submit({
    cluster,
    key: randomKey(),
    request: { script, workdir, ...request },
  });
  expect(answer.refusal).toBeNull();
  return {
    ...answer,
    go: () => writeFileSync(join(workdir, 'go'), ''),
    read: (name) => readFileSync(join(workdir, name), 'utf8'),
  };
}

async function ask(query) {
  const output = await lab.asUser(query.script).then(
    ({ stdout, stderr }) => ({ status: 0, stdout, stderr }),
    ({ code, stdout, stderr }) => ({ status: code, stdout, stderr }),
  );
  return query.parse(output);
}
const whyWaiting = (job) => ask(slurm.whyWaiting(target(), handle(job.schedulerId)));

// First and alone, as Slurm adds the waiting jobs to its estimate.
test('a dry run estimates the start, checks the account, and leaves no job', async () => {
  const name = randomKey();
  const trial = (resources) => ask(slurm.dryRun(planInput(scriptWith('#SBATCH -t 5'), { name, resources })));
  const startAt = Math.ceil(Date.now() / 1000) * 1000 + 3_600_000;
  expect(await trial({ startAt: new Date(startAt).toISOString() })).toEqual({
    refusal: null,
    estimatedStartAt: startAt,
  });
  expect((await trial({ account: 'nope' })).refusal).toMatchObject({ field: 'account' });
  expect((await trial({ shifterImage: 'x' })).refusal).toMatchObject({ field: 'shifterImage' });
  expect(await admin(`squeue -h -t all -n ${name}`)).toBe('');
});

describe.concurrent('requests', () => {
  test('every field reaches Slurm', async () => {
    await admin('scontrol update NodeName=node1 AvailableFeatures=fast ActiveFeatures=fast');
    await admin(
      'scontrol create reservation Reservation=course Users=ada StartTime=now+9days Duration=60 Nodes=node1',
    );
    const startAt = new Date(Math.ceil(Date.now() / 1000) * 1000 + 3_600_000).toISOString();
    const { job } = await start(bash('#SBATCH --mem=1G --gpus=a100:1', 'true'), {
      resources: {
        queue: 'gpu',
        account: 'biology',
        qos: 'debug',
        reservation: 'course',
        walltimeSeconds: 600,
        nodes: 1,
        tasks: 3,
        cpus: 2,
        memoryPerCpuMb: 50,
        gpus: 2,
        constraint: 'fast',
        nice: 7,
        startAt,
        mail: 'ada@example.org',
        options: '--no-requeue',
      },
    });
    const shown = (await lab.terminal(`TZ=UTC scontrol show job ${job.schedulerId}`)).split(/\s+/);
    expect(shown).toEqual(
      expect.arrayContaining([
        ...'Partition=gpu Account=biology QOS=debug Reservation=course TimeLimit=00:10:00 NumNodes=1-1 NumTasks=3'.split(
          ' ',
        ),
        ...'CPUs/Task=2 MinMemoryCPU=50M Features=fast Nice=7 MailUser=ada@example.org MailType=END,FAIL Requeue=0'.split(
          ' ',
        ),
        expect.stringMatching(/^TresPerNode=gres.gpu:a100:2$/),
        `EligibleTime=${startAt.slice(0, 19)}`,
      ]),
    );
    expect((await whyWaiting(job)).findings).toEqual([
      expect.stringMatching(/^Its reservation course begins in [89]d/),
    ]);
    await cancel(job);
  });

  test('an MPI job runs a task on each node with its variables, and ends when one task fails', async () => {
    const { job, read } = await start(
      bash(
        '#SBATCH --export=NONE',
        'echo "$SLURMD_NODENAME $SLURM_CPUS_PER_TASK $GREETING" >>ranks',
        '[ $SLURM_PROCID = 1 ] || exec sleep 600',
        'until [ $(wc -l <ranks) = 2 ]; do sleep 0.2; done; exit 3',
      ),
      {
        mpi: true,
        resources: { nodes: 2, tasks: 2, cpus: 2 },
        environment: [{ name: 'GREETING', value: 'hi' }],
      },
    );
    expect(await app.ended(job)).toMatchObject({ state: 'failed', hosts: 'node[1-2]', cpus: 4 });
    expect(sortedLines(read('ranks'))).toEqual(['node1 2 hi', 'node2 2 hi']);
  });

  test('usage says which node is sampled, and takes all of them from sstat', async () => {
    const { job, go } = await start(bash('#SBATCH -N 2 --acctg-freq=1', 'srun sleep 600 &', awaitFile('go')));
    await eventually(async () =>
      expect(await app.api.readUsage({ id: job.id })).toMatchObject({
        source: 'Jobdeck',
        allNodes: { source: 'sstat', samples: [{ host: 'node[1-2]', memoryMb: expect.any(Number) }] },
        notice: expect.stringMatching(/^It runs on node\[1-2\]\. Only \S+ is sampled\.$/),
      }),
    );
    go();
    await app.ended(job);
  });

  test('a heterogeneous job is one job, from hold to end', async () => {
    const { job, go, read } = await start(
      bash(
        '#SBATCH -H -n 1 -w node2',
        '#SBATCH hetjob',
        '#SBATCH -n 2 -w node1',
        'echo $SLURMD_NODENAME >>ranks',
        awaitFile('go'),
      ),
      { mpi: true, name: 'coupled' },
    );
    await reaches(job, { state: 'held', cpus: 3 });
    await app.api.controlJobs({ ids: [job.id], action: 'release' });
    await reaches(job, { state: 'running', hosts: 'node2,node1', taskCounts: null });
    go();
    await reaches(job, { state: 'succeeded', attempts: 1, cpuSeconds: expect.any(Number) });
    expect(sortedLines(read('ranks'))).toEqual(['node1', 'node1', 'node2']);
    expect(
      (await app.api.listJobs({ cluster: 'lab' })).filter(({ name }) => name === 'coupled'),
    ).toHaveLength(1);
  });

  test('a child waits for the script’s parent too, and Slurm itself removes it when ours fails', async () => {
    const ours = await start(bash(awaitFile('go'), 'exit 1'));
    const theirs = await lab.sbatch('-H', '-o', '/dev/null', '--wrap', 'true');
    const { job } = await start(bash(`#SBATCH -d afterany:${theirs}`, 'true'), { after: [ours.job.id] });
    expect((await whyWaiting(job)).findings).toEqual([
      `It waits for job ${theirs} to end.`,
      `It waits for job ${ours.job.schedulerId} to succeed.`,
    ]);
    expect(await admin(`scontrol show job ${job.schedulerId}`)).toMatch(/KillOInInvalidDependent=Yes/);
    ours.go();
    await admin(`scancel ${theirs}`);
    await reaches(job, { state: 'skipped', startedAt: null });
  });
});

describe.concurrent('jobs', () => {
  test('usage agrees with what the job used, and with sacct', async () => {
    const { job } = await start(
      bash(`perl -e 'vec($x, 200 * 2**20, 8) = 1; 1 while (times)[0] + (times)[1] < 2; sleep 5'`),
      { resources: { memoryMb: 1000 } },
    );
    await reaches(job, { state: 'succeeded', cpuSeconds: expect.any(Number) });
    // Until accounting is in, the figures are the sampler's.
    const { cpuSeconds, peakMemoryMb, endedAt } = await eventually(async () => {
      const shown = await app.show(job);
      const [total, batch] = (
        await admin(`sacct -nP --units=M -j ${job.schedulerId} -o TotalCPU,MaxRSS`)
      ).split('\n');
      expect(shown.cpuSeconds).toBeCloseTo(parseClock(total.split('|')[0]), 1);
      expect(Math.abs(shown.peakMemoryMb - Number.parseFloat(batch.split('|')[1]))).toBeLessThan(1.01);
      return shown;
    });
    expect(cpuSeconds).toBeGreaterThanOrEqual(2);
    expect(peakMemoryMb).toBeGreaterThanOrEqual(200);
    expect(peakMemoryMb).toBeLessThan(260);

    const end = Date.parse(endedAt);
    const { version } = await ask(slurm.probe());
    const slice = async (endedSince, endedBefore) =>
      (await ask(slurm.accounting({ ...target(), version }, { endedSince, endedBefore }))).rows.filter(
        ({ schedulerId }) => schedulerId === job.schedulerId,
      );
    expect(await slice(end - 1000, end + 1000)).toMatchObject([
      { status: { cpuSeconds: expect.closeTo(cpuSeconds, 1), peakMemoryMb } },
    ]);
    expect(await slice(end - 600_000, end - 2000)).toEqual([]);
  });

  test('an array with an ended task is changed, held and requeued without running that task again', async () => {
    const { job } = await start(
      bash('#SBATCH -a 1-4%1 -t 20', '[ $SLURM_ARRAY_TASK_ID = 1 ] && exit', awaitFile('go')),
    );
    await reaches(job, { taskCounts: { succeeded: 1, running: 1, queued: 2 } });
    await eventually(async () =>
      expect((await whyWaiting(job)).findings).toEqual(['The array may run 1 task at once.']),
    );
    await app.api.changeJob({ id: job.id, throttle: 2, walltimeSeconds: 600 });
    await reaches(job, { throttle: 2, taskCounts: { running: 2 } });
    expect((await failureOf(app.api.changeJob({ id: job.id, walltimeSeconds: 3000 }))).message).toMatch(
      /running job/,
    );
    await app.api.controlJobs({ ids: [job.id], action: 'hold' });
    await reaches(job, { taskCounts: { held: 1 } });
    await app.api.controlJobs({ ids: [job.id], action: 'requeue' });
    const tasks = await admin(`squeue -hr -t all -j ${job.schedulerId} -O ArrayTaskID:/,RestartCnt:`);
    expect(sortedLines(tasks)).toEqual(['1/0', '2/1', '3/1', '4/0']);
    await cancel(job);
  });

  test('a script is fetched from the controller, or from accounting where that stores it', async () => {
    const script = bash('# größe', 'true');
    const id = await lab.terminal(`printf %s ${quote(script)} | sbatch --parsable -a 1-2 -o /dev/null`);
    const query = slurm.fetchScript(target(), handle(id));
    expect(await ask(query)).toBe(script);
    const forgotten = { ...query, script: `scontrol() { :; }\n${query.script}` };
    await eventually(async () => expect(await ask(forgotten)).toBe(script));
    expect(await ask(slurm.fetchScript(target(), handle('999999')))).toBeNull();
  });

  test('other users’ jobs are listed by partition', async () => {
    const id = await lab.admin(
      'sbatch',
      '--parsable',
      '-H',
      '-p',
      'gpu',
      '-c3',
      '-t5',
      '-J',
      'a|b',
      '--wrap=true',
    );
    expect(await ask(slurm.listOthers(target(), 'gpu'))).toEqual([
      {
        schedulerId: id,
        user: 'root',
        name: 'a|b',
        queue: 'gpu',
        state: 'held',
        cpus: 3,
        elapsedSeconds: null,
        limitSeconds: 300,
      },
    ]);
    expect(await ask(slurm.listOthers(target(), 'scavenge'))).toEqual([]);
    await admin(`scancel ${id}`);
  });
});

describe.concurrent('why a job waits', () => {
  beforeAll(async () => {
    await admin('sacctmgr -i add qos narrow MaxTRESPerUser=cpu=1');
    await admin('sacctmgr -i add account chemistry GrpTRES=cpu=1');
    await admin('sacctmgr -i add user ada Account=chemistry QOS=normal,narrow DefaultQOS=normal');
    await admin('sacctmgr -i modify user ada Account=biology set QOS+=narrow');
    await admin(
      'scontrol create reservation Reservation=upgrade Users=root Flags=MAINT StartTime=now+5hours Duration=120 Nodes=ALL',
    );
  });

  test.for([
    [
      { account: 'biology', qos: 'narrow', cpus: 2 },
      /CPUs that its QOS allows one user/,
      /^QOS narrow allows 1 CPU in use for each user\.$/,
    ],
    [
      { account: 'chemistry', cpus: 2 },
      /CPUs that its account allows/,
      /^Account chemistry allows its users together 1 CPU in use/,
    ],
    [
      { queue: 'gpu', walltimeSeconds: 13 * 3600 },
      /more time than the partition/,
      /^It asks for 13h, and partition gpu allows 12h\.$/,
    ],
    [
      { walltimeSeconds: 6 * 3600 },
      /before the coming maintenance/,
      /^Maintenance “upgrade” takes all nodes of its partition in [45]h.*, for 2h\./,
    ],
  ])('%j', async ([resources, reason, finding]) => {
    const { job } = await start(bash('true'), { resources });
    await reaches(job, { reason: expect.stringMatching(reason) });
    const { findings } = await whyWaiting(job);
    expect(findings[0]).toMatch(finding);
    expect(findings.join().includes('upgrade')).toBe('walltimeSeconds' in resources);
    await cancel(job);
  });

  test('the GPUs are taken, and another job is ahead', async () => {
    const resources = { queue: 'gpu', gpus: 3, walltimeSeconds: 1200 };
    const running = await start(bash(awaitFile('go')), { resources });
    await reaches(running.job, { state: 'running' });
    const { job: next } = await start(bash('true'), { resources });
    const { job: last } = await start(bash('true'), { resources: { ...resources, nice: 500 } });
    const limitAt = Date.parse((await app.show(running.job)).startedAt) + 1_200_000;
    await eventually(async () => {
      expect(Math.abs((await whyWaiting(next)).estimatedStartAt - limitAt)).toBeLessThan(120_000);
      expect((await whyWaiting(last)).findings).toEqual([
        'It asks for 3 GPUs, and gpu has 1 of its 4 free.',
        'In gpu it is behind 1 waiting job of higher priority.',
      ]);
    });
    await reaches(next, { reason: 'Waiting for free resources' });
    const { nodes } = await app.api.clusterCapacity({ cluster: 'lab' });
    expect(nodes[0].gpus).toEqual([{ type: 'a100', total: 4, free: 1 }]);
    await cancel(running.job, next, last);
  });
});

// Each of these builds on the changes before it.
describe('the site', () => {
  test('tells its partitions, limits and nodes, and only the reservations that are open to the user', async () => {
    await admin('scontrol update NodeName=node2 State=DRAIN Reason=test');
    const { queues, ...others } = await ask(slurm.choices(target()));
    expect(queues).toEqual([
      {
        name: 'batch',
        isDefault: true,
        isOpen: true,
        maxSeconds: 172_800,
        maxCpus: 64,
        maxMemoryMb: 256_000,
        maxNodes: 2,
      },
      expect.objectContaining({ name: 'gpu', maxNodes: 1 }),
      expect.objectContaining({ name: 'scavenge', maxSeconds: null }),
      {
        name: 'small',
        isDefault: false,
        isOpen: false,
        closedAs: 'down',
        maxSeconds: 36_000,
        maxCpus: 4,
        maxMemoryMb: 16_000,
        maxNodes: 1,
      },
    ]);
    expect([others.accounts.toSorted(), others.qos.toSorted(), others.reservations]).toEqual([
      ['biology', 'chemistry', 'physics'],
      ['debug', 'narrow', 'normal'],
      ['course'],
    ]);
    const { nodes, standing } = await ask(slurm.capacity(target()));
    expect(nodes).toMatchObject([
      { name: 'node1', isUp: true, cpus: 64, queues: ['batch', 'gpu', 'scavenge'] },
      { name: 'node2', isUp: false, cpus: 8, freeCpus: 0, memoryMb: 16_000, gpus: [] },
    ]);
    expect(standing).toEqual(
      expect.arrayContaining([
        { label: 'Fair share in physics', value: expect.stringMatching(/^[01]\.\d\d of 1/) },
        { label: 'Limits of QOS debug', value: '2 jobs in the queue for each user; 30m for one job' },
      ]),
    );
  });

  test('has its default account win over the one last used', async () => {
    await lab.sbatch('-A', 'biology', '-o', '/dev/null', '--wrap', 'true');
    await addCluster('later');
    const { job, notes } = await start(bash('echo $SLURM_JOB_ACCOUNT $SLURM_JOB_PARTITION'), {}, 'later');
    await app.ended(job);
    expect([await app.log(job), notes]).toEqual(['physics batch\n', []]);
  });

  test('without defaults, gets the account last used and a warning about the partition', async () => {
    await admin('scancel --user=ada');
    await eventually(async () => expect(await admin('squeue -h --user=ada')).toBe(''));
    // A second later than any other, as that is all that accounting tells apart.
    const id = await lab.terminal('sleep 1; sbatch --parsable --wait -A biology -o /dev/null --wrap true');
    // A listing by time leaves out the current second.
    await eventually(async () =>
      expect((await admin('sacct -nPX -u ada -o JobID')).split('\n')).toContain(id),
    );
    await eventually(() => admin('sacctmgr -i delete user ada'));
    await admin('scontrol update PartitionName=batch Default=NO');
    await addCluster('bare');
    const { command, notes } = await app.api.preview({
      cluster: 'bare',
      key: randomKey(),
      request: { script: bash('true') },
    });
    expect(command).toContain('--account=biology');
    expect(command).not.toContain('--partition');
    expect(notes).toEqual([
      expect.stringMatching(/no default one\. It goes in without/),
      expect.stringMatching(/charged to biology/),
    ]);
  });

  test('is recognised while its controller and accounting hang, with no traits made up', async () => {
    await lab.control('freeze', 'slurmctld');
    await lab.control('freeze', 'slurmdbd');
    expect(await ask(slurm.probe())).toEqual({ version: expect.stringMatching(/^\d+\.\d+/), traits: {} });
    await lab.control('thaw', 'slurmdbd');
  });
});
