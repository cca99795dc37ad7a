// What the benchmarks share: the built app with a watching client, and a terminal on the same lab.
import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { randomKey } from '../../shared/model/request.ts';
import { startRelay } from '../support/relay.ts';
import { spawnApp } from './app.ts';

/** The least time between two refreshes that a user asks for. */
const PAUSE_MS = 10_000;

export const run = promisify(execFile);

/** The longest stalls of the window's thread and of the engine's, each by the name of the benchmark. */
export const stalls = { window: new Map(), engine: new Map() };

export function noteStalls(name, used) {
  for (const [thread, longest] of Object.entries(stalls)) {
    const stall = used.stalls[thread];
    const before = longest.get(name) ?? stall;
    const longestWorkMs = Math.max(before.longestWorkMs, stall.longestWorkMs);
    longest.set(name, { ...(stall.stallMs > before.stallMs ? stall : before), longestWorkMs });
  }
}

export async function until(test, pauseMs = 5) {
  for (const deadline = Date.now() + 900_000; !(await test()); await sleep(pauseMs))
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${test}`);
}

/** The app on a new data folder with `lab` as its cluster, at default settings unless told otherwise. */
export async function openRig(
  lab,
  name,
  { roundTripMs = 0, transport, scheduler, hasManyJobs, onJob = () => {}, ...settings } = {},
) {
  const folder = mkdtempSync(join(lab.folder, 'data-'));
  const workdir = lab.userFolder();
  const relay = roundTripMs ? await startRelay(lab, folder, roundTripMs) : null;
  const connection = { ...(relay ?? lab).connection, transport };
  const jobs = new Map();
  const rig = { folder, workdir, jobs, connection, relay, sentBytes: 0 };
  const changed = (changes) => {
    rig.sentBytes += JSON.stringify(changes).length;
    for (const job of changes.jobs ?? []) onJob(jobs.set(job.id, job).get(job.id));
  };
  const app = await spawnApp(folder, changed, { hasManyJobs });
  const { api } = app;
  const usage = async (watchesStalls = true, skipMs = 0) => {
    const used = await app.usage({ watchesStalls, skipMs });
    noteStalls(name, used);
    return used;
  };
  await api.watch({});
  await usage();
  await api.addCluster({
    name: 'lab',
    scheduler,
    settings: { connection, jobsFolder: join(workdir, '.jobs'), ...settings },
  });
  await api.refresh({ cluster: 'lab' });
  // As a window does that shows the overview.
  const standing = { cluster: 'lab', freshness: settings.pollSeconds === null ? 'known' : 'hourly' };
  const askStanding = () => Promise.allSettled([api.listAllocations(standing), api.listDisks(standing)]);
  await askStanding();
  setInterval(() => void askStanding(), 60_000).unref();

  const sshOptions = [
    '-F',
    connection.sshConfigFile,
    '-o',
    'ControlMaster=auto',
    '-o',
    'ControlPersist=3600',
    '-S',
    join(folder, 'ssh'),
  ];
  const ssh = [...sshOptions, connection.host];
  return Object.assign(rig, {
    api,
    usage,
    sshOptions,
    /** Reports the stalls during `work` apart from the others. */
    async apart(part, work) {
      await usage();
      await work();
      noteStalls(`${name}, ${part}`, await app.usage());
    },
    /** Runs a command over an SSH connection that stays open. */
    terminal: (command) => run('ssh', [...ssh, command], { maxBuffer: 2 ** 28, encoding: 'buffer' }),
    submit: async (script, request = {}) =>
      (await api.submit({ cluster: 'lab', key: randomKey(), request: { script, workdir, ...request } })).job,
    /** Asks for a poll, and returns the time from its start until all of it is stored. Waiting for its turn is left out. */
    async timePoll(cluster = 'lab') {
      const [{ checkedAt, error }] = await api.refresh({ cluster });
      if (error) throw new Error(error.message);
      return Date.now() - Date.parse(checkedAt);
    },
    /** The same, with the engine's clock moved past the pause between polls. */
    async pollAtOnce() {
      await usage(true, PAUSE_MS);
      return rig.timePoll();
    },
    async close() {
      await usage();
      await app.kill();
      await run('ssh', ['-O', 'exit', ...ssh]).catch(() => {});
      relay?.close();
    },
  });
}

export async function fill(lab, count, options) {
  const loop = `for n in $(seq ${count / 2}); do sbatch -Q -o /dev/null -J sample-$n ${options} || exit; done`;
  await Promise.all([lab.terminal(loop), lab.terminal(loop)]);
}

/** The controller's count of RPCs from one user. */
export async function rpcsOf(lab, user) {
  return Number(new RegExp(`^\\s*${user}\\s.*count:(\\d+)`, 'm').exec(await lab.admin('sdiag'))?.[1] ?? 0);
}

export async function rpcsPerMinute(lab, user, during) {
  const [before, start] = [await rpcsOf(lab, user), Date.now()];
  await during();
  return (((await rpcsOf(lab, user)) - before) * 60_000) / (Date.now() - start);
}
