// The cluster here is a stand-in: its lists are written by the test, and the drivers and the disk are real.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { comparePlaces } from '../../../electron/places/compare.ts';
import { namedPaths } from '../../../electron/places/named-paths.ts';
import { affordableSeconds, withCostTold } from '../../../electron/places/offer-costs.ts';
import { waitsAmong } from '../../../electron/places/past-waits.ts';
import { withHistory } from '../../../electron/places/shorter-limit.ts';
import { askSite } from '../../../electron/places/site.ts';
import { schedulersNamed } from '../../../electron/schedulers/registry.ts';
import { NO_CHOICES } from '../../../shared/model/capacity.ts';
import { clusterSettingsSchema } from '../../../shared/model/cluster-settings.ts';
import { FIGURES, soonest } from '../../../shared/model/places.ts';
import { requestSchema } from '../../../shared/model/request.ts';
import { failureOf } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

const containing = (text) => [expect.stringContaining(text)];
const LIMITS = {
  isDefault: false,
  isOpen: true,
  maxSeconds: null,
  maxCpus: null,
  maxMemoryMb: null,
  maxNodes: null,
};
const queue = (name, more) => ({ ...LIMITS, name, ...more });
const node = (queues, freeCpus, gpus = []) => ({
  name: 'n',
  isUp: true,
  queues,
  cpus: 8,
  freeCpus,
  memoryMb: null,
  gpus,
});

function cluster(
  name,
  kind,
  { queues = [queue('main', { isDefault: true })], nodes = [], files = [], rules, refusal } = {},
) {
  const home = scratchFolder();
  for (const file of files) {
    mkdirSync(join(home, file, '..'), { recursive: true });
    writeFileSync(join(home, file), '');
  }
  const host = {
    home,
    user: 'ada',
    schedulerVersion: '23.0',
    traits: rules ? { defaultPartition: 'main' } : {},
  };
  const settings = clusterSettingsSchema.parse({ connection: { kind: 'ssh', host: 'stand-in' } });
  const dryRuns = [];
  const run = async ({ script, schedulerCalls }) => {
    if (!schedulerCalls) return spawnSync('bash', ['-c', script], { encoding: 'utf8' });
    dryRuns.push(script);
    return { status: refusal ? 1 : 0, stdout: '', stderr: refusal ?? '' };
  };
  return {
    host,
    dryRuns,
    repository: { withKey: () => null },
    record: { name, key: name, host, settings },
    scheduler: { ...schedulersNamed(kind)[0], ...(!rules && { queueRules: undefined }) },
    link: {
      state: 'connected',
      run,
      query: async ({ parse }) => parse({ status: 0, stdout: rules, stderr: '' }),
    },
    settled: async () => {},
    choices: async () => ({ ...NO_CHOICES, queues }),
    capacity: async () => ({ nodes, queues }),
  };
}

async function compare(from, to, request, sources) {
  const site = await askSite(to, {
    history: { page: async () => [] },
    costOf: async () => null,
    knownAllocations: async () => [],
    ...sources,
  });
  const given = requestSchema.parse({ script: '#!/bin/bash\ntrue\n', ...request });
  return comparePlaces(from, site, given, { ownWords: {}, queues: [] });
}

describe('a job that moves', () => {
  test('to another scheduler keeps its size, and is told what has no words there', async () => {
    const script =
      '#!/bin/bash\n#SBATCH -J fit -p big -A physics -t 90 -c 4\n#SBATCH --array=1-9\necho $SLURM_ARRAY_TASK_ID\n';
    const to = cluster('b', 'openpbs', { nodes: [node(['main'], 8)] });
    const answer = await compare(cluster('a', 'slurm'), to, { script, resources: { constraint: 'skylake' } });
    expect(answer.request.name).toBe('fit');
    expect(answer.request.resources).toEqual({ walltimeSeconds: 5400, cpus: 4 });
    expect(answer.leftBehind).toEqual(['skylake', '--array=1-9', '$SLURM_ARRAY_TASK_ID'].flatMap(containing));
    expect(answer.notes[0]).toContain('“physics” is not listed');
    expect(answer.caveats[0]).toContain('has no dry run');
    expect(answer.places).toMatchObject([{ queue: 'main', fit: 'partly', wait: { basis: 'free' } }]);
    expect(soonest(answer.places)).toBeNull();
  });

  test('runs in its script’s folder, and is told if that or a file in it stays behind', async () => {
    const from = cluster('a', 'slurm', { files: ['work/train.py', 'work/out.txt'] });
    const source = { side: 'cluster', folder: join(from.host.home, 'work') };
    const request = { script: 'python train.py new.csv > out.txt', source };
    const bare = await compare(from, cluster('b', 'slurm'), request);
    expect(bare.request).toMatchObject({ workdir: '~/work', source: undefined });
    expect(bare.leftBehind).toEqual(
      ['work does not exist on b', 'names train.py, which b lacks'].flatMap(containing),
    );
    const ready = await compare(from, cluster('b', 'slurm', { files: ['work/train.py'] }), request);
    expect([ready.leftBehind, ready.places[0].fit]).toEqual([[], 'yes']);
  });

  test('takes its snapshot to a new folder, but not its linked data or a project on the cluster', async () => {
    const [from, to] = [cluster('a', 'slurm', { files: ['work/data/reads'] }), cluster('b', 'slurm')];
    const code = { side: 'computer', folder: scratchFolder(), links: ['data', 'checkpoints'] };
    const answer = await compare(from, to, { code, workdir: '~/work' });
    expect(answer.request).toMatchObject({ code, workdir: undefined });
    expect(answer.leftBehind).toEqual(containing('Linked data does not go along: data.'));
    const { places } = await compare(from, to, { code: { side: 'cluster', folder: '~/work' } });
    expect(places).toMatchObject([{ fit: 'no', obstacles: containing('~/work is not on b') }]);
  });

  test('is not missing a file that it uploads', () => {
    const files = { inputs: [{ from: '/here/reads' }] };
    const script = '# see notes.md\nsort reads/a.txt "$HOME/ref.fa" /data/$x 1.5 https://example.org/a';
    expect(namedPaths(requestSchema.parse({ script, files }))).toEqual(['~/ref.fa', '/data/']);
  });
});

