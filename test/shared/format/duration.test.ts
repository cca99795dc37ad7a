import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatClock, formatDuration, parseClock, parseDuration } from '../../../shared/format/duration.ts';

test.for([
  ['2-03:00:00', 183_600],
  ['03:00:00', 10_800],
  ['03:10.500', 190.5],
  ['1-12', 129_600],
  ['1-0:30', 88_200],
  ['90', null],
  ['UNLIMITED', null],
  ['1:2:3:4', null],
])('the clock form %s is %s seconds', ([text, seconds]) => {
  expect(parseClock(text)).toBe(seconds);
});

test.for([
  ['90', 5400],
  ['90s', 90],
  ['2h30', 9000],
  [' 1.5 Hours ', 5400],
  ['1d 12h', 129_600],
  ['48:00:00', 172_800],
])('%j is %i seconds', ([text, seconds]) => {
  expect(parseDuration(text)).toBe(seconds);
});

test.for(['', 'soon', '-5', '2 weeks', '1..5h', '5s3', '1e3', '1,5h'])('%j is not a time', (text) => {
  expect(parseDuration(text)).toBeNull();
});

test('what is shown reads back the same', async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(400 * 86_400), async (seconds) => {
      expect(parseClock(formatClock(seconds))).toBe(seconds);
      expect(parseDuration(formatDuration(seconds, 4))).toBe(seconds);
    }),
    { seed: 20_251_225 },
  );
});

test('a short form keeps two neighbouring units', () => {
  expect([-1, 59.9, 303, 3601, 129_659].map((seconds) => formatDuration(seconds))).toEqual([
    '0s',
    '59s',
    '5m 3s',
    '1h',
    '1d 12h',
  ]);
});
