// What a long queue costs the controller and the engine, beside sview.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEndingJobs } from './latency.ts';
import { report } from './report.ts';
import { fill, openRig, rpcsPerMinute, run, until } from './rig.ts';

const JOBS = 10_000;
const RUNNING = 10;
/** The longest interval that polling eases to, so that the count holds a whole number of polls. */
const STEADY_MS = 180_000;

/** Runs sview as another user, so that its RPCs are counted apart. */
async function sview(lab) {
  const asNobody = ['setpriv', '--reuid=nobody', '--regid=nogroup', '--clear-groups'];
  const env = {
    PATH: process.env.PATH,
    HOME: '/nonexistent',
    SLURM_CONF: join(lab.folder, 'etc', 'slurm.conf'),
  };
  const group = spawn(
    'xvfb-run',
    ['--auto-servernum', '--server-args=-ac -nolisten tcp', ...asNobody, 'sview'],
    { env, stdio: 'ignore', detached: true },
  );
  try {
    await sleep(20_000);
    const pid = (await run('pgrep', ['--pgroup', String(group.pid), '--exact', 'sview'])).stdout.trim();
    const cpuMs = () =>
      readFileSync(`/proc/${pid}/stat`, 'utf8')
        .split(' ')
        .slice(13, 15)
        .reduce((sum, ticks) => sum + 10 * Number(ticks), 0);
    const before = cpuMs();
    const rpcs = await rpcsPerMinute(lab, 'nobody', () => sleep(60_000));
    return { rpcs, cpuShare: (cpuMs() - before) / 60_000 };
  } finally {
    process.kill(-Number(group.pid));
  }
}

/** From a poll on, with nothing changing. */
async function steadyRpcs(lab, rig) {
  await rig.timePoll();
  return rpcsPerMinute(lab, 'ada', () => sleep(STEADY_MS + 2000));
}

const percent = (share) => `${(100 * share).toFixed(1)}% of a core`;

export default async function largeQueue(lab) {
  const ending = await startEndingJobs(lab, 60, 1000);
  await sleep(20_000);
  const busy = await rpcsPerMinute(lab, 'ada', () => ending.letEnd());
  await ending.delays();

  await fill(lab, RUNNING, "-t 1-0 --wrap 'sleep 1d'");
  await until(async () => (await lab.admin('squeue', '-h', '-t', 'PD')) === '', 500);
  const rig = await openRig(lab, 'large queue');
  for (let poll = 0; poll < 3; poll++) await rig.timePoll();
  const few = await steadyRpcs(lab, rig);

  await fill(lab, JOBS - RUNNING, '--begin=now+1day --wrap true');
  await sleep(15_000);

  for (let poll = 0; poll < 4; poll++) await rig.timePoll();
  await rig.usage(false);
  const idle = sleep(55_000).then(() => rig.usage());
  const [many, viewer] = await Promise.all([
    rpcsPerMinute(lab, 'ada', () => sleep(STEADY_MS + 2000)),
    sview(lab),
  ]);
  const { cpuShare, megabytes } = await idle;
  const baseline = `sview: ${viewer.rpcs.toFixed(0)}`;
  report({
    work: 'Controller RPCs a minute, 10 and 10,000 jobs',
    measured: `${few.toFixed(1)} and ${many.toFixed(1)}`,
    baseline,
    target: 'equal, ≤ 1/10',
    isMet: Math.abs(few - many) < 0.1 && many <= viewer.rpcs / 10,
  });
  report({
    work: 'The same with a job ending each second',
    measured: busy.toFixed(1),
    baseline,
    target: '≤ 1/4',
    isMet: busy <= viewer.rpcs / 4,
  });
  report({
    work: 'Engine between polls, 10,000 jobs',
    measured: `${percent(cpuShare)}, ${megabytes.toFixed(0)} MB`,
    baseline: `sview: ${percent(viewer.cpuShare)}`,
    target: '≤ 1%, ≤ 200 MB',
    isMet: cpuShare <= 0.01 && megabytes <= 200,
  });
  await rig.close();
}