describe('a job that gives no time or memory', () => {
  const queues = [queue('main', { isDefault: true }), queue('short', { maxSeconds: 5400 }), queue('thin')];
  const rules = (time) => `config|DefMemPerCPU=1024
partition|PartitionName=main DefaultTime=${time} MaxTime=UNLIMITED
partition|PartitionName=short DefaultTime=00:30:00 MaxTime=01:30:00
partition|PartitionName=thin DefaultTime=02:00:00 DefMemPerCPU=256
`;
  const site = (name, time) => cluster(name, 'slurm', { queues, rules: rules(time) });
  const byQueue = async (...given) =>
    Object.fromEntries((await compare(...given)).places.map((place) => [place.queue, place]));

  test('keeps the time that it would have had, or is told what it loses', async () => {
    const [from, to] = [site('a', '02:00:00'), site('b', '01:00:00')];
    const { main, short, thin } = await byQueue(from, to, { resources: { cpus: 8 } });
    expect(main).toMatchObject({ fit: 'yes', kept: { walltimeSeconds: 7200 } });
    expect(to.dryRuns.find((script) => script.includes('--partition=main'))).toMatch(/--time=0?2:00:00/);
    expect(short.doubts).toEqual(containing('gets 30m, in place of 2h in main on a'));
    expect(thin.doubts).toEqual(containing('gets 2 GB, in place of 8 GB'));

    const said = await byQueue(from, to, { script: '#!/bin/sh\n#SBATCH -t 10 --mem=1G\ntrue\n' });
    expect(Object.values(said).map(({ kept, doubts }) => [kept, doubts])).toEqual(Array(3).fill([{}, []]));
  });

  test('is in doubt elsewhere while its own cluster cannot be asked', async () => {
    const from = { ...site('a', '02:00:00'), link: { state: 'signed-out' } };
    const { main } = await byQueue(from, site('b', '01:00:00'), {});
    expect(main.doubts).toEqual(containing('gets 1h. Jobdeck does not know'));
  });
});

test('while accounting is down, no place is certain, and a refused QOS is no verdict', async () => {
  const rules = 'config|AccountingStorageType=accounting_storage/slurmdbd\npartition|PartitionName=main\n';
  const request = { resources: { qos: 'premium', walltimeSeconds: 60 } };
  const here = cluster('a', 'slurm', { rules });
  const there = cluster('b', 'slurm', { rules, refusal: 'allocation failure: Invalid qos specification' });
  expect((await compare(here, here, request)).places).toMatchObject([
    { fit: 'partly', doubts: containing('did not answer') },
  ]);
  const moved = await compare(here, there, request);
  expect(moved.request.resources.qos).toBe('premium');
  expect(moved.places).toMatchObject([
    { fit: 'partly', wait: null, doubts: ['did not answer', 'refuses the job’s QOS'].flatMap(containing) },
  ]);
});

