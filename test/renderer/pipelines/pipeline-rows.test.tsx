import { expect, test } from 'vitest';
import { rowsOf } from '../../../renderer/jobs/job-groups.ts';
import { membershipOf } from '../../../renderer/pipelines/membership.ts';
import { foldPipelines } from '../../../renderer/pipelines/pipeline-rows.tsx';

const jobs = ['j5', 'j4', 'j3', 'j2', 'j1'].map((id) => ({ id, name: id }));
const steps = [{ name: 'align', jobIds: ['j2', 'j4'], samples: ['liver', null] }];

function shown(pipeline, ...open) {
  const members = membershipOf([
    { id: 'p1', isGrouped: true, head: { id: 'j1', isGuess: false }, steps, ...pipeline },
  ]);
  const rows = foldPipelines(jobs, members, new Set(open), (others) =>
    rowsOf(others, 'none', new Set(), new Map()),
  );
  return rows.map((row) => row.job?.name ?? row.key);
}

test('a pipeline stands where its first job would, and opens into its head, its steps and their samples', () => {
  expect(shown({})).toEqual(['j5', 'p1', 'j3']);
  expect(shown({}, 'p1', 'p1 align')).toEqual(['j5', 'p1', 'j1 (head job)', 'p1 align', 'j4', 'liver', 'j3']);
});

test('a guessed head keeps its row, and so do the jobs of a grouping that was undone', () => {
  expect(shown({ head: { id: 'j1', isGuess: true } })).toEqual(['j5', 'p1', 'j3', 'j1']);
  expect(shown({ isGrouped: false })).toEqual(['j5', 'j4', 'j3', 'j2', 'j1']);
});
