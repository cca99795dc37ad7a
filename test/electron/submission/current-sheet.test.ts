import { expect, test } from 'vitest';
import { compareSheet } from '../../../electron/submission/current-sheet.ts';

const table = (text) => {
  const [columns, ...rows] = text.split(' ').map((row) => row.split(','));
  return { columns, rows };
};
const sweep = table('sample,rate a,1 b,2 c,3');
const rerunRow2 = (text) => compareSheet(sweep, table(text), [[2, 2]], false);

test('only the rows that run again take their current cells', () => {
  expect(rerunRow2('sample,rate a,9 b,5 c,3 d,4')).toEqual({
    sweep: table('sample,rate a,1 b,5 c,3'),
    differences: ['Row 2: rate was “2” and is “5”.'],
    notes: [
      'These rows of the sheet have changed, but are not run again: 1.',
      'These rows of the sheet are new, and no part of this job: 4.',
    ],
    obstacle: null,
  });
});

test.for([
  ['sample,rate c,3 b,2 a,1', 'rows have moved'],
  ['sample,rate a,1 new,0 b,2 c,3', 'rows have moved'],
  ['sample,rate a,1 c,3', 'Rows were removed'],
  ['sample,lr a,1 b,2 c,3', 'columns have changed'],
])('%s no longer fits the job’s tasks', ([text, cause]) => {
  expect(rerunRow2(text)).toMatchObject({ sweep, obstacle: expect.stringContaining(cause) });
});

test('a whole sweep can take other columns', () => {
  const now = table('sample,lr,seed a,1,7 b,2,7 c,3,7');
  expect(compareSheet(sweep, now, [[1, 3]], true)).toMatchObject({ sweep: now, obstacle: null });
});
