import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseClock } from '../../../shared/format/duration.ts';
import { randomKey } from '../../../shared/model/request.ts';
import { memoryEfficiencyOf } from '../../../shared/model/usage.ts';
import { engineOnLab, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';

const DAY_SECONDS = 86_400;
// A sampled job shows the higher of two figures, and the sampler's includes its own work.
const app = engineOnLab({ sampleUsage: false });

/** The kernel stops the loop after this much CPU time, and dd holds its buffer while the pipe is full. */
const work = (cpuSeconds) =>
  `(ulimit -t ${cpuSeconds}; while :; do :; done) 2>/dev/null\ndd if=/dev/zero bs=100M count=1 | sleep 7\ntimes >>times\n`;

/** As `seff` reckons, from other fields than the driver asks for. */
async function bySacct(schedulerId) {
  const table = await lab.terminal(
    `sacct -nP --units=K -j ${schedulerId} -o JobID,TotalCPU,CPUTimeRAW,MaxRSS,ReqMem`,
  );
  const rows = table.split('\n').map((line) => line.split('|'));
  const jobs = rows.filter(([id]) => !id.includes('.'));
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const heldSeconds = sum(jobs.map((row) => Number(row[2])));
  return {
    cpuHours: heldSeconds / 3600,
    cpuEfficiency: sum(jobs.map((row) => parseClock(row[1]))) / heldSeconds,
    memoryEfficiency:
      Math.max(...rows.map((row) => Number.parseFloat(row[3]) || 0)) / Number.parseFloat(jobs[0][4]),
  };
}

test.concurrent.for([
  ['a job', '', 2, 1],
  ['an array', '#SBATCH --array=1-2\n', 1, 2],
])('the efficiency of %s of known use agrees with sacct', async ([, array, cpuSeconds, tasks]) => {
  const name = `known-${randomKey()}`;
  const { job, folder } = await app.start(
    `#!/bin/bash\n#SBATCH -c 2 --mem=400M -t 5\n${array}${work(cpuSeconds)}`,
    { name },
  );
  await app.reaches(job, { state: 'succeeded' });
  const { stored, expected } = await eventually(async () => {
    const [stored] = await app.api.listHistory({ filter: { name } });
    const expected = await bySacct(stored.schedulerId);
    expect(stored.cpuEfficiency).toBeCloseTo(expected.cpuEfficiency, 3);
    // The peak is rounded up to a megabyte, a quarter of a percent here.
    expect(memoryEfficiencyOf(stored)).toBeCloseTo(expected.memoryEfficiency, 2);
    return { stored, expected };
  });
  expect(stored.cpuHours).toBeCloseTo(expected.cpuHours, 6);
  // The shell's own count leaves out the wrapper and Slurm's step daemon.
  const counted = [...folder.read('times').matchAll(/m([\d.]+)s/g)].reduce(
    (total, match) => total + Number(match[1]),
    0,
  );
  expect(counted).toBeGreaterThan(1);
  expect(stored.cpuSeconds - counted).toBeGreaterThan(-0.05);
  expect(stored.cpuSeconds - counted).toBeLessThan(0.5 * tasks);
  expect(stored.peakMemoryMb).toBeGreaterThanOrEqual(100);
  expect(stored.peakMemoryMb).toBeLessThan(130);

  const { cpu, memory } = await app.api.historyCharts({ filter: { name } });
  const binOf = ({ bins }) => bins.find(({ count }) => count === 1).range.from;
  expect(binOf(cpu)).toBe(Math.floor(Math.round(stored.cpuEfficiency * 100) / 10) * 10);
  expect(binOf(memory)).toBe(Math.floor(Math.round(memoryEfficiencyOf(stored) * 100) / 10) * 10);
});

test.concurrent('older jobs are imported in slices that leave no gap, also past a fault, and only once', async (context) => {
  const name = `older-${randomKey()}`;
  const folder = app.newFolder();
  await lab.terminal(
    `cd ${folder.path} && sbatch --wait -J ${name} --array=1-2 --wrap 'exit $((SLURM_ARRAY_TASK_ID - 1))' || true`,
  );
  await lab.terminal(
    `until [ "$(sacct -nXP --name=${name} -o State | sort | xargs)" = 'COMPLETED FAILED' ]; do sleep 1; done`,
  );
  // This login's clock is two days ahead and its queue is empty, so the job lies beyond the last day.
  const setup = folder.write(
    'setup.sh',
    `date() { command date -d '2 days' "$@"; }
    squeue() { :; }
    sacct() {
      case "$*" in *--endtime=now*) return;; *--endtime=*)
        if mkdir ${folder.path}/failed 2>/dev/null; then echo 'sacct: error: Connection refused' >&2; return 1; fi
        echo "$*" >>${folder.path}/slices;;
      esac
      command sacct "$@" --name=${name}
    }`,
  );
  const ahead = await app.onAnotherComputer(context, { setup: `. ${setup}` });
  const status = async () => (await ahead.api.listImports({})).find(({ cluster }) => cluster === 'lab');
  const imported = () => ahead.api.listHistory({ filter: { cluster: 'lab' } });
  expect([await imported(), existsSync(`${folder.path}/failed`)]).toEqual([[], false]);

  await ahead.api.importHistory({ cluster: 'lab', days: 1 });
  await eventually(async () => expect((await status()).failure?.message).toContain('Connection refused'));
  await eventually(async () => expect(await status()).toMatchObject({ state: 'idle', failure: null }));
  expect(await imported()).toMatchObject([
    { name, state: 'failed', taskCounts: { succeeded: 1, failed: 1 } },
  ]);

  const slices = [...folder.read('slices').matchAll(/--starttime=(\S+) --endtime=(\S+)/g)].map((match) =>
    match.slice(1).map((time) => Date.parse(`${time}Z`) / 1000),
  );
  expect(slices.slice(1).map(([, end]) => end)).toEqual(slices.slice(0, -1).map(([start]) => start));
  // Halved after the fault.
  expect(slices[0][1] - slices[0][0]).toBe(DAY_SECONDS / 2);
  expect(slices.at(-1)[0]).toBe(Math.floor((await status()).wantedSince / 1000));
});
