import { csvText } from '../../shared/format/csv.ts';
import { problem } from '../../shared/model/failure.ts';
import { elapsedAt, isFinal } from '../../shared/model/job.ts';
import { MEASUREMENT_NAMES, MEASUREMENTS } from '../../shared/model/measurements.ts';
import {
  formatRanges,
  indexesIn,
  intersect,
  parseRanges,
  type Ranges,
  unionOf,
} from '../../shared/format/ranges.ts';
import { type SweepTask, type TaskFilter, type TaskPage, TASKS_PER_PAGE } from '../../shared/api/tasks.ts';
import type { JobRecord } from '../store/records.ts';
import { taskOf } from './details.ts';
import { iso, type Part, partsOf, publicId } from './summary.ts';

interface Match {
  index: number;
  part: Part;
  cells: string[];
}

/** A workflow keeps its own notes on a task in the last column. */
const shown = ({ own }: JobRecord, cells: string[] = []): string[] =>
  own?.request.partOf ? cells.slice(0, -1) : cells;
const columnsOf = (job: JobRecord): string[] => shown(job, job.own?.request.sweep?.columns);

/** Those of the job's tasks that a list such as `4,10-20` names. */
export function chosenTasks(job: JobRecord, tasks: string): Ranges {
  const all = unionOf(partsOf(job).flatMap(({ indexes }) => indexes ?? []));
  const chosen = intersect(all, parseRanges(tasks) ?? []);
  if (chosen.length > 0) return chosen;
  throw problem(
    'invalid',
    `Job ${publicId(job)} has no tasks “${tasks}”.`,
    'Name tasks of an array, like 4 or 10-20,31.',
    'tasks',
  );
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

function matches(job: JobRecord, { state, tasks, where }: TaskFilter): Match[] {
  const parts = partsOf(job);
  if (!parts[0]?.indexes)
    throw problem('invalid', `Job ${publicId(job)} has no tasks.`, 'Only arrays and sweeps do.');
  const chosen = tasks === undefined ? null : chosenTasks(job, tasks);
  const tests = where.map((term) => cellTest(job, term));
  const rows = job.own?.request.sweep?.rows;
  return parts
    .filter(({ status }) => (state ?? status.state) === status.state)
    .flatMap((part) =>
      indexesIn(chosen ? intersect(part.indexes!, chosen) : part.indexes!).map((index) => ({
        index,
        part,
        cells: shown(job, rows?.[index - 1]),
      })),
    )
    .filter(({ cells }) => tests.every((test) => test(cells)))
    .toSorted((a, b) => a.index - b.index);
}

function sweepTask({ index, part, cells }: Match): SweepTask {
  return { ...taskOf({ ...part, indexes: [[index, index]] }), index, cells };
}

export function taskPage(job: JobRecord, filter: TaskFilter, offset: number): TaskPage {
  const found = matches(job, filter);
  const live = found.filter(({ part }) => !isFinal(part.status.state));
  return {
    columns: columnsOf(job),
    tasks: found.slice(offset, offset + TASKS_PER_PAGE).map(sweepTask),
    total: found.length,
    live: { tasks: formatRanges(unionOf(live.map(({ index }) => [index, index]))), count: live.length },
  };
}

// A parameter's name holds no space, so these cannot repeat one.
// prettier-ignore
const OUTCOME_COLUMNS = ['task state', 'task reason', 'exit code', 'scheduler id', 'task hosts', 'started at', 'ended at', 'elapsed seconds'];
const MEASURED_COLUMNS = MEASUREMENT_NAMES.map((name) => MEASUREMENTS[name].csvHeading);

export function tasksCsv(job: JobRecord, filter: TaskFilter): string {
  const now = Date.now();
  return csvText([
    ['task number', ...columnsOf(job), ...OUTCOME_COLUMNS, ...MEASURED_COLUMNS],
    ...matches(job, filter).map((match) => {
      const task = sweepTask(match);
      const { startedAt, endedAt } = match.part.status;
      const outcome = [
        task.state,
        task.reason,
        task.exitCode,
        task.schedulerId,
        task.hosts,
        iso(startedAt),
        iso(endedAt),
      ];
      return [
        task.index,
        ...task.cells,
        ...outcome,
        elapsedAt(task, now),
        ...MEASUREMENT_NAMES.map((name) => task[name]),
      ];
    }),
  ]);
}
