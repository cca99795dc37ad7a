import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY_MS } from '../../../shared/format/duration.ts';
import { HistoryImport, nextLength, nextSlice } from '../../../electron/monitor/history-import.ts';
import { JobRepository } from '../../../electron/jobs/repository.ts';
import { ClusterStore } from '../../../electron/store/cluster-store.ts';
import { DashboardStore } from '../../../electron/store/dashboard-store.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { JobStore } from '../../../electron/store/job-store.ts';
import { row, T0 } from '../../support/job-events.ts';
import { scratchFolder } from '../../support/folders.ts';

const day = (number) => T0 + number * DAY_MS;

/** A site whose accounting has one job that ended at noon on each of the days before T0. */
function siteWithHistory() {
  vi.useFakeTimers({ now: T0, toFake: ['Date', 'performance'] });
  const db = openDatabase(join(scratchFolder(), 'jobdeck.db'));
  onTestFinished(() => {
    db.close();
    vi.useRealTimers();
  });
  const record = { name: 'lab', settings: {}, accountedUntil: T0 };
  new ClusterStore(db).save(record);
  const rows = Array.from({ length: 60 }, (_, age) => {
    const endedAt = day(-age - 0.5);
    const times = { queuedAt: endedAt - 2000, startedAt: endedAt - 1000, endedAt };
    return { ...row('accounting', 'succeeded', times), schedulerId: String(100 - age) };
  });
  const asked = [];
  const query = async ({ endedSince, endedBefore }) => {
    asked.push((endedBefore - endedSince) / DAY_MS);
    return {
      rows: rows.filter(({ status: { endedAt } }) => endedAt >= endedSince && endedAt <= endedBefore),
      unreadable: [],
    };
  };
  const repository = new JobRepository(new JobStore(db));
  const site = {
    record,
    repository,
    host: {},
    link: { query },
    scheduler: { accounting: (_target, slice) => slice },
  };
  return { db, site, asked, start: () => new HistoryImport(site, new DashboardStore(db), () => true) };
}

async function finish(importer, steps = 50) {
  for (let step = 0; step < steps && importer.status(true).state === 'importing'; step++) {
    await importer.step();
    vi.advanceTimersByTime(5000);
  }
}

test('a month takes a few slices with rests between, goes on after a restart, and only its last week is news', async () => {
  const { site, asked, start } = siteWithHistory();
  const heard = [];
  site.repository.subscribe((jobs) => heard.push(...jobs));
  const first = start();
  first.want(30);
  await first.step();
  await first.step();
  expect(asked).toEqual([1]);

  await finish(start());
  expect(asked).toEqual([1, 1, 2, 4, 7, 7, 7]);
  expect(site.repository.latestRuns('lab', 'job', 100).map(({ schedulerId }) => Number(schedulerId))).toEqual(
    Array.from({ length: 29 }, (_, position) => 99 - position),
  );
  expect(heard).toHaveLength(6);
});

test('importing the same days again adds no job and brings back none that was deleted', async () => {
  const { db, site, start } = siteWithHistory();
  const importAll = async () => {
    const importer = start();
    importer.want(30);
    await finish(importer);
    return site.repository.latestRuns('lab', 'job', 100).length;
  };
  expect(await importAll()).toBe(29);
  site.repository.record([{ id: 20, event: { kind: 'delete' } }]);
  db.exec('DELETE FROM imports');
  expect(await importAll()).toBe(28);
});

test('a stopped import keeps what it has, and a longer one is not cut short by a shorter', async () => {
  const { asked, start } = siteWithHistory();
  const importer = start();
  importer.want(365);
  importer.want(30);
  expect(importer.status(false)).toMatchObject({ state: 'paused', wantedSince: day(-365) });
  await finish(importer, 2);
  importer.stop();
  await importer.step();
  expect([asked, start().status(true)]).toMatchObject([[1, 2], { state: 'idle', since: day(-4) }]);
});

test('the days of a long absence are filled in first, and a short one needs nothing', () => {
  const done = { wantedSince: day(-30), since: day(-30), until: day(0) };
  expect(nextSlice(done, day(1), DAY_MS)).toBeNull();
  expect(nextSlice({ ...done, since: day(-5) }, day(9), 2 * DAY_MS)).toEqual({
    endedSince: day(0),
    endedBefore: day(2),
  });
});

test('slices shrink after a large or slow answer', () => {
  expect([nextLength(DAY_MS, 4000, 100), nextLength(DAY_MS, 0, 10_000), nextLength(DAY_MS, 1e9, 0)]).toEqual([
    DAY_MS / 4,
    DAY_MS / 2,
    600_000,
  ]);
});
