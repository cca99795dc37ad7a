// Files and code on their way to a cluster and back, and a terminal beside them. All with a 40 ms round trip.
import { spawn } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomKey } from '../../shared/model/request.ts';
import { commandLineFor } from '../support/cli.ts';
import { startSshd } from '../support/sshd.ts';
import { median, percentile, report, time, timed } from './report.ts';
import { openRig, run } from './rig.ts';

const ROUND_TRIP_MS = 40;
const MB = 1_000_000;
const ROUNDS = 3;
const KEYS = 40;
const SCRIPT = '#!/bin/bash\n#SBATCH --hold\ntrue\n';

/** A repository of text files, ten to a folder. As in source code, most are small and a few are large. */
async function sourceTree(folder, count, bytes) {
  const weights = Array.from({ length: count }, (_, at) => 1 / (((at * 37) % count) + count / 50));
  const total = weights.reduce((sum, weight) => sum + weight);
  for (const [at, weight] of weights.entries()) {
    const path = join(
      folder,
      `part-${Math.floor(at / 100)}/module-${Math.floor(at / 10) % 10}/file-${at}.py`,
    );
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, Buffer.alloc((bytes * weight) / total, `${hash('sha256', path)}\n`));
  }
  writeFileSync(join(folder, 'job.sh'), SCRIPT);
  return folder;
}

async function commit(folder) {
  const git = (...words) =>
    run('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.org', ...words], { cwd: folder });
  await git('init', '-q');
  await git('add', '-A');
  await git('commit', '-q', '-m', 'Start');
}

async function openSite(lab, settings) {
  const rig = await openRig(lab, 'moving', { roundTripMs: ROUND_TRIP_MS, ...settings });
  await rig.terminal('true');
  const { host } = rig.connection;
  const laptop = mkdtempSync(join(lab.folder, 'laptop-'));
  const shell = ['ssh', ...rig.sshOptions].join(' ');
  const copy = async (started) => {
    const { state, failure } = await rig.api.waitForTransfer({ transfer: (await started).id });
    if (state !== 'done') throw new Error(failure?.message ?? state);
  };
  const order = (folder) => ({ key: randomKey(), cluster: 'lab', folder });
  const startUpload = (from, folder) => rig.api.upload({ ...order(folder), items: [{ from }] });
  const startDownload = (path, folder) => rig.api.download({ ...order(folder), paths: [path] });
  return Object.assign(rig, {
    laptop,
    remote: (path) => `${host}:${path}`,
    rsync: (...words) => run('rsync', ['-rlpt', '-e', shell, ...words]),
    startUpload,
    startDownload,
    upload: (from, folder) => copy(startUpload(from, folder)),
    download: (path, folder) => copy(startDownload(path, folder)),
  });
}

/** The median of each, taken in turns so that both meet the same machine. Each returns its own time. */
async function inTurns(rounds, ...measures) {
  const times = measures.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [at, measure] of measures.entries()) times[at].push(await measure(round));
  return times.map(median);
}

async function upAndDown(site, what, path, factor, rounds = ROUNDS) {
  const there = mkdtempSync(join(site.workdir, 'copies-'));
  await run('chown', [`--reference=${site.workdir}`, there]);
  const here = mkdtempSync(join(site.laptop, 'copies-'));
  const copied = join(there, 'ours-0', basename(path));
  const directions = {
    Upload: [
      (to) => site.upload(path, join(there, to)),
      (to) => site.rsync(path, site.remote(`${there}/${to}/`)),
    ],
    Download: [
      (to) => site.download(copied, join(here, to)),
      (to) => site.rsync(site.remote(copied), `${here}/${to}/`),
    ],
  };
  for (const [direction, [ours, theirs]] of Object.entries(directions)) {
    // What one copy leaves unwritten must not be charged to the next.
    const alone = (work, name) => (round) => run('sync').then(() => timed(() => work(`${name}-${round}`)));
    const [ourMs, rsyncMs] = await inTurns(rounds, alone(ours, 'ours'), alone(theirs, 'rsync'));
    report({
      work: `${direction} ${what}`,
      measured: `${Math.round(ourMs)} ms`,
      baseline: `rsync: ${Math.round(rsyncMs)} ms`,
      ...(factor && { target: `≤ ${factor}×`, isMet: ourMs <= factor * rsyncMs }),
    });
  }
  await run('diff', ['-r', join(here, 'ours-0'), join(there, 'rsync-0')]);
  for (const folder of [here, there]) rmSync(folder, { recursive: true });
}

/** A snapshot lasts from the request until the job's folder is laid out, which the activity log tells. */
async function timeSnapshot(site, folder) {
  const start = Date.now();
  const job = await site.submit(SCRIPT, { code: { side: 'computer', folder } });
  if (!job.schedulerId) throw new Error(job.reason);
  const { entries } = await site.api.activity({ cluster: 'lab' });
  const { startedAt, milliseconds } = entries.find(({ purpose }) => purpose === 'Lay out a job’s code');
  return Date.parse(startedAt) + milliseconds - start;
}

const edit = (folder) => appendFileSync(join(folder, 'part-0/module-0/file-1.py'), 'edited\n');
const mirror = (site, folder, ...options) =>
  site.rsync(...options, '--exclude=.git', `${folder}/`, site.remote(join(site.workdir, basename(folder))));

