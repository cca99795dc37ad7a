// Two real Slurm clusters: `full` is this file's own, and `free` is the shared lab.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { soonest } from '../../../shared/model/places.ts';
import { failureOf } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { engineOnLab, eventually } from '../../support/lab-engine.ts';
import { ownLab } from '../../support/own-lab.ts';

const full = ownLab('places', [
  'AccountingStorageEnforce=associations,limits,qos,safe',
  'PartitionName=closed Nodes=node1 State=DOWN',
  'PartitionName=bio Nodes=node1 AllowAccounts=biology',
  'PartitionName=short Nodes=node1 MaxTime=5 PriorityTier=2',
  'PartitionName=local Nodes=node1 MaxTime=60 PriorityTier=2',
]);
const app = engineOnLab();
const admin = (line) => full.admin(...line.split(' '));
/** On a busy machine, a comparison's time may run out. */
const compare = (cluster, request) =>
  eventually(async () => {
    const answer = await app.api.comparePlaces({ cluster, from: 'full', request });
    const isCutShort = ({ fit, doubts, cost }) =>
      fit !== 'no' && (!cost || doubts.join().includes('no dry run'));
    expect(answer.places.filter(isCutShort)).toEqual([]);
    return answer;
  });
const byQueue = ({ places }) => Object.fromEntries(places.map((place) => [place.queue, place]));
const containing = (text) => [expect.stringContaining(text)];

/** Runs for two hours, as far as Slurm knows. */
async function occupy(cpus) {
  const id = await full.sbatch('-c', `${cpus}`, '-t', '120', '-o', '/dev/null', '--wrap', 'sleep 900');
  await eventually(async () => expect(await admin(`squeue -h -o %T -j ${id}`)).toBe('RUNNING'));
}

beforeAll(async () => {
  await full.start();
  await admin('sacctmgr -i add account chemistry');
  await admin('sacctmgr -i add user ada account=chemistry');
  await admin('sacctmgr -i modify account biology set GrpTRESMins=cpu=6');
  await app.addCluster('full', { connection: full.connection, jobsFolder: full.userFolder() });
});
afterEach(() => admin('scancel --user=ada'));
afterAll(() => full.stop());

test('of two clusters the comparison picks the free one, and the job starts there with its code', async () => {
  await occupy(64);
  const project = scratchFolder();
  const script = '#!/bin/bash\n#SBATCH -p local -A chemistry -t 10\ncat answer; echo "$SLURM_JOB_ACCOUNT"\n';
  writeFileSync(join(project, 'answer'), '42\n');
  const request = { script, workdir: app.newFolder().path, code: { side: 'computer', folder: project } };

  // A scheduler that hangs holds up only its own answer.
  await full.control('freeze', 'slurmctld');
  const asking = compare('full', request);
  const free = await compare('lab', request).finally(() => full.control('thaw', 'slurmctld'));
  const here = await asking;

  // Slurm's own dry run accepts the job in each of the last three.
  const queues = byQueue(here);
  expect(queues.local).toMatchObject({ isCurrent: true, fit: 'yes', free: { hasRoom: false } });
  expect(queues.local.estimateSeconds).toBeGreaterThan(3600);
  expect(queues.closed.obstacles).toEqual(containing('down'));
  expect(queues.bio.obstacles).toEqual(containing('does not take the account chemistry'));
  expect(queues.short.obstacles).toEqual(containing('over the limit of 5m'));

  expect(queues.local.cost.hours.cpu).toBeCloseTo(10 / 60);
  const { bio } = byQueue(await compare('full', { ...request, resources: { account: 'biology' } }));
  expect(bio).toMatchObject({
    fit: 'partly',
    doubts: expect.arrayContaining(containing('0.1 CPU hours left')),
  });

  const best = soonest([...here.places, ...free.places]);
  expect(best).toMatchObject({ cluster: 'lab', wait: { basis: 'estimate' } });
  expect(free.notes).toContain('Account “chemistry” is not listed for you on lab, so physics is used.');
  const resources = { ...free.request.resources, queue: best.queue };
  const job = await app.submit(best.cluster, script, { ...free.request, resources });
  await app.reaches(job, { state: 'succeeded', cluster: 'lab', queue: best.queue });
  expect(await app.log(job)).toBe('42\nphysics\n');
});

test('a job from a terminal that its budget holds is told the shortfall, and the limit that fits', async () => {
  const id = await full.sbatch('-A', 'biology', '-c', '2', '-t', '10', '-o', '/dev/null', '--wrap', 'true');
  const { job, offer } = await eventually(async () => {
    await app.api.refresh({ cluster: 'full' });
    const [found] = await app.api
      .listJobs({ cluster: 'full' })
      .then((jobs) => jobs.filter(({ schedulerId }) => schedulerId === id));
    expect(found?.reason).toContain('budget');
    const { offers, notes } = await app.api.findSoonerStarts({ id: found.id });
    expect(notes[0]).toContain('0.1 CPU hours left, and this can take 0.33');
    expect(offers).toMatchObject([{ change: { walltimeSeconds: 180 } }]);
    return { job: found, offer: offers[0] };
  });
  expect(await app.api.whyWaiting({ id: job.id })).toMatchObject({
    isOverBudget: true,
    findings: containing('a budget of 0.1 CPU hours'),
  });
  await app.api.changeJob({ id: job.id, ...offer.change, ifWaiting: true });
  await app.reaches(job, { state: 'succeeded' });
});

test('a waiting job is offered the shorter limit or the other queue with which it starts', async () => {
  await occupy(60);
  await admin('scontrol update PartitionName=short State=DRAIN');
  await full.sbatch('-c', '64', '-t', '120', '-o', '/dev/null', '--wrap', 'true');
  const workdir = full.userFolder();
  const submit = (name, resources) => app.submit('full', 'true', { name, workdir, resources });
  const take = async (job, { change }) => {
    await app.api.changeJob({ id: job.id, ...change, ifWaiting: true });
    await app.reaches(job, { state: 'succeeded' });
  };

  const long = await submit('long', { walltimeSeconds: 36_000 });
  // The engine keeps an explanation for a minute, so Slurm must first have planned the job ahead.
  await eventually(async () =>
    expect(await admin('squeue -h -t PD -S i -o %r|%S')).toMatch(/^Resources\|\d.*\nPriority/),
  );
  await app.reaches(long, { state: 'queued' });
  const [gap] = (await app.api.whyWaiting({ id: long.id })).offers;
  expect(gap.change.walltimeSeconds).toBeLessThan(7200);
  expect(gap.risks).toEqual(containing('No earlier job'));
  await take(long, gap);
  expect((await failureOf(app.api.changeJob({ id: long.id, queue: 'gpu' }))).message).toContain(
    'no longer waiting',
  );

  const stuck = await submit('long', { walltimeSeconds: 1200, queue: 'closed' });
  await app.reaches(stuck, { state: 'queued' });
  const offer = await eventually(async () => {
    const { offers } = await app.api.findSoonerStarts({ id: stuck.id });
    expect(offers[0]).toMatchObject({ risks: [], grounds: containing('a start now') });
    return offers[0];
  });
  await take(stuck, offer);
  expect(await app.show(stuck)).toMatchObject({ queue: offer.change.queue });

  // It was open when this login first asked.
  await eventually(async () => {
    const { queues } = await app.api.clusterCapacity({ cluster: 'full' });
    expect(queues).toContainEqual(expect.objectContaining({ name: 'short', closedAs: 'draining' }));
  });
});
