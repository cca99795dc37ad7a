// One poll of 10,000 jobs beside a bare squeue, and a thousand of them in a row.
import { setTimeout as sleep } from 'node:timers/promises';
import { listQueue } from '../../electron/schedulers/slurm/queue.ts';
import { median, report, time, timed } from './report.ts';
import { fill, openRig } from './rig.ts';

const REPEATS = 9;
const POLLS = 1000;
const SQUEUE = listQueue({ server: null }).script;

async function refresh(rig) {
  const [ours, bare] = [[], []];
  await rig.terminal('true');
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    await sleep(1000);
    ours.push(await rig.pollAtOnce());
    await sleep(1000);
    bare.push(await timed(() => rig.terminal(SQUEUE)));
  }
  const { entries } = await rig.api.activity({ schedulerOnly: true });
  const profile = Array.from(
    Map.groupBy(entries.slice(0, 2 * REPEATS), ({ purpose }) => purpose),
    ([purpose, calls]) => `${purpose}: ${time(median(calls.map(({ milliseconds }) => milliseconds)))}`,
  );
  return { ours: median(ours), bare: median(bare), profile: profile.join('; ') };
}

async function besideSqueue(rig, work) {
  const { ours, bare, profile } = await refresh(rig);
  report({
    work,
    measured: `${time(ours)} (${profile})`,
    baseline: `bare squeue: ${time(bare)}`,
    target: '≤ 2×',
    isMet: ours <= 2 * bare,
  });
  return ours;
}

async function refreshes(lab, rig) {
  const plain = await besideSqueue(rig, 'Refresh 10,000 jobs, request to stored');

  const [sent, rows] = [rig.sentBytes, new Map(rig.jobs)];
  await rig.pollAtOnce();
  await sleep(200);
  const rewritten = [...rig.jobs].filter(([id, job]) => rows.get(id) !== job).length;
  const bytes = rig.sentBytes - sent;
  report({
    work: 'A poll in which nothing changed',
    measured: `${rewritten} jobs written, ${bytes} bytes to the page`,
    target: 'none, under 2 KB',
    isMet: rewritten === 0 && bytes < 2000,
  });

  const array = await lab.sbatch('--begin=now+1day', '--array=1-50000', '--wrap', 'true');
  await rig.pollAtOnce();
  const { ours } = await refresh(rig);
  report({
    work: 'The same with a 50,000-task array',
    measured: time(ours),
    baseline: `without: ${time(plain)}`,
    target: '≤ 1.2×',
    isMet: ours <= 1.2 * plain,
  });
  await lab.admin('scancel', array);
}

async function endurance(rig) {
  const tenths = [];
  while (tenths.length < 10) {
    const [times, sizes] = [[], []];
    while (times.length < POLLS / 10) {
      times.push(await rig.pollAtOnce());
      sizes.push((await rig.usage()).megabytes);
    }
    tenths.push({ ms: median(times), megabytes: median(sizes) });
  }
  // The first tenth is the heap finding its size.
  const [early, late] = [tenths[1], tenths[9]];
  report({
    work: `${POLLS.toLocaleString('en')} polls in a row, by tenths`,
    measured: `${tenths.map(({ megabytes }) => megabytes.toFixed(0)).join(', ')} MB; ${time(late.ms)} a poll in the last`,
    baseline: `${time(early.ms)} in the second`,
    target: 'within 10%',
    isMet: late.megabytes <= 1.1 * early.megabytes && late.ms <= 1.1 * early.ms,
  });
}

export default async function refreshing(lab) {
  const rig = await openRig(lab, 'refresh', { pollSeconds: null });
  await fill(lab, 10_000, '--begin=now+1day --wrap true');
  const first = await rig.timePoll();
  report({ work: 'First sight of 10,000 jobs, request to stored', measured: time(first) });
  await sleep(15_000);
  await refreshes(lab, rig);
  await endurance(rig);
  await rig.close();

  const far = await openRig(lab, 'refresh', { roundTripMs: 40 });
  await besideSqueue(far, 'Refresh 10,000 jobs, 40 ms round trip');
  await far.close();
}
