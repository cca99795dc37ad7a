// Real limits and billing weights, beside what Slurm charges and does.
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { ownLab } from '../../support/own-lab.ts';

const lab = ownLab('allocations', [
  'AccountingStorageEnforce=safe,qos',
  'AccountingStorageTRES=gres/gpu,gres/gpu:a100',
  'PriorityDecayHalfLife=0',
  'PriorityUsageResetPeriod=YEARLY',
  'PartitionName=paid Nodes=node1 DefaultTime=30 TRESBillingWeights="CPU=2,Mem=0.25G,GRES/gpu=10"',
  'PartitionName=lean Nodes=node1 MaxMemPerCPU=1000 TRESBillingWeights="CPU=1.5,GRES/gpu:a100=3"',
  'PartitionName=whole Nodes=node1 OverSubscribe=EXCLUSIVE TRESBillingWeights="CPU=60,GRES/gpu=5"',
]);
const app = startEngine({ closeWith: afterAll });
const { api } = app;
const cluster = 'nova';
const manage = (line) => lab.admin('sacctmgr', '-i', ...line.split(' '));
const scriptOf = (options) => `#!/bin/bash\n#SBATCH -o /dev/null ${options}\nsleep 600\n`;
const costOf = (options, more = {}) =>
  api.jobCost({ cluster, key: randomKey(), request: { script: scriptOf(options), ...more } });
const shown = (id, fields) => lab.admin('squeue', '-h', '-j', id, '-O', fields);
const start = (options) => lab.sbatch('-o', '/dev/null', ...options.split(' '), '--wrap', 'sleep 600');

/** Reads as a user would who comes back some minutes later. */
function later() {
  vi.setSystemTime(Date.now() + 6 * 60_000);
  return api.listAllocations({ cluster });
}

beforeAll(async () => {
  await lab.start();
  await manage('add account science GrpTRESMins=cpu=600000');
  await manage('modify account physics set parent=science');
  await manage('modify account physics set GrpTRESMins=billing=6000');
  await manage('add user nobody account=physics');
  await manage('add qos urgent Flags=NoDecay UsageFactor=2 GrpTRESMins=billing=60000');
  await manage('modify user ada set qos+=urgent');
  await manage('modify user ada where account=biology set GrpTRESMins=gres/gpu=60000');
  await api.addCluster({
    name: cluster,
    settings: {
      connection: lab.connection,
      pollSeconds: null,
      traits: { account: 'physics' },
      jobsFolder: lab.userFolder(),
    },
  });
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
});
afterAll(async () => {
  vi.useRealTimers();
  await lab.stop();
});

test('the cost is what Slurm bills, and typing asks it nothing', async () => {
  const shapes = [
    '-p paid -c 3 --mem 5G --gres gpu:1',
    '-p paid -n 4 -c 2 --mem-per-cpu 3G',
    '-p paid --mem 0',
    '-p lean --mem 4500 --gpus 2',
    '-p lean -n 2 --mem-per-cpu 2500',
    '-p batch -n 5',
    '-p paid -n 100 -c 3 -O',
  ].map((shape) => `${shape} -A biology -t 60`);
  // The first round fills the node with one job's memory.
  for (const round of [shapes.slice(2, 3), shapes.toSpliced(2, 1)]) {
    const ids = [];
    for (const shape of round) ids.push(await start(shape));
    for (const [position, id] of ids.entries()) {
      await expect.poll(() => shown(id, 'State')).toBe('RUNNING');
      const { hours } = await costOf(round[position]);
      const [, cpu, billing] = /cpu=(\d+).*billing=(\d+)/.exec(await shown(id, 'tres-alloc:200'));
      expect(hours, round[position]).toMatchObject({ cpu: Number(cpu), billing: Number(billing) });
    }
    await lab.admin('scancel', ...ids);
  }
  const { entries } = await api.activity({ cluster });
  expect(entries.filter(({ purpose }) => purpose.includes('allocations'))).toHaveLength(1);
});

test('components take the request’s queue, and the memory, account and QOS of the one before', async () => {
  const options = '-c 2 -t 60 -p gone --mem 8G -A Biology --qos urgent\n#SBATCH hetjob\n#SBATCH -c 8 -p gone';
  const grant = { account: 'BIOLOGY', hours: 5, firstDay: '2020-01-01', lastDay: '2099-01-01' };
  const { id } = await api.saveGrant({ cluster, grant });
  expect(await costOf(options, { resources: { queue: 'paid' } })).toMatchObject({
    hours: { cpu: 2 * 10, billing: 2 * (6 + 18) },
    warnings: [expect.stringContaining('Your grant for biology')],
  });
  expect((await costOf(options)).notes).toContain('So it is not compared with your limits and grants.');
  await api.removeGrant({ cluster, id });
});

