import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  countOf,
  formatRanges,
  includesIndex,
  intersect,
  parseRanges,
  soleIndex,
  subtract,
  unionOf,
} from '../../../shared/format/ranges.ts';

const options = { seed: 20_251_225, numRuns: 500 };
const spans = fc.array(
  fc.tuple(fc.nat(60), fc.nat(8)).map(([first, more]) => [first, first + more]),
  { minLength: 1 },
);
const ALL = Array.from({ length: 70 }, (_, index) => index);
const members = (ranges) =>
  ALL.filter((index) => ranges.some(([first, last]) => first <= index && index <= last));
const rangesOf = (indexes) => unionOf(indexes.map((index) => [index, index]));

test('ranges behave as the sets they stand for', async () => {
  await fc.assert(
    fc.asyncProperty(spans, spans, async (a, b) => {
      const [left, right] = [unionOf(a), unionOf(b)];
      expect(members(left)).toEqual(members(a));
      expect(countOf(left)).toBe(members(a).length);
      expect(ALL.filter((index) => includesIndex(left, index))).toEqual(members(a));
      expect(subtract(left, right)).toEqual(
        rangesOf(members(a).filter((index) => !members(b).includes(index))),
      );
      expect(intersect(left, right)).toEqual(
        rangesOf(members(a).filter((index) => members(b).includes(index))),
      );
      expect(parseRanges(formatRanges(left))).toEqual(left);
    }),
    options,
  );
});

test.for([
  ['1-9:4,12', '1,5,9,12'],
  ['4,0-2,3,3', '0-4'],
  ['1-4000000', '1-4000000'],
])('%s is %s', ([text, plain]) => {
  expect(formatRanges(parseRanges(text))).toBe(plain);
});

test.for(['', '1,', '9-1', '1-9:0', '-1', '1:2', '1,4,...', '1-99999999999:2'])(
  '%j is not a list of indexes',
  (text) => {
    expect(parseRanges(text)).toBeNull();
  },
);

test('only one index is a sole index', () => {
  expect(['0', '1-2', '1,3', ''].map((text) => soleIndex(parseRanges(text)))).toEqual([0, null, null, null]);
});
