import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pacing } from '../../../electron/monitor/pacing.ts';

/** The seconds between polls that end like this, when nobody asks early. */
function gaps(intervalSeconds, outcomes, busyMs = 0) {
  const pacing = new Pacing();
  let now = 0;
  return outcomes.map((outcome) => {
    const start = now;
    pacing.started(now, intervalSeconds);
    pacing.ended(now + busyMs, { outcome, busyMs });
    now = pacing.nextAt(intervalSeconds);
    return (now - start) / 1000;
  });
}

function polledAtZero(intervalSeconds, outcome = 'changed') {
  const pacing = new Pacing();
  pacing.started(0, intervalSeconds);
  pacing.ended(0, { outcome, busyMs: 0 });
  return pacing;
}

test('eases to three intervals while nothing changes, and returns at the first change', () => {
  expect(gaps(60, ['changed', 'quiet', 'quiet', 'quiet', 'quiet', 'changed'])).toEqual([
    60, 90, 135, 180, 180, 60,
  ]);
});

test('backs off to ten minutes on errors, but never below the cluster’s own interval', () => {
  expect(gaps(60, [...Array(6).fill('failed'), 'changed'])).toEqual([60, 120, 240, 480, 600, 600, 60]);
  expect(gaps(3600, ['failed', 'failed'])).toEqual([3600, 3600]);
});

test('rests four times as long as a slow poll took', () => {
  expect(gaps(5, ['changed'], 30_000)).toEqual([150]);
});

test.each([
  ['user', 60, 10],
  ['job', 60, 20],
  ['job', 8, 8],
])('lets a %s ask early at an interval of %i s once in %i s', (asker, interval, gap) => {
  const pacing = polledAtZero(interval);
  pacing.want(asker, 1000);
  expect(pacing.nextAt(interval)).toBe(1000);
  pacing.started(1000, interval);
  pacing.want(asker, 1001);
  expect(pacing.nextAt(interval)).toBe(1000 + gap * 1000);
});

test.each([
  ['in manual mode', null, 'changed', Infinity],
  ['while polls fail', 60, 'failed', 60_000],
])('%s only the user can ask early', (_when, interval, outcome, regular) => {
  const pacing = polledAtZero(interval, outcome);
  pacing.want('job', 1000);
  expect(pacing.nextAt(interval)).toBe(regular);
  pacing.want('user', 2000);
  expect(pacing.nextAt(interval)).toBe(2000);
});

test('however it is pestered, the scheduler is busy a fifth of the time at most, and asked within the allowances', async () => {
  const polls = fc.record({
    askers: fc.subarray(['user', 'job']),
    outcome: fc.constantFrom('changed', 'quiet', 'failed'),
    busyMs: fc.oneof(fc.constant(0), fc.nat(30_000)),
  });
  const property = fc.asyncProperty(fc.array(polls, { minLength: 30, maxLength: 60 }), async (steps) => {
    const pacing = new Pacing();
    let now = 0;
    for (const { askers, ...result } of steps) {
      const start = now;
      pacing.started(now, 60);
      pacing.ended((now += result.busyMs), result);
      for (const asker of askers) pacing.want(asker, now);
      now = Math.max(now, pacing.nextAt(60));
      expect(now - start).toBeGreaterThanOrEqual(5 * result.busyMs);
    }
    expect(steps.length).toBeLessThanOrEqual(3 + now / 60_000 + now / 10_000 + now / 20_000);
  });
  await fc.assert(property, { seed: 1 });
});

test('a faster pace shortens the intervals, and only a long rest after a poll', () => {
  const pacing = new Pacing((ms) => ms / 5);
  pacing.started(0, 60);
  pacing.ended(0, { outcome: 'changed', busyMs: 0 });
  expect(pacing.nextAt(60)).toBe(12_000);
  pacing.want('user', 0);
  pacing.started(0, 60);
  pacing.want('user', 0);
  expect(pacing.nextAt(60)).toBe(2000);
  pacing.ended(1000, { outcome: 'changed', busyMs: 1000 });
  expect(pacing.nextAt(60)).toBe(5000);
  pacing.ended(1000, { outcome: 'changed', busyMs: 100_000 });
  expect(pacing.nextAt(60)).toBeLessThan(100_000);
});
