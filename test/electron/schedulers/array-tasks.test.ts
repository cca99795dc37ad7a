import { expect, test } from 'vitest';
import { schedulersNamed } from '../../../electron/schedulers/registry.ts';
import { planInput, scriptWith } from '../../support/plan-input.ts';

test.for([
  [
    'slurm',
    '#SBATCH --array=0-90:10%2',
    'SLURM_ARRAY_TASK_MIN=0 SLURM_ARRAY_TASK_MAX=90 SLURM_ARRAY_TASK_STEP=10 SLURM_ARRAY_TASK_COUNT=10',
  ],
  ['sge', '#$ -t 1-100:10', 'SGE_TASK_FIRST=1 SGE_TASK_LAST=91 SGE_TASK_STEPSIZE=10'],
  ['lsf', '#BSUB -J "a[1-9:2]"', 'LSB_JOBINDEX_END=9 LSB_JOBINDEX_STEP=2'],
])('on %s, tasks of “%s” that run again see the bounds of the whole array', ([kind, directive, bounds]) => {
  const [driver] = schedulersNamed(kind);
  const preludeOf = (directives, array) =>
    driver.plan(planInput(scriptWith(directives), { array })).prelude ?? [];
  const array = { indexes: [[1, 1]], throttle: null };
  expect(preludeOf(directive, array)).toContain(`export ${bounds}`);
  // The first run and a sweep keep what the scheduler sets.
  for (const lines of [preludeOf(directive, null), preludeOf('', array)])
    expect(lines.join()).not.toContain(bounds.split('=')[0]);
});
