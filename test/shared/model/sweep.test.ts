import { expect, test } from 'vitest';
import { csvText } from '../../../shared/format/csv.ts';
import { gridSheet, rowCommand } from '../../../shared/model/sweep.ts';

test('a grid gives every combination, the last parameter changing fastest', () => {
  expect(gridSheet(['rate = 0.10, 1e-3', 'seed=08..10'], false)).toMatchObject({
    columns: ['rate', 'seed'],
    rows: [
      ['0.10', '08'],
      ['0.10', '09'],
      ['0.10', '10'],
      ['1e-3', '08'],
      ['1e-3', '09'],
      ['1e-3', '10'],
    ],
  });
});

test('a list pairs values, repeats a lone one, and takes quoted commas', () => {
  expect(gridSheet(['a = 1, 2', 'b = "x, ""y""", z', 'c = same'], true).rows).toEqual([
    ['1', 'x, "y"', 'same'],
    ['2', 'z', 'same'],
  ]);
  expect(() => gridSheet(['a = 1, 2, 3', 'b = 1, 2'], true)).toThrow('b has 2 values, where another has 3.');
});

test.each([
  ['-2..2', '-2 -1 0 1 2'],
  ['-1..-3', '-1 -2 -3'],
  ['-01 .. +01', '-01 00 01'],
  ['"1..2", ../a, v1..v2', '1..2 ../a v1..v2'],
])('the values %s are %s', (text, values) => {
  expect(gridSheet([`a = ${text}`], false).rows.join(' ')).toBe(values);
});

test.each([
  [['a = 0.1..0.5'], 'is not a range from one whole number to another'],
  [['a = 0..10..2'], 'is not a range from one whole number to another'],
  [[`a = x, ${'x'.repeat(200_000)}`], 'Row 2: a is longer than the limit of 128 KB'],
  [['rate'], 'is not a parameter with values'],
  [['a = 1..1000', 'b = 1..1000'], 'limit of 200,000 rows'],
  [['a = 1..99999999999'], 'limit of 200,000 rows'],
  [['a = 1..200000', ...Array.from({ length: 100 }, (_, at) => `b${at} = x`)], 'limit of 20,000,000 cells'],
  [['a = 1..200000', `b = ${'x'.repeat(1000)}`], 'limit of 200,000,000 characters'],
  [['PATH = /tmp'], 'would set the variable PATH'],
])('a bad or huge grid is refused (%#)', (lines, message) => {
  expect(() => gridSheet(lines, false)).toThrow(message);
});

test('a row’s command quotes its cells', () => {
  expect(rowCommand({ columns: ['a'], rows: [['1'], ['$(x) y']] }, 2, ['./run.sh'])).toBe(
    "a='$(x) y' ./run.sh",
  );
});

test('an export holds no live formula, and leaves numbers as they are', () => {
  expect(csvText([['=1+1', ' @x', '-2+cmd', '+A1\nb', '-0.5', '007', null, 3]])).toBe(
    `"'=1+1","' @x","'-2+cmd","'+A1\nb",-0.5,007,,3\r\n`,
  );
});
