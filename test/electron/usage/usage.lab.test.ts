import { appendFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { condorLab, sgeLab } from '../../support/chroot-labs.ts';
import { startEngine } from '../../support/engine.ts';
import { awaitFile, engineOnLab, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';

const CPU_SECONDS = 8;
/** Holds 200 MB, burns so much CPU time however busy the machine is, and waits for the file `go`. */
const burning = (
  seconds,
) => `perl -e '$a = "x"; $a x= 200 * 2**20; do { $i++ for 1..1e5; ($u, $s) = times } until $u + $s >= ${seconds};
  open F, ">burnt"; for (1..300) { last if -e "go"; sleep 1 }'`;
const KNOWN = burning(0);

const app = engineOnLab();
const usageOf = (job, more, engine = app) => engine.api.readUsage({ id: job.id, ...more });
const within = (amount) =>
  expect.toSatisfy((found) => Math.abs(found / amount - 1) <= 0.1, `${amount} ± 10%`);

function cpuSecondsIn({ startedAt, samples }) {
  const times = [startedAt, ...samples.map(({ at }) => at)].map((at) => Date.parse(at) / 1000);
  return samples.reduce((sum, { cpuCores }, at) => sum + cpuCores * (times[at + 1] - times[at]), 0);
}

describe.concurrent('on Slurm', () => {
  test('a job’s own memory and CPU time are measured while it runs, also in a step of srun', async ({
    onTestFinished,
  }) => {
    const engine = await app.onAnotherComputer({ onTestFinished });
    const folder = app.newFolder();
    const job = await engine.submit('lab', `srun ${burning(CPU_SECONDS)}`, {
      workdir: folder.path,
      resources: { memoryMb: 400 },
    });
    await eventually(() => folder.read('burnt'));
    const { length } = (await usageOf(job, {}, engine)).samples;
    const usage = await eventually(async () => {
      const found = await usageOf(job, {}, engine);
      expect(found.samples.length).toBeGreaterThan(length + 1);
      return found;
    });
    expect(usage).toMatchObject({ source: 'Jobdeck', notice: null });
    expect(usage.samples.at(-1)).toMatchObject({ memoryMb: within(205), gpus: [] });
    expect(cpuSecondsIn(usage)).toEqual(within(CPU_SECONDS));
    const { entries } = await engine.api.activity({ cluster: 'lab' });
    expect(entries.map(({ purpose }) => purpose)).not.toContain('Ask what a job uses');
    folder.write('go');
    await engine.ended(job);
  });

  test('what a job used while Jobdeck was closed is there afterwards, and then offline', async ({
    onTestFinished,
  }) => {
    const first = await app.onAnotherComputer({ onTestFinished });
    const folder = app.newFolder();
    const job = await first.submit('lab', KNOWN, { workdir: folder.path });
    const samples = join((await first.show(job)).folder, 'submission-1', 'usage.-');
    await first.close();
    await eventually(() => folder.read('burnt'));
    await eventually(async () => expect(await lab.terminal(`grep -c ',20[0-9],' ${samples}`)).toBeTruthy());
    folder.write('go');

    const second = startEngine({ folder: first.folder, closeWith: onTestFinished });
    await eventually(async () =>
      expect(await second.show(job)).toMatchObject({
        state: 'succeeded',
        peakMemoryMb: within(205),
        cpuSeconds: expect.any(Number),
      }),
    );
    expect(await usageOf(job, {}, second)).toMatchObject({ source: 'Jobdeck' });
    await second.close();

    const db = new Database(join(first.folder, 'jobdeck.db'));
    db.exec("UPDATE clusters SET facts = json_set(facts, '$.needsPerson', json('true'))");
    db.close();
    const offline = startEngine({ folder: first.folder, closeWith: onTestFinished });
    const { samples: kept, notice } = await usageOf(job, {}, offline);
    expect([Math.max(...kept.map(({ memoryMb }) => memoryMb)), notice]).toEqual([within(205), null]);
    expect(await offline.cluster('lab')).toMatchObject({ link: 'signed-out' });
  });

  test('a job from a terminal gets what sstat says', async () => {
    const folder = app.newFolder();
    const id = (
      await lab.terminal(
        `cd ${folder.path}; sbatch --parsable --acctg-freq=1 ${folder.write('job.sh', `#!/bin/bash\n${KNOWN}`)}`,
      )
    ).trim();
    const job = await app.found(id);
    await eventually(async () => {
      const { source, samples } = await usageOf(job);
      expect([source, samples.at(-1)?.memoryMb]).toEqual(['sstat', within(210)]);
    });
    folder.write('go');
    await app.ended(job);
    await eventually(async () =>
      expect(await usageOf(job)).toMatchObject({ source: 'sacct', isSummary: true }),
    );
  });

  test('a job without sampling writes nothing, and a task of a large array adds no file', async () => {
    const rows = Array.from({ length: 65 }, (_, at) => [String(at)]);
    const [off, array] = await Promise.all([
      app.start(awaitFile('go'), { sampleUsage: false }),
      app.start(awaitFile('go'), { sweep: { columns: ['n'], rows, only: '2' } }),
    ]);
    await eventually(async () => expect((await usageOf(array.job, { task: 2 })).source).toBe('Jobdeck'));
    expect((await usageOf(off.job)).source).not.toBe('Jobdeck');
    for (const { job, folder } of [off, array]) {
      const files = readdirSync(join((await app.show(job)).folder, 'submission-1'));
      expect(files.filter((name) => name.startsWith('usage'))).toEqual([]);
      folder.write('go');
      expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
    }
  });

  test('idle GPUs and CPUs, and memory near its limit, are each told once, and only while the job runs', async ({
    onTestFinished,
  }) => {
    const engine = await app.onAnotherComputer({ onTestFinished });
    const folder = app.newFolder();
    const resources = { cpus: 4, memoryMb: 100 };
    const job = await engine.submit('lab', awaitFile('go'), {
      name: 'wasteful',
      workdir: folder.path,
      resources,
      sampleUsage: false,
    });
    await eventually(async () => expect(await engine.show(job)).toMatchObject({ state: 'running' }));
    // A stand-in for the samples of 21 minutes.
    const file = join((await engine.show(job)).folder, 'submission-1', 'usage.-');
    const expectAlerts = (...messages) =>
      eventually(async () =>
        expect((await engine.show(job)).alerts.map(({ message }) => message)).toEqual(messages),
      );
    writeFileSync(file, 'sampling,0,node1,1700000000 .\nsample,1260,1250,95,95,,,,0 .\n');
    await expectAlerts('Memory has reached 95 MB of 100 MB', 'It has kept at most one of its 4 CPUs busy');
    appendFileSync(file, 'sample,1290,1280,96,96,0,5,0,1285,0:0:5 .\n');
    await expectAlerts('Memory has reached 96 MB of 100 MB', 'Its GPU has been idle for over 20 minutes');
    await eventually(async () => {
      const { notifications } = (await engine.api.watch({})).desk;
      expect(notifications.filter(({ kind }) => kind === 'usage').map(({ title }) => title)).toEqual([
        'wasteful leaves a GPU idle',
        'wasteful is close to its memory limit',
      ]);
    });
    folder.write('go');
    expect(await engine.ended(job)).toMatchObject({ alerts: [] });
    expect(existsSync(file)).toBe(true);
  });
});

describe.concurrent.for([
  ['sge', sgeLab],
  ['htcondor', condorLab],
])('on %s', ([name, lab]) => {
  test('a job is sampled, and one that is not gets the scheduler’s figures', async ({ onTestFinished }) => {
    const engine = startEngine({ closeWith: onTestFinished });
    await engine.api.addCluster({ name, settings: { connection: lab.connection, pollSeconds: 5 } });
    const workdir = await lab.workdir();
    const start = (more) => engine.submit(name, KNOWN, { workdir, resources: { memoryMb: 400 }, ...more });
    const jobs = [await start(), await start({ sampleUsage: false })];
    const lastOf = async (job) => {
      const { source, samples } = await usageOf(job, {}, engine);
      return [source, samples.at(-1)?.memoryMb];
    };
    await eventually(async () => expect(await lastOf(jobs[0])).toEqual(['Jobdeck', within(205)]));
    await eventually(async () =>
      expect(await lastOf(jobs[1])).toEqual([
        expect.stringMatching(/^(qstat|condor_q)$/),
        expect.toSatisfy((mb) => mb > 0),
      ]),
    );
    writeFileSync(lab.onOurDisk(join(workdir, 'go')), '');
    await Promise.all(jobs.map(engine.ended));
  });
});
