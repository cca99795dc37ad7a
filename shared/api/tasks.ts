// The tasks of an array, one by one, with a sweep's parameters.
import { z } from 'zod';
import { id, returns } from './call.ts';
import type { Values } from '../model/comparison.ts';
import { JOB_STATES, type Json, type Task } from '../model/job.ts';
import { MAX_SHEET_BYTES, type Sheet, type WorksheetList } from '../model/sweep.ts';

export const TASKS_PER_PAGE = 1000;

export const taskFilterSchema = z.strictObject({
  state: z.enum(JOB_STATES).optional(),
  /** A list such as `4,10-20`. */
  tasks: z.string().optional(),
  /** Each must hold: `name=value` for a parameter's exact value, or text that occurs in any of them. */
  where: z.array(z.string()).default([]),
});

export type TaskFilter = z.output<typeof taskFilterSchema>;

export interface SweepTask extends Task {
  index: number;
  /** In the order of `columns`. */
  cells: string[];
  /** What it wrote to `$JOBDECK_RESULTS`. */
  results: Json;
  /** Its results, and the last number of each series in its log. */
  values: Values;
}

export interface TaskPage {
  columns: string[];
  /** The most telling of the tasks' values. */
  valueColumns: string[];
  tasks: SweepTask[];
  /** How many match, on all pages. */
  total: number;
  /** Of those that match, the ones that have not ended, as `cancelTasks` takes them. */
  live: { tasks: string; count: number };
}

const filter = taskFilterSchema.default({ where: [] });
/** By a parameter or a value. Without it, tasks are in order of their numbers. */
const sort = z.strictObject({ column: z.string(), descending: z.boolean() }).optional();
export type TaskSort = z.output<typeof sort>;

const sheetFile = { fileName: z.string(), base64: z.string().max(MAX_SHEET_BYTES * 2) };

export const taskContract = {
  readSheet: returns<Sheet>()({ ...sheetFile, worksheet: z.string().optional() }),
  listWorksheets: returns<WorksheetList>()(sheetFile),
  listTasks: returns<TaskPage>()({ id, filter, sort, offset: z.int().min(0).default(0) }),
  /** Our number for a task that the scheduler writes like `6_2`. They differ where an array was split. */
  findTask: returns<number | null>()({ id, taskId: z.string() }),
  /** Parameters, outcome, usage and values as CSV. */
  exportTasks: returns<string>()({ id, filter, sort }),
};