test('a limit is shown as sshare has it, and a job is warned of just when Slurm then holds it', async () => {
  // It costs over a billing hour a second.
  const spender = await start('-p whole -t 1');
  expect((await costOf('-p whole -t 60')).hours).toMatchObject({ cpu: 64, gpu: 4, billing: 3860 });
  await expect.poll(() => shown(spender, 'State,TimeUsed')).toMatch(/RUNNING +(?!0:00)\d/);
  expect(await shown(spender, 'tres-alloc:200')).toContain('billing=3860');
  await lab.admin('scancel', spender);
  await expect.poll(() => lab.admin('squeue', '-h')).toBe('');
  const share = await lab.admin('sshare', '-nP', '-A', 'physics', '-o', 'GrpTRESRaw');
  const usedMinutes = Number(/billing=(\d+)/.exec(share)[1]);
  expect(usedMinutes).toBeGreaterThan(60);
  // However long that took, 20 hours are left.
  await manage(`modify account physics set GrpTRESMins=billing=${usedMinutes + 1200}`);
  const physics = {
    account: 'physics',
    resource: 'billing',
    usedHours: usedMinutes / 60,
    leftHours: expect.closeTo(20),
  };
  await expect
    .poll(async () => (await later()).allocations)
    .toMatchObject([
      { ...physics, kind: 'account', enforcement: 'hold', halfLifeDays: null, resets: 'yearly' },
      { account: 'science', resource: 'cpu', limitHours: 10_000, accounts: ['physics'] },
      { kind: 'user', account: 'biology', resource: 'gpu', limitHours: 1000 },
      { kind: 'qos', qos: 'urgent', resource: 'billing', limitHours: 1000, usedHours: 0 },
    ]);
  expect((await api.groupUse({ cluster, account: 'physics' })).members).toMatchObject([
    { user: 'ada', usedHours: { billing: usedMinutes / 60 } },
    { user: 'nobody', usedHours: { billing: 0 } },
  ]);
  const { members } = await api.groupUse({ cluster, account: 'Science' });
  expect(members).toMatchObject([
    { user: 'ada', usedHours: { billing: usedMinutes / 60 } },
    { user: 'nobody' },
  ]);
  expect(await failureOf(api.groupUse({ cluster, account: 'root' }))).toMatchObject({ code: 'not-found' });

  const job = '-p paid -c 4 --mem 8G --gres gpu:1';
  const submit = async (options) =>
    (await app.submit(cluster, scriptOf(options), { workdir: '/tmp' })).schedulerId;
  expect(await costOf(`${job} -t 61`)).toMatchObject({
    summary: '20.3 billing hours (4.07 CPU hours and 1.02 GPU hours)',
    warnings: [
      expect.stringMatching(
        /^Account physics has 20 billing hours left, and this can take 20.3. The scheduler holds a job/,
      ),
    ],
  });
  const held = await submit(`${job} -t 61`);
  await expect.poll(() => shown(held, 'Reason:40')).toBe('AssocGrpBillingMinutes');
  await lab.admin('scancel', held);

  // The QOS's own limit takes the place of the account's.
  expect(await costOf(`${job} -t 61 --qos urgent`)).toMatchObject({
    hours: { billing: expect.closeTo(40.67) },
    warnings: [],
  });
  expect((await costOf(`${job} -t 60`)).warnings).toEqual([]);
  const sweep = { columns: ['n'], rows: [['1'], ['2'], ['3']] };
  expect(await costOf(`${job} -t 30`, { sweep })).toMatchObject({
    runs: 3,
    hours: { billing: 30 },
    warnings: [expect.any(String)],
  });
  const fitting = await submit(`${job} -t 60`);
  await expect.poll(() => shown(fitting, 'State')).toBe('RUNNING');

  // The running job has booked all that is left.
  await later();
  expect((await costOf('-t 5')).warnings).toEqual([
    expect.stringContaining('of which running jobs may take'),
  ]);
  const [behind, urgent] = [await submit('-t 5'), await submit(`${job} -t 61 --qos urgent`)];
  await expect.poll(() => shown(behind, 'Reason:40')).toBe('AssocGrpBillingMinutes');
  await expect.poll(() => shown(urgent, 'State')).toBe('RUNNING');
});

test('while accounting is down, a QOS keeps its limit and factor, and the note goes when it is back', async () => {
  const job = '-p paid -c 4 --mem 8G -t 60 --qos urgent';
  await lab.control('stop', 'slurmdbd');
  expect((await later()).notes).toEqual([expect.stringContaining('their factors are as read at 20')]);
  expect(await costOf(job)).toMatchObject({
    hours: { billing: 20 },
    isCeiling: true,
    draws: [{ allocation: { qos: 'urgent' } }, { allocation: { account: 'science' } }],
  });
  expect((await costOf('-t 60 --qos unheard')).isCeiling).toBe(false);
  await lab.control('up');
  vi.setSystemTime(Date.now() + 11_000);
  expect((await api.listAllocations({ cluster })).notes).toEqual([]);
});

test('where the site hides usage, that is said, and no limit is made up', async () => {
  await lab.reconfigure(['PrivateData=usage', 'PriorityDecayHalfLife=7-0', 'PriorityFlags=MAX_TRES']);
  await expect.poll(later).toMatchObject({
    notes: [expect.stringContaining('cannot see a limit on biology or physics')],
    allocations: [
      { kind: 'user', halfLifeDays: 7 },
      { kind: 'qos', halfLifeDays: null },
    ],
  });
  expect(await api.groupUse({ cluster, account: 'biology' })).toMatchObject({
    isHidden: true,
    members: [{ user: 'ada' }],
  });
  const shape = '-p paid -A biology -c 2 --mem 60G --gres gpu:1 -t 60';
  expect((await costOf(shape)).hours.billing).toBe(15);
  expect(await shown(await start(shape), 'tres-alloc:200')).toContain('billing=15');
});
