// The tasks of an array, one by one, with a sweep's parameters.
import { z } from 'zod';
import { id, returns } from './call.ts';
import { JOB_STATES, type Task } from '../model/job.ts';
import { MAX_SHEET_BYTES, type Sheet, type WorksheetList } from '../model/sweep.ts';

export const TASKS_PER_PAGE = 1000;

const taskFilterSchema = z.strictObject({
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
}

export interface TaskPage {
  columns: string[];
  tasks: SweepTask[];
  /** How many match, on all pages. */
  total: number;
  /** Of those that match, the ones that have not ended, as `cancelTasks` takes them. */
  live: { tasks: string; count: number };
}

const filter = taskFilterSchema.default({ where: [] });
const sheetFile = { fileName: z.string(), base64: z.string().max(MAX_SHEET_BYTES * 2) };

export const taskContract = {
  readSheet: returns<Sheet>()({ ...sheetFile, worksheet: z.string().optional() }),
  listWorksheets: returns<WorksheetList>()(sheetFile),
  listTasks: returns<TaskPage>()({ id, filter, offset: z.int().min(0).default(0) }),
  /** Parameters, outcome and usage as CSV. */
  exportTasks: returns<string>()({ id, filter }),
};
