// The real engine and real schedulers, with a PATH on the cluster that holds none of GNU's usual tools.
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { Link } from '../../electron/connection/link.ts';
import { busyboxTools } from '../support/busybox.ts';
import { condorLab, sgeLab } from '../support/chroot-labs.ts';
import { startEngine } from '../support/engine.ts';
import { awaitFile, eventually } from '../support/lab-engine.ts';
import { lab } from '../support/lab.ts';
import { isRunning } from '../support/processes.ts';
import { startSshd } from '../support/sshd.ts';
import { asTree, laptopFolder, transfersOf, treeOf, writeTree } from '../support/transfers.ts';
import { EXAMPLE_REPORT, exampleProject, runToEnd } from '../support/workflows.ts';

vi.setConfig({ maxConcurrency: 16 });
const app = startEngine({ closeWith: afterAll });
const bash = (...lines) => ['#!/bin/bash', ...lines, ''].join('\n');
const WHICH_TOOLS = 'awk --version; sed --help 2>&1 | head -n 1; echo "$PATH"';
const tools = {};
const workdirs = {};
let server;
let stopServer;

async function addCluster(name, scheduler, connection, folder, clients, onOurDisk = (path) => path) {
  const others = readdirSync(onOurDisk('/usr/bin')).filter((program) => clients.test(program));
  tools[name] = busyboxTools(join(folder, 'tools'), others, onOurDisk);
  workdirs[name] = folder;
  const { setup } = tools[name];
  const settings = { connection, setup, pollSeconds: 5, lagSeconds: 10, jobsFolder: join(folder, '.jobs') };
  await app.api.addCluster({ name, scheduler, settings: { ...settings, maxActiveJobs: 8 } });
}

beforeAll(async () => {
  server = await startSshd((stop) => (stopServer = stop));
  const inChroot = async (name, { connection, workdir, onOurDisk }, clients) =>
    addCluster(name, name, connection, await workdir(), clients, onOurDisk);
  const slurmFolder = await lab.workdir();
  await Promise.all([
    addCluster('direct', 'direct', server.connection, server.home, /^$/),
    addCluster(
      'slurm',
      'slurm',
      lab.connection,
      slurmFolder,
      /^s(acct(mgr)?|batch|cancel|control|info|prio|queue|run|share)$/,
    ),
    inChroot('sge', sgeLab, /^q[a-z]+$/),
    inChroot('htcondor', condorLab, /^condor_/),
  ]);
});
afterAll(() => stopServer());

const submit = (cluster, script, request = {}) =>
  app.submit(cluster, script, { workdir: workdirs[cluster], ...request });

