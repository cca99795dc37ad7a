// How long planning takes, and how soon a child follows its parent.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newProject, runToEnd, stepOf } from '../support/workflows.ts';
import { median, report, time, timed } from './report.ts';
import { openRig } from './rig.ts';

const STEPS = ['trim', 'map', 'sort', 'call'];
/** Longer than a job's report must wait after the last early query. */
const ALLOWANCE_MS = 21_000;

function pipeline(tasks) {
  const rows = Array.from({ length: tasks / STEPS.length }, (_, row) => `sample${row},reads/${row}.fq`);
  const steps = STEPS.map((name, at) => [
    name,
    {
      foreach: 'samples.csv',
      needs: STEPS.slice(0, at).slice(-1),
      run: `${name} "$reads"`,
      outputs: `${name}/$sample`,
    },
  ]);
  return newProject(
    { steps: { ...Object.fromEntries(steps), report: { needs: 'call', run: 'report' } } },
    { 'samples.csv': `sample,reads\n${rows.join('\n')}\n` },
  );
}

async function timePlan(api, { path }, cluster, expected) {
  const times = [];
  for (let round = 0; round < 3; round++)
    times.push(
      await timed(async () => {
        const { steps } = await api.planWorkflow({ path, cluster });
        if (steps[0].reused !== expected)
          throw new Error(`${steps[0].reused} rows are reused, not ${expected}`);
      }),
    );
  return median(times);
}

/** A second run must look at a record and an output for every task. */
async function pretendDone(api, project, tasks) {
  for (const step of STEPS) {
    mkdirSync(join(project.folder, step));
    for (let row = 0; row < tasks / STEPS.length; row++)
      writeFileSync(join(project.folder, step, `sample${row}`), '');
  }
  await runToEnd(api, project, { accept: [...STEPS, 'report'] });
  // A run's summary is stored just after it shows as ended.
  await sleep(2000);
}

async function measurePlanning({ api, apart }) {
  const [small, large] = [pipeline(10_000), pipeline(100_000)];
  const [few, many] = [await timePlan(api, small, 'local', 0), await timePlan(api, large, 'local', 0)];
  report({
    work: 'Plan a workflow of 100,000 tasks',
    measured: time(many),
    target: '< 2 s',
    isMet: many < 2000,
  });
  report({
    work: 'The same, against 10,000 tasks',
    measured: `${(many / few).toFixed(1)} × ${time(few)}`,
    target: 'about 10 ×',
    isMet: many / few < 13,
  });
  await apart('accepting the outputs of 100,000 tasks', () => pretendDone(api, large, 100_000));
  report({
    work: 'Plan it again when all is done, checking 200,000 files',
    measured: time(await timePlan(api, large, 'local', 25_000)),
  });
}

async function measureFollowing(api, cluster, workdir) {
  const gaps = [];
  for (let round = 0; round < 5; round++) {
    const project = newProject({
      name: `pair${round}`,
      steps: {
        parent: { run: `sleep ${ALLOWANCE_MS / 1000 + round * 0.4}; date +%s%3N` },
        child: { needs: 'parent', run: 'true' },
      },
    });
    const run = await runToEnd(api, project, { cluster, workdir });
    const endedAt = Number(atob((await api.readLog({ id: stepOf(run, 'parent').jobs[0].id })).base64));
    const { entries } = await api.activity({ cluster });
    const { startedAt, milliseconds } = entries.find(
      ({ purpose }) => purpose === `Submit pair${round}.child`,
    );
    gaps.push(Date.parse(startedAt) + milliseconds - endedAt);
    await sleep(1000);
  }
  const worst = Math.max(...gaps);
  report({
    work: 'From a workflow step’s end until its child is submitted',
    measured: `${time(median(gaps))} (worst of 5: ${time(worst)})`,
    target: '≤ 5 s',
    isMet: worst <= 5000,
  });
}

export default async function (lab) {
  const rig = await openRig(lab, 'workflows');
  try {
    await measureFollowing(rig.api, 'lab', rig.workdir);
    await measurePlanning(rig);
  } finally {
    await rig.close();
  }
}
