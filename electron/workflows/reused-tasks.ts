// Finds the earlier run in which a reused task did its work, for the way to its log.
import { includesIndex } from '../../shared/format/ranges.ts';
import type { RunTask } from '../../shared/model/workflow.ts';
import { idsOf } from './model.ts';
import type { WorkflowRun } from './run.ts';
import type { Runs } from './runs.ts';
import { taskOf } from './views.ts';

/** By mark. Each is loaded once, as a page of tasks is asked for again at every change. */
const earlierRuns = new WeakMap<WorkflowRun, Map<number, WorkflowRun | null>>();

function earlierRun(runs: Runs, run: WorkflowRun, mark: number): WorkflowRun | null {
  const known = earlierRuns.get(run) ?? new Map<number, WorkflowRun | null>();
  earlierRuns.set(run, known);
  if (!known.has(mark)) known.set(mark, runs.withMark(run, mark));
  return known.get(mark)!;
}

/** Null for a task that is not reused, and for one that was accepted, ran elsewhere, or whose run has been deleted. */
export function reusedFrom(runs: Runs, run: WorkflowRun, number: number, row: number): RunTask['reusedFrom'] {
  const step = run.plan.steps[number]!;
  const mark = step.reusedMarks?.find(({ rows }) => includesIndex(rows, row + 1))?.mark;
  const earlier = mark === undefined ? null : earlierRun(runs, run, mark);
  const numberThen = earlier?.plan.steps.findIndex(({ name }) => name === step.name) ?? -1;
  if (!earlier || numberThen < 0) return null;
  const id = idsOf(run.journal.sets, step)[row]!;
  const rowThen = idsOf(earlier.journal.sets, earlier.plan.steps[numberThen]!).indexOf(id);
  const task = rowThen < 0 ? null : taskOf(earlier, numberThen, rowThen);
  return task?.job && task.state === 'succeeded'
    ? { run: earlier.publicId, job: task.job, jobTask: task.jobTask }
    : null;
}
