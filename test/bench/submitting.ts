// Many jobs going in, and their outcomes coming back.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACCOUNTING_COLUMNS } from '../../electron/schedulers/slurm/accounting.ts';
import { median, report, time, timed } from './report.ts';
import { openRig, until } from './rig.ts';

const JOBS = 200;
const POSITIONS = Array.from({ length: JOBS }, (_, position) => position);
const ROWS = 5000;

const scriptOf = (position) => `#!/bin/bash\n#SBATCH --hold\necho ${position}\n`;

/** One round, with an engine that has just started. */
async function submitBothWays(lab) {
  const rig = await openRig(lab, 'submitting');
  for (const position of POSITIONS) writeFileSync(join(rig.workdir, `${position}.sh`), scriptOf(position));
  await rig.terminal('true');
  const loop = await timed(() =>
    rig.terminal(`cd ${rig.workdir}; for script in *.sh; do sbatch $script; done`),
  );
  let jobs;
  const ours = await timed(
    async () =>
      (jobs = await Promise.all(
        POSITIONS.map((position) => rig.submit(scriptOf(position), { name: 'once' })),
      )),
  );
  const ids = (await lab.admin('squeue', '-h', '--name=once', '-o', '%A')).split('\n');
  if (ids.length !== JOBS || jobs.some(({ schedulerId }) => !ids.includes(schedulerId)))
    throw new Error('The scripts did not go in exactly once.');
  await rig.close();
  await lab.admin('scancel', '--user=ada');
  return { ours, loop, workdir: rig.workdir };
}

async function scripts(lab) {
  const rounds = [];
  while (rounds.length < 5) rounds.push(await submitBothWays(lab));
  const [ours, loop] = ['ours', 'loop'].map((way) => median(rounds.map((round) => round[way])));
  const logins = await timed(async () => {
    for (const position of POSITIONS) await lab.terminal(`cd ${rounds[0].workdir}; sbatch ${position}.sh`);
  });
  const work = `Submit ${JOBS} different scripts`;
  report({
    work,
    measured: time(ours),
    baseline: `a remote sbatch loop: ${time(loop)}`,
    target: '≤ 1.5×',
    isMet: ours <= 1.5 * loop,
  });
  report({
    work,
    measured: time(ours),
    baseline: `a login each: ${time(logins)}`,
    target: '≥ 15× faster',
    isMet: logins >= 15 * ours,
  });
  await lab.admin('scancel', '--user=ada');
}

async function outcomes(lab) {
  const rig = await openRig(lab, 'outcomes', { pollSeconds: null, hasManyJobs: true });
  const jobs = await Promise.all(POSITIONS.map((position) => rig.submit(scriptOf(position))));
  await rig.timePoll();
  const ids = jobs.map(({ schedulerId }) => schedulerId);
  await lab.admin('scontrol', 'release', ids.join());
  // The controller must have forgotten them, so that only accounting can tell.
  await until(async () => (await lab.admin('squeue', '-h', '-t', 'all')) === '', 1000);
  const ours = await rig.timePoll();
  const known = (await rig.api.listJobs({})).filter(
    ({ origin, state }) => origin === 'jobdeck' && state === 'succeeded',
  );
  if (known.length !== JOBS) throw new Error(`One poll learnt only ${known.length} outcomes.`);
  await rig.terminal('true');
  const offered = (await lab.admin('sacct', '--helpformat')).toLowerCase().split(/\s+/);
  const columns = ACCOUNTING_COLUMNS.filter((column) => offered.includes(column.toLowerCase()));
  const each = await timed(async () => {
    for (const id of ids) await rig.terminal(`sacct -nP --job ${id} --format=${columns.join()}`);
  });
  report({
    work: `Learn the outcome of ${JOBS} ended jobs`,
    measured: time(ours),
    baseline: `one sacct each, over an open connection: ${time(each)}`,
    target: '≥ 20× faster',
    isMet: each >= 20 * ours,
  });
  await rig.close();
}

async function sheet(lab) {
  const rig = await openRig(lab, 'sheet', { traits: { maxArraySize: '1001' } });
  const samples = Array.from({ length: ROWS }, (_, row) => `sample-${row}`);
  const base64 = Buffer.from(
    ['Sample ID,reads', ...samples.map((sample) => `${sample},/data/${sample}.fastq.gz`)].join('\n'),
  ).toString('base64');
  let job;
  const ours = await timed(async () => {
    const { columns, rows } = await rig.api.readSheet({ fileName: 'samples.csv', base64 });
    job = await rig.submit(scriptOf(0), { name: 'sheet', sweep: { columns, rows } });
    await until(
      () =>
        rig.jobs.get(job.id)?.taskCounts.queued === ROWS || rig.jobs.get(job.id)?.taskCounts.held === ROWS,
    );
  });
  // Every task that Slurm has is looked up as its wrapper would.
  const tasks = (await lab.admin('squeue', '-h', '-r', '--name=sheet', '-o', '%K %o'))
    .split('\n')
    .map((line) => line.split(' '));
  const queued = Array.from(
    Map.groupBy(tasks, ([, wrapper]) => wrapper),
    ([wrapper, own]) => {
      const rows = new Map(
        readFileSync(join(wrapper, '..', 'rows'), 'utf8')
          .split('\n')
          .map((line) => [line.split('\x1f')[0], /Sample_ID=([\w-]+)/.exec(line)?.[1]]),
      );
      return own.map(([index]) => rows.get(index));
    },
  ).flat();
  if (queued.length !== ROWS || new Set(queued).intersection(new Set(samples)).size !== ROWS)
    throw new Error('The rows were not queued exactly once.');
  report({
    work: `Queue a ${ROWS.toLocaleString('en')}-row sheet under MaxArraySize 1001`,
    measured: time(ours),
    target: '≤ 5 s',
    isMet: ours <= 5000,
  });
  await lab.admin('scancel', '--name=sheet');
  await rig.close();
}

export default async function submitting(lab) {
  for (const measure of [outcomes, scripts, sheet]) await measure(lab);
}
