import { expect, test } from 'vitest';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { nextChunk } from '../../../electron/submission/array-chunk.ts';

test('2,500 rows under MaxArraySize 1001 go as three arrays with low indexes', () => {
  const site = { traits: { maxArraySize: '1001' } };
  const pieces = [];
  for (let rest = [[1, 2500]]; rest.length > 0; { rest } = pieces.at(-1))
    pieces.push(nextChunk(rest, [], slurm.arrays, site, true));
  expect(pieces.map(({ indexes, schedulerIndexes }) => [indexes, schedulerIndexes].join(' as '))).toEqual([
    '1,1000 as 1,1000',
    '1001,2000 as 1,1000',
    '2001,2500 as 1,500',
  ]);
});
