// Large histories, which are generated: the built page in Chromium at 100,000 jobs, and the engine's answers at a million.
// JOBDECK_BENCH_SCALE=0.1 tries it at a tenth of the size. JOBDECK_BENCH_HISTORY=FOLDER keeps the million jobs for the next run.
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { DAY_MS, HOUR_MS } from '../../shared/format/duration.ts';
import { dayOf, spansOf } from '../../shared/model/report-dates.ts';
import { commandLineFor } from '../support/cli.ts';
import { generateHistory } from '../support/history.ts';
import { spawnApp } from './app.ts';
import { median, percentile, report, time, timed } from './report.ts';
import { noteStalls } from './rig.ts';

const SCALE = Number(process.env.JOBDECK_BENCH_SCALE ?? 1);
const [LIVE, LARGE, HUGE] = [10_000, 100_000, 1_000_000].map((jobs) => Math.round(jobs * SCALE));
const count = (jobs) => jobs.toLocaleString('en');

async function withApp(folder, work) {
  const started = performance.now();
  const app = await spawnApp(folder);
  try {
    // The page's first call.
    await app.api.watch({});
    return await work(app, performance.now() - started);
  } finally {
    await app.kill();
  }
}

/** Generated jobs are all in the backlog, as after an update. The app works it off and sums each day, and then falls idle. */
async function catchUp(app) {
  const started = performance.now();
  let [megabytes, busyUntil] = [0, started];
  while (performance.now() - busyUntil < 6000) {
    await sleep(1000);
    const used = await app.usage({ watchesStalls: false });
    megabytes = Math.max(megabytes, used.megabytes);
    if (used.cpuShare > 0.05) busyUntil = performance.now();
  }
  return { ms: busyUntil - started, megabytes };
}