async function snapshots(site, what, folder, rounds, hasTarget) {
  await commit(folder);
  const [first, copy] = [await timeSnapshot(site, folder), await timed(() => mirror(site, folder))];
  report({ work: `The first snapshot of ${what}`, measured: time(first), baseline: `rsync: ${time(copy)}` });
  const [ours, rsync] = await inTurns(
    rounds,
    () => (edit(folder), timeSnapshot(site, folder)),
    () => timed(() => mirror(site, folder, '-c')),
  );
  report({
    work: `A snapshot of ${what} after one edit`,
    measured: time(ours),
    baseline: `rsync -c: ${time(rsync)}`,
    ...(hasTarget && { target: 'faster', isMet: ours < rsync }),
  });
}

async function submitting(site, folder) {
  const jobdeck = commandLineFor(site.folder, { cwd: folder });
  const words = ['submit', 'job.sh', '--cluster', 'lab', '--code', '.', '--workdir', site.workdir];
  const submit = async () => {
    if (!(await jobdeck.json(...words)).schedulerId) throw new Error('The job was not submitted.');
  };
  const [ours, byHand, node] = await inTurns(
    5,
    () => (edit(folder), timed(submit)),
    () =>
      timed(async () => {
        await mirror(site, folder);
        await site.terminal(`cd ${site.workdir}/tree && sbatch job.sh`);
      }),
    () => timed(() => run(process.execPath, ['-e', '0'])),
  );
  report({
    work: 'From `jobdeck submit --code` after an edit, to the job’s id',
    measured: time(ours),
    baseline: `rsync and ssh sbatch: ${time(byHand)}; Node’s start: ${time(node)}`,
    target: 'no slower than both',
    isMet: ours <= byHand + node,
  });
}

/** `type` resolves once the key has come back. */
async function echoTime(type) {
  const times = [];
  for (let key = 0; key < KEYS; key++) times.push(await sleep(30).then(() => timed(type)));
  return percentile(times, 0.95);
}

async function echo(site) {
  const ssh = spawn('ssh', ['-tt', ...site.sshOptions, 'lab', 'echo ready; exec cat']);
  await once(ssh.stdout, 'data');
  const plain = await echoTime(() => (ssh.stdin.write('x'), once(ssh.stdout, 'data')));
  ssh.kill();

  const { api } = site;
  const { shell } = await api.openShell({
    place: { cluster: 'lab' },
    command: ['cat'],
    terminal: { rows: 30, columns: 100 },
  });
  const type = () => Promise.all([api.writeShell({ shell, base64: btoa('x') }), api.readShell({ shell })]);
  const [here, there] = [site.laptop, site.workdir].map((folder) => join(folder, 'huge'));
  for (const path of [here, there]) {
    writeFileSync(path, '');
    truncateSync(path, 10_000 * MB);
  }
  const transfers = {
    upload: () => site.startUpload(here, join(site.workdir, 'in')),
    download: () => site.startDownload(there, join(site.laptop, 'in')),
  };
  for (const speed of [null, 2.5 * MB])
    for (const [direction, start] of Object.entries(transfers)) {
      site.relay.throttle(speed);
      const { id } = await start();
      const done = async () => (await api.listTransfers({})).find((each) => each.id === id).bytesDone;
      await sleep(1000);
      const first = await timed(type);
      const [before, began] = [await done(), performance.now()];
      const ours = await echoTime(type);
      const rate = ((await done()) - before) / 1000 / (performance.now() - began);
      await api.cancelTransfer({ transfer: id });
      report({
        work: `A key’s echo during a large ${direction}${speed ? ' at 20 Mbit/s' : ''}, 95th percentile`,
        measured: `${time(ours)}, beside ${rate.toFixed(1)} MB/s; the first key ${time(first)}`,
        baseline: `ssh on the idle link: ${time(plain)}`,
        target: 'within 30 ms',
        isMet: ours <= plain + 30,
      });
    }
  site.relay.throttle(null);
  await api.closeShell({ shell });
}

/** A server without SFTP or a scheduler. `settings` are lines of sshd_config. */
async function onPlainServer(lab, settings, work) {
  let stop;
  const server = await startSshd((end) => (stop = end), { settings });
  try {
    const site = await openSite(
      { ...server, folder: lab.folder, userFolder: () => server.home },
      { scheduler: 'direct' },
    );
    await work(site);
    await site.close();
  } finally {
    stop();
  }
}

export default async function moving(lab) {
  const site = await openSite(lab);
  const tree = await sourceTree(join(site.laptop, 'tree'), 882, 8 * MB);
  const large = join(site.laptop, 'large.bin');
  writeFileSync(large, randomBytes(100 * MB));
  await upAndDown(site, '883 files, 8 MB', tree, 2);
  await upAndDown(site, '100 MB', large, 1.25);
  await snapshots(site, '883 files', tree, 5, true);
  await submitting(site, tree);
  await echo(site);
  await snapshots(site, '20,000 files', await sourceTree(join(site.laptop, 'many'), 19_999, 40 * MB), 1);
  await site.close();
  await onPlainServer(lab, [], (plain) => upAndDown(plain, '100 MB without SFTP', large, 2, 1));
  await onPlainServer(lab, ['MaxSessions 1'], (strict) =>
    upAndDown(strict, '883 files under MaxSessions 1', tree, null, 1),
  );
  const openssh = await openSite(lab, { transport: 'openssh' });
  await upAndDown(openssh, '100 MB with OpenSSH', large, 1.25, 1);
  await openssh.close();
}
