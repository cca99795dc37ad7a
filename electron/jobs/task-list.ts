// Chooses among the tasks of an array, by number, state and parameter.
import type { TaskFilter } from '../../shared/api/tasks.ts';
import { indexesIn, intersect, parseRanges, type Ranges, soleIndex } from '../../shared/format/ranges.ts';
import { problem } from '../../shared/model/failure.ts';
import { taskIdIn } from '../../shared/model/job-search.ts';
import type { JobRecord } from '../store/records.ts';
import { ownNumbers } from './numbering.ts';
import { type Run, runOf } from './runs.ts';
import { partsOf, publicId, tasksOf } from './summary.ts';

/** A workflow keeps its own notes on a task in the last column. */
const shown = ({ own }: JobRecord, cells: string[] = []): string[] =>
  own?.request.partOf ? cells.slice(0, -1) : cells;
export const columnsOf = (job: JobRecord): string[] => shown(job, job.own?.request.sweep?.columns);
export const cellsOf = ({ job, task }: Run): string[] => shown(job, job.own?.request.sweep?.rows[task! - 1]);

/** Those of the job's tasks that a list such as `4,10-20` names. */
export function chosenTasks(job: JobRecord, tasks: string): Ranges {
  const all = tasksOf(partsOf(job));
  const chosen = intersect(all, parseRanges(tasks) ?? []);
  if (chosen.length > 0) return chosen;
  throw problem(
    'invalid',
    `Job ${publicId(job)} has no tasks “${tasks}”.`,
    'Name tasks of an array, like 4 or 10-20,31.',
    'tasks',
  );
}

/** Null where the job has no task that the scheduler writes so. */
export function taskNamed(job: JobRecord, taskId: string): number | null {
  const { array, index = 0 } = taskIdIn(taskId) ?? {};
  const submission = job.submissions.find(({ schedulerId }) => Number.parseInt(schedulerId ?? '') === array);
  const own = submission && ownNumbers(submission, [[index, index]]);
  return soleIndex(intersect(own ?? [], tasksOf(partsOf(job))));
}

function cellTest(job: JobRecord, term: string): (cells: string[]) => boolean {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(term) ?? [];
  if (name === undefined)
    return (cells) => cells.some((cell) => cell.toLowerCase().includes(term.toLowerCase()));
  const columns = columnsOf(job);
  const column = columns.indexOf(name);
  if (column >= 0) return (cells) => cells[column] === value;
  throw problem(
    'invalid',
    `Job ${publicId(job)} has no parameter ${name}.`,
    `Its parameters are: ${columns.join(', ') || 'none'}.`,
    'where',
  );
}

export function matchingRuns(job: JobRecord, { state, tasks, where }: TaskFilter): Run[] {
  const parts = partsOf(job);
  if (!parts[0]?.indexes)
    throw problem('invalid', `Job ${publicId(job)} has no tasks.`, 'Only arrays and sweeps do.');
  const chosen = tasks === undefined ? null : chosenTasks(job, tasks);
  const tests = where.map((term) => cellTest(job, term));
  return parts
    .filter(({ status }) => (state ?? status.state) === status.state)
    .flatMap((part) =>
      indexesIn(chosen ? intersect(part.indexes!, chosen) : part.indexes!).map((task) =>
        runOf(job, part, task),
      ),
    )
    .filter((run) => tests.every((test) => test(cellsOf(run))))
    .toSorted((a, b) => a.task! - b.task!);
}