async function withEngine({ ended, live, kept }, measure) {
  const folder = kept ?? mkdtempSync(join(tmpdir(), 'jobdeck-bench-'));
  try {
    const isNew = !existsSync(join(folder, 'jobdeck.db'));
    if (isNew) generateHistory(folder, { ended, live, days: 365 });
    const caughtUp = await withApp(folder, catchUp);
    const starts = [];
    while (starts.length < 4) starts.push(await withApp(folder, (_, startMs) => startMs));
    return await withApp(folder, async (app, startMs) => {
      await app.usage();
      const figures = await measure({ app, folder });
      noteStalls(`history of ${count(ended)}`, await app.usage());
      return { startMs: median([...starts, startMs]), caughtUp: isNew && caughtUp, ...figures };
    });
  } finally {
    if (!kept) rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs in the page: from a click or a typed search until the frame that shows other rows. */
async function timeChange({ click, type }) {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const rows = () => document.querySelector('.job-table tbody')?.textContent.replaceAll(/\d+[dhms]/g, '');
  const before = rows();
  const start = performance.now();
  if (click)
    [...document.querySelectorAll('.sort-button, .filter')]
      .find(({ textContent }) => textContent.startsWith(click))
      .click();
  else {
    const input = document.querySelector('.search-box input');
    Reflect.set(HTMLInputElement.prototype, 'value', type, input);
    input.dispatchEvent(new Event('input', { bubbles: true }));
  }
  do await frame();
  while (rows() === before && performance.now() - start < 30_000);
  return performance.now() - start;
}

/** Runs in the page: the lengths of frames while the table moves a row in each. */
async function scrollFrames() {
  const scroller = document.querySelector('.job-table');
  const frames = [];
  let last = await new Promise(requestAnimationFrame);
  while (frames.length < 200) {
    scroller.scrollTop += 36;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}

async function measureScrolling(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  await sleep(1000);
  const readMetrics = async () =>
    new Map((await session.send('Performance.getMetrics')).metrics.map(({ name, value }) => [name, value]));
  const before = await readMetrics();
  const frames = await page.evaluate(scrollFrames);
  const after = await readMetrics();
  const profile = ['Task', 'Script', 'Layout'].map((part) => {
    const seconds = after.get(`${part}Duration`) - before.get(`${part}Duration`);
    return `${part.toLowerCase()} ${((1000 * seconds) / frames.length).toFixed(1)} ms`;
  });
  return { frame: percentile(frames, 0.95), profile: profile.join(', ') };
}

async function measureTable(page) {
  const medianOf = async (...changes) => {
    const times = [];
    for (const change of changes) {
      await sleep(1000);
      times.push(await page.evaluate(timeChange, change));
    }
    return median(times);
  };
  const clicks = (...labels) => labels.map((click) => ({ click }));
  return {
    sort: await medianOf(...clicks('Name', 'Name', 'Used / limit', 'Used / limit', 'Queue')),
    filter: await medianOf(...clicks('Problems', 'Succeeded', 'Problems', 'Succeeded', 'All')),
    search: await medianOf(...['fastqc', 'gpu imaging', '#paper', 'node123', ''].map((type) => ({ type }))),
    ...(await measureScrolling(page)),
  };
}

async function measurePage({ folder }) {
  const server = commandLineFor(folder).start('serve');
  const browser = await chromium.launch({ executablePath: process.env.JOBDECK_TEST_BROWSER });
  try {
    const [line] = await once(server.stdout, 'data');
    const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
    await page.addInitScript(() =>
      new MutationObserver((_, observer) => {
        if (!document.querySelector('.job-name')) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => (window.firstRowsAt = performance.now())));
      }).observe(document, { childList: true, subtree: true }),
    );
    await page.goto(/http\S+/.exec(line)[0]);
    await page.waitForFunction(() => window.firstRowsAt, null, { polling: 200 });
    const firstRows = await page.evaluate(
      () => window.firstRowsAt - performance.getEntriesByType('navigation')[0].domContentLoadedEventStart,
    );
    // The rest of the live jobs follow the first rows.
    await sleep(3000);
    const jobs = await measureTable(page);
    await page.getByRole('button', { name: 'History', exact: true }).click();
    await page.getByRole('table', { name: 'History' }).waitFor();
    return { firstRows, jobs, history: await measureTable(page) };
  } finally {
    await browser.close();
    server.kill();
  }
}

/** Each is the median of five. */
async function measureAnswers({ app }) {
  const { api } = app;
  // As the page does when it opens.
  await api.readPreferences({});
  await sleep(1000);
  const [newest] = await api.listHistory({ limit: 1 });
  const end = Date.parse(newest.endedAt);
  const since = (days) => ({ started: true, ranges: { ended: { from: end - days * DAY_MS } } });
  const search = (words) => () =>
    Promise.all(['listHistory', 'countHistory'].map((call) => api[call]({ filter: { search: words } })));
  const year = { first: dayOf(end - 364 * DAY_MS), last: dayOf(end) };
  // On no midnight, so that the days at the edges are summed anew each time, as for a first report.
  const offsetMs = 5 * HOUR_MS + 1;
  const shifted = ({ from, below, month }) => ({
    from: from + offsetMs,
    below: below + offsetMs,
    month,
  });
  const hours =
    (...by) =>
    () =>
      api.readReport({ spans: spansOf(year, by.includes('month')).map(shifted), by });
  // A name's days are summed when it is first asked for, so each time takes another.
  const names = ['bwa-align', 'fastqc', 'haplotype-caller', 'train-unet', 'gromacs-production'];
  const works = {
    firstPage: () => api.listHistory({}),
    noMatch: search('no such job'),
    oneMatch: search('4104321'),
    manyMatches: search('fastqc'),
    month: () => api.historyCharts({ filter: since(30) }),
    year: () => api.historyCharts({ filter: since(365) }),
    runTimes: () => api.runTimesOfJobs({ filter: { ...since(365), name: names.pop() } }),
    byAccount: hours('cluster', 'account'),
    byName: hours('name'),
    byMonth: hours('month', 'account'),
  };
  const answers = { megabytes: 0 };
  for (const [name, work] of Object.entries(works)) {
    const times = [];
    while (times.length < 5) {
      times.push(await timed(work));
      const used = await app.usage();
      noteStalls('answers from a large history', used);
      answers.megabytes = Math.max(answers.megabytes, used.megabytes);
    }
    answers[name] = median(times);
  }
  return {
    ...answers,
    searchedYear: await timed(() => api.historyCharts({ filter: { ...since(365), search: 'fastqc' } })),
  };
}

export default async function measureHistory() {
  const small = await withEngine({ ended: 900, live: 100 }, measurePage);
  const large = await withEngine({ ended: LARGE, live: LIVE }, async (engine) => ({
    ...(await measureAnswers(engine)),
    ...(await measurePage(engine)),
  }));
  const line = (work, measured, baseline, targetMs) =>
    report({
      work,
      measured: time(measured),
      baseline,
      ...(targetMs && { target: `≤ ${time(targetMs)}`, isMet: measured <= targetMs }),
    });

  const size = `${count(LARGE)} in history, ${count(LIVE)} live`;
  const atSmall = (ms) => `${time(ms)} at ${count(1000)} jobs`;
  line(`${size}: first rows`, large.firstRows, atSmall(small.firstRows), 1000);
  for (const table of ['jobs', 'history']) {
    for (const action of ['sort', 'filter', 'search'])
      line(
        `${size}: ${action} the ${table} table, median`,
        large[table][action],
        atSmall(small[table][action]),
        100,
      );
    line(
      `${size}: scroll the ${table} table, p95 frame (mean ${large[table].profile})`,
      large[table].frame,
      atSmall(small[table].frame),
      20,
    );
  }

  const huge = await withEngine(
    { ended: HUGE, live: 0, kept: process.env.JOBDECK_BENCH_HISTORY },
    measureAnswers,
  );
  for (const [figure, work, targetMs] of [
    ['firstPage', 'first page', 100],
    ['noMatch', 'a search that matches nothing', 100],
    ['oneMatch', 'a search that matches one job', 100],
    ['manyMatches', 'a search that matches a fifth, with its count'],
    ['month', 'charts of a month', 300],
    ['year', 'charts of a year', 300],
    ['runTimes', 'a year’s run times of a common name', 300],
    ['searchedYear', 'charts of a year, narrowed by a common word'],
    ['byAccount', 'a report of a year by account', 300],
    ['byName', 'a report of a year by job name', 300],
    ['byMonth', 'a report of a year by month and account', 300],
    ['startMs', 'start, until the first jobs are listed', 1000],
  ])
    line(
      `${count(HUGE)} in history: ${work}`,
      huge[figure],
      `${time(large[figure])} at ${count(LARGE)}`,
      targetMs,
    );
  const memory = (work, { megabytes }) =>
    report({
      work: `${count(HUGE)} in history: most resident memory ${work}`,
      measured: `${megabytes.toFixed(0)} MB`,
      target: '≤ 200 MB',
      isMet: megabytes <= 200,
    });
  memory('during these', huge);
  if (!huge.caughtUp) return;
  line(`${count(HUGE)} in history: book and index them all, once`, huge.caughtUp.ms);
  memory('meanwhile', huge.caughtUp);
}
