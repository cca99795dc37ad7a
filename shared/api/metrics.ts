// What goes on inside jobs: usage, the numbers in their logs, and their results.
import { z } from 'zod';
import type { Comparison, Values } from '../model/comparison.ts';
import { AXES, type Axis, type Curves, type Point } from '../model/curves.ts';
import type { Json } from '../model/job.ts';
import type { JobUsage } from '../model/usage.ts';
import { id, returns } from './call.ts';
import { taskFilterSchema } from './tasks.ts';

export interface JobCurves extends Curves {
  /** The task that this is about; null outside arrays. */
  task: number | null;
  results: Json;
  /** Its results, and then the last number of each series. */
  values: Values;
  /** What is missing, and why. */
  notice: string | null;
}

export interface ComparedCurves {
  axis: Axis;
  /** Those that some run has. */
  axes: Axis[];
  lines: { id: string; task: number | null; points: Point[] }[];
}

/** On each line, text with `{name}` for each number and `*` for anything. It replaces the usual ways of finding numbers. */
const pattern = z
  .string()
  .max(1000, 'must be at most 1,000 characters')
  .regex(/\{[^{}]+\}/, 'must have a name in braces where the number stands, as in “energy is {energy}”')
  .optional();

/** Without it, these never start a login, and give what is stored if there is none. */
const signIn = z.boolean().default(false);
const run = { id, task: z.int().min(0).optional(), signIn };
/** An array stands for those of its tasks that pass the filter. */
const runs = { ids: z.array(id).min(1), filter: taskFilterSchema.default({ where: [] }), pattern };

export const metricsContract = {
  readUsage: returns<JobUsage>()(run),
  readCurves: returns<JobCurves>()({ ...run, pattern }),
  /** Brings up to date the results and last values that `listTasks` gives. */
  readTaskValues: returns<{ notice: string | null }>()({ id, signIn }),
  compareRuns: returns<Comparison>()({ ...runs, signIn }),
  /** From what `compareRuns` has read. */
  compareCurves: returns<ComparedCurves>()({ ...runs, name: z.string(), axis: z.enum(AXES).optional() }),
};
