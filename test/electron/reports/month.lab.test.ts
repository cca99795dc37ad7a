// Real jobs, whose times are then moved in accounting's database so that they fill a month and cross its edges.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startEngine } from '../../support/engine.ts';
import { ownLab } from '../../support/own-lab.ts';

const DAY = 86_400;
const NOW = Math.floor(Date.now() / 1000);
/** No edge falls on a midnight of UTC, as in any other time zone. */
const START = NOW - (NOW % DAY) - 33 * DAY + 5.5 * 3600;
const dayOfMonth = (day) => Math.round(START + day * DAY);

/** Runs three times. Only the first run is in the partition with weights. */
const REQUEUES = '[ "${SLURM_RESTART_COUNT:-0}" = 2 ] || { scontrol requeue $SLURM_JOB_ID; sleep 60; }';

/** For each name: its options, and the days of the month on which each of its records starts and ends. */
// oxfmt-ignore
const JOBS = {
  before: [['-A', 'physics', '-c', '8'], [[-1.5, -0.5]]],
  into: [['-A', 'physics', '-c', '4', '--gres=gpu:2', '-p', 'weighted'], [[-1.3, 0.6]]],
  array: [['-A', 'physics', '-c', '2', '--array=1-6'], [[-2, -1], [-0.4, 0.3], [3, 3.01], [11, 14.2], [29.7, 30.4], [30.5, 31]]],
  requeued: [['-A', 'biology', '-c', '6', '-p', 'weighted'], [[-0.8, 0.4], [9, 10.5], [29.5, 31.5]]],
  suspended: [['-A', 'biology', '-c', '16'], [[17, 19]]],
  components: [['-A', 'biology', '-c', '3', '-w', 'node2', ':', '-A', 'biology', '-p', 'gpu', '-c', '5', '--gres=gpu:1'], [[20, 22], [20, 22]]],
  across: [['-A', 'physics', '-c', '1'], [[-1, 31.2]]],
};

async function seedMonth(lab) {
  const sql = (statement) =>
    lab.admin(
      'mariadb',
      '--no-defaults',
      `--socket=${join(lab.folder, 'db', 'socket')}`,
      '-Nse',
      statement,
      'slurm_acct_db',
    );
  const ids = {};
  for (const [name, [options]] of Object.entries(JOBS))
    ids[name] = await lab.sbatch('-J', name, ...options, '--wrap', name === 'requeued' ? REQUEUES : 'true');
  await expect
    .poll(async () => {
      const listing = await lab.admin('squeue', '--noheader', '--states=PENDING', '--Format=RestartCnt');
      // Slurm would keep a requeued job back for two minutes.
      if (/[12]/.test(listing))
        await lab
          .admin('scontrol', 'update', `JobId=${ids.requeued}`, 'StartTime=now', 'Partition=batch')
          .catch(() => {});
      return lab.admin('squeue', '--noheader', '--states=all');
    })
    .toBe('');

  const moves = [];
  for (const [name, [, runs]] of Object.entries(JOBS)) {
    const id = ids[name];
    const records = await sql(
      `SELECT job_db_inx FROM lab_job_table WHERE ${id} IN (id_job, id_array_job, het_job_id) ORDER BY id_array_task, job_db_inx`,
    );
    expect(records.split('\n')).toHaveLength(runs.length);
    for (const [position, record] of records.split('\n').entries()) {
      const [start, end] = runs[position].map(dayOfMonth);
      const submit = dayOfMonth(runs[name === 'requeued' ? position : 0][0]) - 600;
      const suspended = name === 'suspended' ? DAY / 2 : 0;
      moves.push(
        `UPDATE lab_job_table SET time_submit = ${submit}, time_eligible = ${submit}, time_start = ${start},
           time_end = ${end}, time_suspended = ${suspended} WHERE job_db_inx = ${record};
         UPDATE lab_step_table SET time_start = ${start}, time_end = ${end} WHERE job_db_inx = ${record};`,
      );
      if (suspended)
        moves.push(
          `INSERT INTO lab_suspend_table SELECT job_db_inx, id_assoc, ${start + 600}, ${start + 600 + suspended}
           FROM lab_job_table WHERE job_db_inx = ${record};`,
        );
    }
  }
  await sql(moves.join('\n'));
}

