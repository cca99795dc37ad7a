import { describe, expect, test } from 'vitest';
import { costOf, plainCharge } from '../../../electron/allocations/cost.ts';
import { countGrant } from '../../../electron/allocations/grants.ts';
import { measuredSpending, nextReset, runsOutAt, withMark } from '../../../electron/allocations/spending.ts';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { DAY_MS } from '../../../shared/format/duration.ts';
import { isRunningOut } from '../../../shared/model/allocation.ts';
import { costText, detailsOf, outlookOf } from '../../../shared/model/allocation-words.ts';
import { NO_HOURS } from '../../../shared/model/report.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { planInput } from '../../support/plan-input.ts';

const day = (text) => Date.parse(`${text}T00:00`);
const NOW = day('2027-06-11');
const limit = (more) => ({
  id: 'a',
  kind: 'account',
  account: 'physics',
  accounts: ['physics'],
  resource: 'cpu',
  limitHours: 1000,
  usedHours: 400,
  leftHours: 600,
  reservedHours: 0,
  enforcement: 'hold',
  halfLifeDays: null,
  resets: null,
  period: null,
  caveats: [],
  ...more,
});
const daysUntil = (instant) => (Date.parse(instant) - NOW) / DAY_MS;

describe('spending', () => {
  test('the scheduler’s figures give the whole group’s rate, once they span two days', () => {
    const marks = withMark([], limit({ usedHours: 100 }), NOW - 10 * DAY_MS);
    expect(measuredSpending(marks, limit(), NOW - 9 * DAY_MS)).toBeNull();
    const spending = measuredSpending(withMark(marks, limit(), NOW), limit(), NOW);
    expect(spending).toEqual({ hoursPerDay: 30, days: 10, isOwnOnly: false });
    expect(daysUntil(runsOutAt(limit(), spending, NOW, Infinity))).toBe(20);
    expect(runsOutAt(limit(), spending, NOW, NOW + 19 * DAY_MS)).toBeNull();
    expect(runsOutAt(limit(), { hoursPerDay: 0 }, NOW, Infinity)).toBeNull();
  });

  test('marks start afresh after a refund or a reset, and cover a month', () => {
    const marks = [{ at: NOW - 20 * DAY_MS, usedHours: 300 }];
    expect(withMark(marks, limit({ usedHours: 5 }), NOW)).toEqual([{ at: NOW, usedHours: 5 }]);
    expect(withMark(marks, limit({ resets: 'monthly' }), NOW)).toHaveLength(1);
    let kept = [];
    for (let hour = 0; hour < 2400; hour += 6) kept = withMark(kept, limit(), NOW + hour * 3_600_000);
    expect(kept).toHaveLength(31);
  });

  test('with decay, the rate and the last day agree with a simulation', () => {
    let [usedHours, hours, marks, foreseen] = [200, 0, [], null];
    const now = () => limit({ usedHours, halfLifeDays: 7 });
    for (; usedHours < 1000; hours++) {
      const at = NOW + hours * 3_600_000;
      marks = withMark(marks, now(), at);
      if (hours === 120) foreseen = runsOutAt(now(), measuredSpending(marks, now(), at), at, Infinity);
      usedHours = usedHours * 0.5 ** (1 / 168) + 5;
    }
    expect(daysUntil(foreseen)).toBeCloseTo(hours / 24, 0);
    const fading = limit({ halfLifeDays: 7, spending: null });
    expect(runsOutAt(fading, { hoursPerDay: 90 }, NOW, Infinity)).toBeNull();
    expect(detailsOf(fading)).toContain('This is no fixed budget: past use fades by half every 7 days.');
  });

  test.for([
    ['daily', '2027-06-12'],
    ['weekly', '2027-06-13'],
    ['monthly', '2027-07-01'],
    ['quarterly', '2027-07-01'],
    ['yearly', '2028-01-01'],
  ])('the next %s reset', ([period, next]) => expect(nextReset(period, NOW)).toBe(day(next)));
});