describe('costs', () => {
  const limit = {
    kind: 'account',
    account: 'physics',
    accounts: ['physics'],
    period: null,
    resource: 'billing',
    limitHours: 1000,
    leftHours: 1000,
    reservedHours: 0,
    enforcement: 'hold',
  };
  const costing = (hours, allocation = limit) => ({
    hours,
    runs: 1,
    draws: [{ allocation, hours: hours[allocation.resource] }],
  });

  test('that are not known put a place in doubt if the job may draw on a limit', async () => {
    const here = cluster('a', 'slurm');
    const doubts = async (account) =>
      (await compare(here, here, { resources: { account } }, { knownAllocations: async () => [limit] }))
        .places[0].doubts;
    expect(await doubts('physics')).toEqual(containing('cost there is not known'));
    expect(await doubts('biology')).toEqual([]);
  });

  test('show their price beside a limit on something else', () => {
    const cellOf = (cost) => FIGURES.at(-1).of({ cost });
    const cell = (...given) => cellOf({ ...costing(...given), isCeiling: true });
    const hours = { billing: 36, cpu: 16, gpu: 2 };
    expect(cellOf({ ...costing(hours, limit), isCeiling: false })).toMatch(/\(may cost more\)$/);
    expect(cell(hours, { ...limit, resource: 'gpu', leftHours: 50 })).toBe(
      '36 billing hours; 2 of the 50 GPU hours left',
    );
    expect(cell(hours)).toBe('36 of the 1,000 billing hours left');
  });

  test('are told by an offer that changes them, and speak against it if they rise', () => {
    const told = (billing) =>
      withCostTold({ grounds: [], risks: [] }, costing({ billing: 20 }), billing && costing({ billing }));
    expect(told(820)).toEqual({ grounds: [], risks: containing('820 billing hours, in place of 20') });
    expect(told(10)).toEqual({ grounds: containing('10 billing hours'), risks: [] });
    expect(told(20)).toEqual({ grounds: [], risks: [] });
    expect(told(null).risks).toEqual(containing('not known'));
  });

  test('decide the limit that a budget covers', () => {
    const hoursWith = (more) =>
      affordableSeconds(costing({ billing: 1530 }, { ...limit, ...more }), 30 * 3600) / 3600;
    expect([{}, { reservedHours: 490 }, { leftHours: 0 }, { leftHours: 2000 }].map(hoursWith)).toEqual([
      19, 10, 0, 0,
    ]);
  });
});

test('a cluster of many queues gets few dry runs, the first for the job’s own queue', async () => {
  const queues = Array.from({ length: 20 }, (_, number) => queue(`q${number}`));
  const here = cluster('a', 'slurm', { queues, nodes: [node(['q19'], 0), node(['q7'], 8)] });
  const { places } = await compare(here, here, { resources: { queue: 'q19' } });
  expect(here.dryRuns).toHaveLength(6);
  expect(here.dryRuns.slice(0, 2)).toEqual(['--partition=q19', '--partition=q7'].flatMap(containing));
  expect(places.filter(({ fit }) => fit === 'partly')).toHaveLength(14);
  expect(soonest(places).queue).toBe('q7');
});

test('GPUs are wanted only where there are some, and their nodes are left to those who want them', async () => {
  const queues = [queue('main', { isDefault: true }), queue('gpu')];
  const nodes = [node(['main'], 0), node(['gpu'], 8, [{ type: null, total: 2, free: 2 }])];
  const here = cluster('a', 'openpbs', { queues, nodes });
  const fits = async (resources) =>
    (await compare(here, here, { resources })).places.map((place) => `${place.queue} ${place.fit}`);
  expect(await fits({ gpus: 1 })).toEqual(['gpu yes', 'main no']);
  expect(await fits({})).toEqual(['main yes', 'gpu partly']);
});

test('a cluster that is signed out is not asked', async () => {
  const out = { ...cluster('a', 'slurm'), link: { state: 'signed-out' } };
  expect((await failureOf(askSite(out))).message).toBe('a is signed out, so it was not asked.');
});

test('past waits are those of jobs of similar size and limit', () => {
  const like = { cpus: 8, gpus: 0, limitSeconds: 3600 };
  const jobs = [{}, { cpus: 16 }, { cpus: 64 }, { gpus: 1 }, { limitSeconds: 86_400 }, { partOf: {} }].map(
    (job, position) => ({ ...like, waitSeconds: 10 * (position + 1), ...job }),
  );
  expect(waitsAmong(jobs, like)).toEqual({ count: 2, medianSeconds: 15, longestSeconds: 20 });
  expect(waitsAmong(jobs, { ...like, gpus: 8 })).toBeNull();
});

describe('a limit of an hour in place of four', () => {
  const run = (state, minutes) => ({
    id: 'j1',
    state,
    elapsedSeconds: minutes * 60,
    limitSeconds: minutes * 60,
    peakMemoryMb: null,
  });
  const weigh = (runs, attemptSeconds = 0, more = {}) =>
    withHistory(
      { change: { walltimeSeconds: 3600 }, grounds: [], risks: [] },
      { state: 'queued', limitSeconds: 14_400, elapsedSeconds: null, ...more },
      runs,
      attemptSeconds,
    );

  test('is harmless only if earlier runs ended well within it', () => {
    expect(weigh([run('succeeded', 30)]).offers).toMatchObject([
      { risks: [], grounds: containing('at most 30m') },
    ]);
    for (const runs of [[], [run('succeeded', 55)], [run('timed_out', 20)], [run('failed', 1)]])
      expect(weigh(runs).offers[0].risks).toEqual(containing('stopped at its limit'));
  });

  test.for([
    ['a longer success', () => weigh([run('succeeded', 10), run('succeeded', 70)])],
    ['a longer run that was cancelled', () => weigh([run('cancelled', 70)])],
    ['a time-out at that limit', () => weigh([run('timed_out', 60)])],
    ['a longer attempt of its own', () => weigh([run('succeeded', 10)], 4000)],
    ['running in parts', () => weigh([], 0, { continuation: {} })],
  ])('is not offered after %s', ([, result]) => {
    expect(result()).toEqual({ offers: [], notes: containing('would start it sooner, but') });
  });
});
