import { expect, test } from 'vitest';
import { csvText } from '../../shared/csv.ts';
import { gridSheet, rowCommand } from '../../shared/sweep.ts';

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
  [['rate'], 'is not a parameter with values'],
  [['a = 1..1000', 'b = 1..1000'], 'limit of 200,000 rows'],
  [['a = 1..99999999999'], 'limit of 200,000 rows'],
  [['PATH = /tmp'], 'would set the variable PATH'],
])('%j is refused', (lines, message) => {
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