describe('grants', () => {
  const grant = {
    id: 'g',
    account: 'physics',
    resource: 'cpu',
    hours: 200,
    firstDay: '2027-06-01',
    lastDay: '2027-06-30',
  };
  /** A stand-in for history, in which 12 hours were used each day since `known`. */
  const history = (known) => async (_, from, below) => ({
    ...NO_HOURS,
    cpuHours: (12 * (below - Math.max(from, known))) / DAY_MS,
    gaps: from < known ? [{ kind: 'not-imported', until: known }] : [],
  });

  test('use is counted between its days, with the day that it runs out', async () => {
    const counted = await countGrant(history(0), grant, NOW);
    expect(counted).toMatchObject({ usedHours: 120, leftHours: 80, caveats: [] });
    expect(outlookOf(counted)).toBe('Runs out on 17 Jun 2027 at your own rate');
    expect(isRunningOut(counted, NOW)).toBe(true);
    const over = await countGrant(history(0), grant, day('2027-09-01'));
    expect([over.usedHours, outlookOf(over), isRunningOut(over, NOW)]).toEqual([
      360,
      'Ended on 30 Jun 2027',
      false,
    ]);
  });

  test('missing history is named, and does not lower the rate', async () => {
    expect(await countGrant(history(day('2027-06-08')), grant, NOW)).toMatchObject({
      usedHours: 36,
      spending: { hoursPerDay: 12, days: 3 },
      caveats: ['Jobs from before 8 Jun 2027 may be missing until history is imported.'],
    });
  });

  test('they are checked, changed, kept over a restart, and removed', async () => {
    const first = startEngine();
    const { id: _, ...entered } = grant;
    const cluster = 'local';
    const refusal = (change) => failureOf(first.api.saveGrant({ cluster, grant: { ...entered, ...change } }));
    const { id } = await first.api.saveGrant({ cluster, grant: entered });
    expect(await refusal({ firstDay: '2027-06-30', lastDay: '2027-12-31' })).toMatchObject({
      field: 'firstDay',
    });
    expect(await refusal({ lastDay: '2027-02-30' })).toMatchObject({ field: 'lastDay' });
    expect(await refusal({ lastDay: '2027-05-31' })).toMatchObject({ field: 'lastDay' });
    expect(await refusal({ hours: -1 })).toMatchObject({ field: 'hours' });
    await first.api.saveGrant({ cluster, id, grant: { ...entered, hours: 300 } });
    await first.close();

    const { api } = startEngine({ folder: first.folder });
    expect(await api.listAllocations({ cluster })).toMatchObject({
      allocations: [{ id, limitHours: 300 }],
      notes: ['This machine holds no limit on hours that Jobdeck can read.'],
    });
    await api.removeGrant({ cluster, id });
    expect(await failureOf(api.saveGrant({ cluster, id, grant: entered }))).toMatchObject({
      code: 'not-found',
    });
  });
});

describe('cost', () => {
  function priced(request, allocations = [], described = {}, scheduler = { info: { hasQueue: false } }) {
    const description = { account: 'physics', cpus: 10, gpus: null, limitSeconds: 7200, ...described };
    const job = {
      input: planInput('true', request),
      plan: { description },
      chunk: { indexes: [[1, 3]], rest: [[4, 5]] },
    };
    return costOf(job, {
      charge: () => ({ ...plainCharge(description, scheduler), limitIds: ['a'] }),
      allocations,
    });
  }

  test('counts every task, part and retry', () => {
    expect(priced({})).toMatchObject({ runs: 5, summary: '100 CPU hours' });
    expect(priced({ resources: { maxParts: 3 } })).toMatchObject({ runs: 15, hours: { cpu: 300 } });
    const retry = { times: 2, on: ['timed_out'], timeFactor: 2 };
    expect(priced({ retry })).toMatchObject({ runs: 15, hours: { cpu: 700 } });
  });

  test('a figure without the site’s prices is not called the most, and meets its grant in any case', () => {
    const grant = limit({ leftHours: 99, kind: 'grant', period: { state: 'current' } });
    const cost = priced({}, [grant], { account: 'Physics' }, slurm);
    expect(costText(cost)).toBe('Can cost 100 CPU hours for 5 runs, or more.');
    expect(cost.warnings).toHaveLength(1);
    expect(priced({}, [grant], { account: 'Physics' }).warnings).toEqual([]);
  });

  test('without a time limit, it gives the price of an hour', () => {
    expect(priced({}, [limit({ enforcement: 'stop' })], { limitSeconds: null })).toMatchObject({
      hours: null,
      warnings: [],
      notes: ['It names no time limit. Each hour costs 50 CPU hours.'],
    });
  });

  test.for([
    [{ leftHours: 100 }, null],
    [{ leftHours: 99 }, 'holds further jobs and tasks'],
    [{ leftHours: 19 }, 'holds a job until'],
    [{ leftHours: 99, enforcement: 'stop' }, 'ends running jobs'],
    [{ leftHours: 0, resource: 'gpu' }, null],
    [{ leftHours: 0, id: 'another' }, null],
    [
      { leftHours: 99, kind: 'grant', enforcement: 'none', period: { state: 'current' } },
      'Your grant for physics has 99',
    ],
    [{ leftHours: 99, kind: 'grant', account: 'biology', period: { state: 'current' } }, null],
    [{ leftHours: 99, kind: 'grant', period: { state: 'over' } }, null],
  ])('against %o', ([more, words]) => {
    expect(priced({}, [limit(more)]).warnings).toEqual(words ? [expect.stringContaining(words)] : []);
  });
});
