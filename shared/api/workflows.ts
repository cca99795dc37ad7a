import { z } from 'zod';
import { callerEnvironment, cluster, id, returns } from './call.ts';
import { computerPathSchema } from '../model/files.ts';
import { keySchema, singleLine, variableName } from '../model/request.ts';
import {
  type Forecast,
  MAX_WORKFLOW_BYTES,
  type Run,
  type RunSummary,
  type RunTask,
  TASK_STATES,
  type WorkflowCheck,
} from '../model/workflow.ts';

const path = computerPathSchema;
const text = z.string().max(MAX_WORKFLOW_BYTES, 'must be at most 1 MB');
/** The `digest` of the forecast that the user has agreed to. */
const expected = z.string().optional();
const steps = z.array(z.string()).default([]);

export const runOptionsSchema = z.strictObject({
  path,
  cluster,
  detach: z.boolean().default(false),
  workdir: singleLine.optional(),
  /** Replaces values of the file's `env`. */
  env: z.record(variableName, z.string()).default({}),
  /** Steps to run even if they could be reused; `*` is all. */
  force: steps,
  /** Steps whose existing outputs count as their result; `*` is all. */
  accept: steps,
});
export type RunOptions = z.output<typeof runOptionsSchema>;

export const workflowContract = {
  /** Null if there is no such file. */
  readWorkflow: returns<string | null>()({ path }),
  /** Refused unless the file still holds `replaces`, or with null does not exist. */
  saveWorkflow: returns<null>()({ path, text, replaces: text.nullable() }),
  /** Reads the sheets and scripts that it names. No cluster is contacted. */
  checkWorkflow: returns<WorkflowCheck>()({ path, text }),
  workflowSchema: returns<Record<string, unknown>>()({}),
  /** A dry run: looks at the cluster's files, and changes nothing. */
  planWorkflow: returns<Forecast>()(runOptionsSchema.shape),
  /** The same key gives the same run, as does an unchanged workflow that is still running. */
  runWorkflow: returns<Run>()({ key: keySchema, callerEnvironment, expected, ...runOptionsSchema.shape }),
  planRerun: returns<Forecast>()({ id, force: steps }),
  /** Reads the file again, and runs what has not succeeded, and the steps of `force`. */
  rerunWorkflow: returns<Run>()({ key: keySchema, id, force: steps, callerEnvironment, expected }),
  /** The latest first. With `revision`, these two wait until there is a newer one. */
  listRuns: returns<{ runs: RunSummary[]; revision: number }>()({ revision: z.number().optional() }),
  showRun: returns<Run>()({ id, revision: z.number().optional() }),
  listRunTasks: returns<{ tasks: RunTask[]; total: number }>()({
    id,
    step: z.string(),
    state: z.enum(TASK_STATES).optional(),
    offset: z.int().min(0).default(0),
    limit: z.int().min(1).max(1000).default(100),
  }),
  controlRun: returns<Run>()({ id, action: z.enum(['pause', 'resume', 'cancel']) }),
  /** Forgets an ended run. Its jobs, its files and what can be reused stay. */
  deleteRun: returns<null>()({ id }),
};