describe.concurrent('on BusyBox and BWK awk', () => {
  test('a large request and a large reply arrive whole', async () => {
    const link = new Link({
      cluster: 'large',
      settings: { connection: { ...server.connection, transport: 'builtin' }, setup: tools.direct.setup },
      activity: { record() {}, recordLogin() {} },
      secrets: { hasAny: () => false },
      folder: app.folder,
    });
    await link.connect(async () => null);
    const text = randomBytes(500_000).toString('hex');
    const script = `text=${text}; for _ in 1 2 3 4 5 6 7 8; do printf %s $text; done`;
    const { stdout } = await link
      .run({ purpose: 'Test', script, timeoutSeconds: 150 })
      .finally(() => link.close());
    expect(stdout === text.repeat(8)).toBe(true);
  });

  test.for(['direct', 'slurm'])(
    '%s: a job runs with those tools, and its exit code is told from a signal',
    async (cluster) => {
      const [exited, killed] = [
        await submit(cluster, bash(WHICH_TOOLS, 'exit 139')),
        await submit(cluster, bash('kill -SEGV $$')),
      ];
      expect(await app.ended(exited)).toMatchObject({
        state: 'failed',
        exitCode: 139,
        reason: expect.stringContaining('139'),
      });
      expect((await app.ended(killed)).reason).toContain('SEGV');
      expect((await app.log(exited)).split('\n')).toEqual([
        expect.stringMatching(/^awk version 20\d{6}$/),
        expect.stringMatching(/^BusyBox v/),
        tools[cluster].path,
        '',
      ]);
    },
  );

  test('direct: a cancel ends a job’s whole tree, and a time limit holds', async () => {
    const [tree, slow] = [
      await submit('direct', bash('setsid sleep 170 & echo $! >tree.pid', 'sleep 170')),
      await submit('direct', bash('sleep 170'), { resources: { walltimeSeconds: 2 } }),
    ];
    const pid = await eventually(() => readFileSync(join(server.home, 'tree.pid'), 'utf8').match(/\d+/)[0]);
    await app.api.cancelJobs({ ids: [tree.id] });
    expect([(await app.ended(tree)).state, (await app.ended(slow)).state]).toEqual([
      'cancelled',
      'timed_out',
    ]);
    expect(isRunning(pid)).toBe(false);
  });

  test.for(['direct', 'slurm', 'sge', 'htcondor'])(
    '%s: a sweep gives each task its row and its own end',
    async (cluster) => {
      const sweep = {
        columns: ['sample', 'code'],
        rows: [
          ['é $(x)', '0'],
          ['a\\b\nc', '3'],
        ],
      };
      const job = await submit(cluster, bash('printf "<%s>" "$sample"', 'exit "$code"'), { sweep });
      expect((await app.ended(job)).taskCounts).toEqual({ succeeded: 1, failed: 1 });
      expect([await app.log(job, { task: 1 }), await app.log(job, { task: 2 })]).toEqual([
        '<é $(x)>',
        '<a\\b\nc>',
      ]);
    },
  );

  test.for(['direct', 'slurm', 'sge', 'htcondor'])(
    '%s: a job runs its own copy of a project, and then the current one',
    async (cluster) => {
      const folder = laptopFolder({ 'é x/-lib.sh': 'echo one; echo >>notes; exit 1', notes: '' });
      const job = await submit(cluster, bash('. "é x/-lib.sh"'), {
        code: { side: 'computer', folder, links: ['data'] },
      });
      writeTree(folder, { 'é x/-lib.sh': 'wc -c <notes; ls -d data/' });
      await app.ended(job);
      expect(await app.log(job)).toBe('one\n');
      await app.api.rerun({ id: job.id, current: true });
      expect((await app.ended(job)).state).toBe('succeeded');
      expect(await app.log(job)).toMatch(/1\ndata\/\n$/);
      const code = { side: 'cluster', folder: job.workdir };
      expect((await app.api.previewCode({ cluster, code })).paths).toContain('é x/-lib.sh');
    },
  );

  test('no file of an ended job is ever missing while its code goes back to being shared', async ({
    onTestFinished,
  }) => {
    const names = Array.from({ length: 20 }, (_, at) => `file${at}`);
    const folder = laptopFolder(Object.fromEntries(names.map((name) => [name, name])));
    const job = await submit('direct', bash(': >started', awaitFile('go')), {
      code: { side: 'computer', folder },
    });
    await eventually(() => statSync(join(job.workdir, 'started')));
    // A file that is removed is told of before one takes its place. One that is renamed over is told of once.
    const told: string[] = [];
    const watcher = watch(job.workdir, (kind, name) => kind === 'rename' && told.push(name));
    onTestFinished(() => watcher.close());
    writeFileSync(join(job.workdir, 'go'), '');
    await eventually(() =>
      expect(names.filter((name) => statSync(join(job.workdir, name)).nlink === 1)).toEqual([]),
    );
    // The events come in order, but later than the changes.
    writeFileSync(join(job.workdir, 'last'), '');
    await eventually(() => expect(told).toContain('last'));
    expect(told.filter((name) => names.includes(name)).toSorted()).toEqual(names.toSorted());
  });

  test.for(['slurm', 'sge', 'htcondor'])('%s: the queues and nodes are read', async (cluster) => {
    await app.api.clusterChoices({ cluster });
    expect((await app.api.clusterCapacity({ cluster })).nodes).not.toEqual([]);
  });

  test('a log is read from any place', async () => {
    const job = await submit('direct', bash('seq 100000', String.raw`printf '50%%\rLoss é\0loss\n'`));
    await app.ended(job);
    expect(await app.log(job, { offset: 2, bytes: 4 })).toBe('2\n3\n');
    expect(await app.log(job, { offset: -17 })).toBe('50%\rLoss é\0loss\n');
  });

  test('a folder goes up, is listed and comes down', async () => {
    const files = {
      'data/reads.bin': randomBytes(700_001),
      'data/empty': '',
      [`data/-a b/${'long'.repeat(40)}`]: 'long',
      'data/-a b/é\n日本.txt': 'odd',
    };
    const [from, to, there] = [laptopFolder(files), laptopFolder(), join(server.home, 'up')];
    const transfers = transfersOf(app.api, 'direct');
    expect(await transfers.upload([join(from, 'data')], there)).toMatchObject({
      failure: null,
      via: 'channel',
    });
    const { entries } = await app.api.listFolder({ cluster: 'direct', path: join(there, 'data') });
    expect(entries.map(({ name, kind }) => `${kind} ${name}`).toSorted()).toEqual([
      'file empty',
      'file reads.bin',
      'folder -a b',
    ]);
    await transfers.download([join(there, 'data')], to);
    expect([treeOf(there), treeOf(to)]).toEqual([asTree(files), asTree(files)]);
  });

  test('the example workflow runs on Slurm, and is then reused', async () => {
    const project = exampleProject();
    const run = () => runToEnd(app.api, project, { cluster: 'slurm', workdir: join(workdirs.slurm, 'flow') });
    expect((await run()).state).toBe('succeeded');
    expect(readFileSync(join(workdirs.slurm, 'flow', 'report.tsv'), 'utf8')).toBe(EXAMPLE_REPORT);
    expect((await run()).steps.filter(({ cached }) => !cached)).toEqual([]);
  });
});

test('those tools did the work, and no other was missed', () => {
  for (const [cluster, { used, missing }] of Object.entries(tools)) {
    expect(used(), cluster).toEqual(expect.arrayContaining(['awk', 'base64', 'fold', 'head', 'mkdir']));
    // Only macOS has scutil, which is tried before uname. A project can do without git.
    expect(
      missing().filter((name) => name !== 'scutil' && name !== 'git'),
      cluster,
    ).toEqual([]);
  }
  expect(tools.direct.used()).toEqual(
    expect.arrayContaining(['find', 'grep', 'ps', 'stat', 'tail', 'xargs']),
  );
});
