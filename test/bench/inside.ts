// What it costs to see inside jobs: sampling, the curves of a long log, and comparing many tasks.
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { commandLineFor } from '../support/cli.ts';
import { median, report, time, timed } from './report.ts';
import { openRig, until } from './rig.ts';

const SAMPLED_SECONDS = 120;
const TASKS = 1000;

/** Has 50 processes, and ends by telling the CPU ticks of all that its wrapper runs beside it. */
const WATCHED = `for _ in {1..50}; do sleep ${SAMPLED_SECONDS} & done; wait
  cat /proc/[0-9]*/stat 2>/dev/null | awk -v wrapper=$PPID -v self=$$ '$4 == wrapper && $1 != self { n += $14 + $15 + $16 + $17 } END { print n + 0 }' >"$JOBDECK_RESULTS"`;

const TRAINING = `awk -v rate=$rate -v seed=$seed 'BEGIN { srand(seed)
  for (n = 1; n <= 200; n++) printf "step %d/200 loss=%.4f accuracy=%.3f\\n", n, exp(-n * rate / 2000) + rand() / 20, rand() }'`;

async function measureSampling({ api, submit }) {
  const jobs = [await submit(WATCHED), await submit(WATCHED, { sampleUsage: false })];
  const ended = Promise.all(jobs.map(({ id }) => api.waitForJob({ id })));
  let firstMs;
  while (!(await Promise.race([ended, sleep(1000)]))) {
    const { samples, startedAt } = await api.readUsage({ id: jobs[0].id });
    await api.readCurves({ id: jobs[0].id });
    if (samples.length > 0) firstMs ??= Date.now() - Date.parse(startedAt);
  }
  const [sampled, plain] = await Promise.all(jobs.map(({ id }) => api.showJob({ id })));
  const percent = (sampled.results - plain.results) / SAMPLED_SECONDS;
  const { samples } = await api.readUsage({ id: sampled.id });
  const { size } = statSync(join(sampled.folder, 'submission-1', 'usage.-'));
  const { entries } = await api.activity({ cluster: 'lab', schedulerOnly: true });
  const calls = entries.filter(({ purpose }) => /\buses\b|usage/.test(purpose)).length;
  report({
    work: 'The first sample, after the job’s start',
    measured: time(firstMs),
    target: '≤ 15 s',
    isMet: firstMs <= 15_000,
  });
  report({
    work: 'Share of a core for sampling',
    measured: `${percent.toFixed(2)}%`,
    target: '< 0.5%',
    isMet: percent < 0.5,
  });
  report({ work: `Disk for ${samples.length} samples`, measured: `${size} bytes` });
  report({ work: 'Scheduler calls for watching', measured: String(calls), target: '0', isMet: calls === 0 });
}

async function measureLongLog({ api, submit }, megabytes) {
  const bar = String.raw`\r 42%%|####      | %d/9000000 [01:12<07:40, 12.5it/s, loss=%.4f, lr=0.0003]`;
  const script = `awk 'BEGIN { for (n = 1; n <= ${megabytes * 13_000}; n++) printf "${bar}", n, 1000 / (n + 1000) }'; : >written-${megabytes}; sleep 600`;
  const { id, workdir } = await submit(script);
  await until(() => statSync(join(workdir, `written-${megabytes}`), { throwIfNoEntry: false }), 200);
  await until(async () => (await api.showJob({ id })).state === 'running', 200);
  const firstMs = await timed(() => api.readCurves({ id }));
  await sleep(2000);
  const againMs = await timed(() => api.readCurves({ id }));
  report({
    work: `Curves of a log of ${megabytes} MB, and then again`,
    measured: `${time(firstMs)}, ${time(againMs)}`,
    ...(megabytes >= 1000 && { target: '≤ 2 s', isMet: firstMs <= 2000 }),
  });
  await api.cancelJobs({ ids: [id] });
}

/** Runs in the page: from a click until the frame that shows other rows. */
async function timeClick(selector) {
  const rows = () => document.querySelector('table[aria-label=Runs] tbody').textContent;
  const [before, start] = [rows(), performance.now()];
  document.querySelector(selector).click();
  do await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  while (rows() === before && performance.now() - start < 30_000);
  return performance.now() - start;
}

async function measurePage(folder, id) {
  const server = commandLineFor(folder).start('serve');
  const browser = await chromium.launch({ executablePath: process.env.JOBDECK_TEST_BROWSER });
  try {
    const [line] = await once(server.stdout, 'data');
    const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
    await page.goto(`${/http\S+/.exec(line)[0]}#/jobs/${id}`);
    await page.getByRole('tab', { name: 'Tasks' }).click();
    const compare = page.getByRole('button', { name: 'Compare', exact: true });
    await compare.waitFor();
    const firstMs = await timed(async () => {
      await compare.click();
      await page.waitForFunction(
        (lines) => document.querySelectorAll('.plot-line').length >= lines,
        2 * TASKS,
      );
    });
    const [goals, sorts] = [[], []];
    for (let round = 0; round < 5; round++)
      goals.push(await page.evaluate(timeClick, '.compare-bar input:not(:checked)'));
    for (let round = 0; round < 5; round++)
      sorts.push(await page.evaluate(timeClick, 'th:nth-child(4) .sort-button'));
    report({
      work: 'The first picture of their comparison',
      measured: time(firstMs),
      target: '≤ 2 s',
      isMet: firstMs <= 2000,
    });
    report({
      work: 'Ranking them the other way; sorting the table',
      measured: `${time(median(goals))}; ${time(median(sorts))}`,
      target: '≤ 100 ms',
      isMet: Math.max(median(goals), median(sorts)) <= 100,
    });
  } finally {
    server.kill();
    await browser.close();
  }
}

async function measureComparison({ api, submit, folder, apart }) {
  const rows = Array.from({ length: TASKS }, (_, at) => [String(1 + Math.floor(at / 10)), String(at % 10)]);
  const { id } = await submit(TRAINING, { sweep: { columns: ['rate', 'seed'], rows } });
  await api.waitForJob({ id });
  await apart(`comparing ${TASKS} tasks`, async () => {
    const readMs = await timed(() => api.readTaskValues({ id }));
    report({ work: `Reading the logs of ${TASKS} tasks, once they have ended`, measured: time(readMs) });
    // Logs are read again until a shared file system would have shown their ends.
    await sleep(61_000);
    await api.readTaskValues({ id });
    await measurePage(folder, id);
  });
}

export default async function measure(lab) {
  const rig = await openRig(lab, 'inside', { hasManyJobs: true });
  await measureSampling(rig);
  for (const megabytes of [60, 1000]) await measureLongLog(rig, megabytes);
  await measureComparison(rig);
  await rig.close();
}
