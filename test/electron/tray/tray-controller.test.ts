import { expect, onTestFinished, test, vi } from 'vitest';
import { bannersFor } from '../../../electron/tray/banners.ts';
import { TrayController, QUIET_MS } from '../../../electron/tray/tray-controller.ts';
import { trayStatus } from '../../../electron/tray/tray-status.ts';
import { DEFAULT_SETTINGS } from '../../../shared/model/settings.ts';
import { startEngine } from '../../support/engine.ts';

const entry = (id, kind, more) => ({
  id,
  kind,
  title: `t${id}`,
  body: '<b>&',
  jobIds: [`j${id}`],
  isRead: false,
  ...more,
});

test('banners are one of each kind, only of the kinds wanted, and never markup', () => {
  const news = [
    entry(1, 'ended'),
    entry(2, 'ended', { jobIds: ['j2', 'j9'] }),
    entry(3, 'failed'),
    entry(4, 'failed', { isRead: true }),
    entry(5, 'time'),
  ];
  expect(bannersFor(news, { ...DEFAULT_SETTINGS, notifyTime: false }, 'linux')).toMatchObject([
    { title: '3 jobs ended', request: { command: 'notifications' } },
    { title: 't3', body: '‹b›＆', request: { jobId: 'j3' }, notifications: [3] },
  ]);
});

test('the tray counts by cluster, and says which counts are old', () => {
  const jobs = [
    'a running',
    'a queued',
    'a waiting',
    'a unconfirmed',
    'a held',
    'b running',
    'removed running',
  ].map((words) => {
    const [cluster, state] = words.split(' ');
    return { cluster, state };
  });
  expect(trayStatus(jobs, [{ name: 'a' }, { name: 'b', stale: true }, { name: 'idle' }])).toEqual({
    title: '2/6?',
    summary: '2 running, 1 queued, 1 unsubmitted, 1 submitting, 1 stuck (last known)',
    clusters: ['a: 1 running, 1 queued, 1 unsubmitted, 1 submitting, 1 stuck', 'b: 1 running (last known)'],
  });
});

test('nothing is shown over the app itself, and what follows a banner closely is shown together', async () => {
  const app = startEngine();
  const seen = { isInFront: true, titles: [], unread: 0 };
  const trayController = new TrayController(app.engine, {
    async showBanners(banners) {
      if (!seen.isInFront) seen.titles.push(...banners.map(({ title }) => title));
      return !seen.isInFront;
    },
    setOutlivesWindow: () => {},
    showTray: () => {},
    showUnread: (count) => (seen.unread = count),
  });
  onTestFinished(() => trayController.close());
  await trayController.start();
  let endQuiet;
  const realTimeout = setTimeout;
  const timers = vi.spyOn(globalThis, 'setTimeout').mockImplementation((work, ms, ...rest) => {
    if (ms !== QUIET_MS) return realTimeout(work, ms, ...rest);
    endQuiet = work;
    return realTimeout(() => {});
  });
  onTestFinished(() => timers.mockRestore());
  for (const [before, name] of ['watched', 'first', 'second', 'third'].entries()) {
    await app.submit('local', 'true', { name });
    await expect.poll(() => seen.unread).toBe(before + 1);
    seen.isInFront = false;
  }
  expect(seen.titles).toEqual(['first succeeded']);
  endQuiet();
  expect(seen.titles).toEqual(['first succeeded', '2 jobs ended']);
});
