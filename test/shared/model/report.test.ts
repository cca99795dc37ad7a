import { expect, test, vi } from 'vitest';
import { percentileOf } from '../../../shared/model/bins.ts';
import { reportCsv } from '../../../shared/model/report-csv.ts';
import { monthOf, spansOf } from '../../../shared/model/report-dates.ts';
import { reportPage } from '../../../shared/model/report-page.ts';
import { NO_HOURS } from '../../../shared/model/report.ts';

const HOURS = { ...NO_HOURS, cpuHours: 1234.56789, billingHours: 5, unbilledCpuHours: 1, runs: 2 };

test('months follow the calendar of the reader’s time zone', ({ onTestFinished }) => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(monthOf('2028-03-31', -1)).toEqual({ first: '2028-02-01', last: '2028-02-29' });
  expect(spansOf({ first: '2026-02-27', last: '2026-04-01' }, true)).toEqual(
    [
      ['2026-02', '02-26T23', '02-28T23'],
      ['2026-03', '02-28T23', '03-31T22'],
      ['2026-04', '03-31T22', '04-01T22'],
    ].map(([month, ...edges]) => {
      const [from, below] = edges.map((edge) => Date.parse(`2026-${edge}:00Z`));
      return { month, from, below };
    }),
  );
});

test.each([
  ['2026-02-02', '2026-02-01', 'later than the last'],
  ['', '2026-02-01', 'needs a first and a last day'],
  ['1026-01-01', '2026-02-01', 'at most 240 months'],
])('the dates %s to %s are refused', (first, last, message) => {
  expect(() => spansOf({ first, last }, true)).toThrow(message);
});

test('names stay text in a spreadsheet and on the page, and partial billing is not passed off as whole', () => {
  const name = '=1+1,"<script>';
  const report = {
    sources: [{ cluster: 'nova', user: 'ada', host: 'login1' }],
    rows: [
      { name, ...HOURS },
      { name: null, ...HOURS },
    ],
    total: HOURS,
    gaps: [{ cluster: 'a<b', kind: 'no-accounting' }],
  };
  expect(reportCsv(report.rows, ['name']).split('\r\n')[1]).toBe(`"'=1+1,""<script>",1234.5679,0,,2,0`);
  expect(reportCsv(report.rows, ['name'])).toContain('\n(deleted jobs),');
  const page = reportPage(report, monthOf('2026-03-01'), ['name'], { name });
  expect(page).not.toMatch(/<script|a<b/);
  for (const text of [
    '2026-03-01 to 2026-03-31',
    'Jobs of the user ada on nova (login1)',
    'may be too low',
    '1,235',
    'at least 5',
  ])
    expect(page).toContain(text);
});

test('percentiles are those of the sorted values', () => {
  for (let length = 1; length < 60; length++) {
    const values = Float64Array.from({ length }, (_, position) => (position * 37) % 11);
    const sorted = values.toSorted();
    expect(percentileOf(values, 50)).toBe((sorted[(length - 1) >> 1] + sorted[length >> 1]) / 2);
    expect(percentileOf(values, 100)).toBe(sorted.at(-1));
  }
});