/** By account and partition. */
async function bySacct(lab, from, below) {
  const time = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 19);
  const table = await lab.terminal(
    `TZ=UTC sacct -nPX --duplicates --truncate -S ${time(from)} -E ${below ? time(below) : 'now'} -o Account,Partition,ElapsedRaw,AllocTRES`,
  );
  const sums = {};
  for (const [account, queue, seconds, tres] of table.split('\n').map((line) => line.split('|'))) {
    const hours = (name) =>
      (Number(new RegExp(`${name}=(\\d+)`).exec(tres)?.[1] ?? 0) * Number(seconds)) / 3600;
    if (hours('cpu') === 0) continue;
    const sum = (sums[`${account} ${queue}`] ??= { cpuHours: 0, gpuHours: 0, billingHours: 0 });
    sum.cpuHours += hours('cpu');
    sum.gpuHours += hours('gres/gpu');
    sum.billingHours += hours('billing');
  }
  return sums;
}

test('a month of arrays, requeues and jobs across its edges agrees with sacct, once it is imported', async () => {
  const lab = ownLab(
    'reports',
    ['MinJobAge=2', 'PartitionName=weighted Nodes=node1 TRESBillingWeights="CPU=2,GRES/gpu=10"'],
    2,
  );
  onTestFinished(() => lab.stop());
  await lab.start();
  await seedMonth(lab);
  // One task runs, and keeps the other waiting.
  await lab.sbatch('-A', 'physics', '-c', '32', '--array=1-2%1', '--wrap', 'sleep 600');

  const { api } = startEngine();
  await api.addCluster({ name: 'lab', settings: { connection: lab.connection, pollSeconds: 5 } });
  const read = (from, below) =>
    api.readReport({ spans: [{ from: from * 1000, below: below * 1000 }], by: ['account', 'queue'] });
  const month = [dayOfMonth(0), dayOfMonth(30)];
  const { gaps } = await read(...month);
  expect(gaps).toMatchObject([{ cluster: 'lab', kind: 'not-imported', isImporting: false }]);
  await api.importHistory({ cluster: 'lab', days: gaps[0].days });
  await expect.poll(async () => (await read(...month)).gaps).toEqual([]);

  for (const [from, below] of [
    month,
    [dayOfMonth(0.2), dayOfMonth(9.9)],
    [dayOfMonth(29.9), dayOfMonth(32)],
  ]) {
    const expected = await bySacct(lab, from, below);
    const { rows, total } = await read(from, below);
    expect(total.unmeasuredRuns).toBe(0);
    expect(rows.map(({ account, queue }) => `${account} ${queue}`).toSorted()).toEqual(
      Object.keys(expected).toSorted(),
    );
    for (const row of rows)
      for (const [kind, hours] of Object.entries(expected[`${row.account} ${row.queue}`]))
        expect(row[kind], `${kind} of ${row.account} in ${row.queue}`).toBeCloseTo(hours, 3);
  }
  expect(Object.keys(await bySacct(lab, ...month))).toHaveLength(5);

  // The running task's hours lie between two readings of sacct. A slow poll may date its start up to 20 s late.
  const running = async () => (await bySacct(lab, NOW))['physics batch']?.cpuHours;
  await expect.poll(running).toBeGreaterThan((32 * 5) / 3600);
  const before = await running();
  await api.refresh({ cluster: 'lab' });
  const { total } = await read(NOW, NOW + DAY);
  expect(total.runs).toBe(1);
  expect(total.cpuHours).toBeGreaterThan(Math.max(0, before - (32 * 20) / 3600));
  expect(total.cpuHours).toBeLessThan((await running()) + (32 * 3) / 3600);
}, 400_000);
