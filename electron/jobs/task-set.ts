import {
  includesIndex,
  intersect,
  type Ranges,
  soleIndex,
  subtract,
  unionOf,
} from '../../shared/format/ranges.ts';
import type { TaskRecord } from '../store/records.ts';
import { newTask } from './task-facts.ts';

type Change = (task: TaskRecord) => TaskRecord;

export interface TaskUpdate {
  indexes: Ranges | null;
  change: Change;
}

const unchanged: Change = (task) => task;

/** Returns `before` if every item is the same, so that callers can tell by identity that nothing changed. */
export function sameOr<T>(before: T[], after: T[]): T[] {
  return before.length === after.length && before.every((item, position) => item === after[position])
    ? before
    : after;
}

function byFirstIndex(a: TaskRecord, b: TaskRecord): number {
  return (a.indexes?.[0]?.[0] ?? 0) - (b.indexes?.[0]?.[0] ?? 0);
}

type Group = TaskRecord & { indexes: Ranges };

/** The tasks of an array while updates are applied: single ones by index, waiting ones in groups. */
class ArrayTasks {
  readonly #singles = new Map<number, TaskRecord>();
  readonly #mentioned = new Set<TaskRecord>();
  readonly #now: number;
  #groups: Group[] = [];

  constructor(tasks: TaskRecord[], now: number) {
    this.#now = now;
    tasks.forEach((task) => this.#put(task));
  }

  updateSingles(updates: { index: number; change: Change }[]): void {
    for (const { index, change } of updates) {
      const indexes: Ranges = [[index, index]];
      const group = this.#groups.find((candidate) => includesIndex(candidate.indexes, index));
      this.#putMentioned(
        change(this.#singles.get(index) ?? (group ? { ...group, indexes } : newTask(indexes, this.#now))),
      );
    }
    const taken = unionOf(updates.map(({ index }) => [index, index]));
    this.#regroup((group) => this.#keepRest(group, taken));
  }

  updateRange(indexes: Ranges, change: Change): void {
    const known = unionOf([...this.#groups, ...this.#singles.values()].flatMap((task) => task.indexes ?? []));
    const singles = [...this.#singles].filter(([index]) => includesIndex(indexes, index));
    this.#regroup((group) => {
      const inside = intersect(group.indexes, indexes);
      const isWhole = subtract(group.indexes, indexes).length === 0;
      if (inside.length > 0) this.#putMentioned(change(isWhole ? group : { ...group, indexes: inside }));
      this.#keepRest(group, indexes);
    });
    // A range row stands for tasks that have not started, and may be older than a task's own row.
    for (const [, task] of singles) {
      const hasStarted = task.sighting?.state !== 'blocked' && (task.sighting?.startedAt || task.report);
      if (!this.#mentioned.has(task)) this.#putMentioned(hasStarted ? task : change(task));
    }
    const unknown = subtract(indexes, known);
    if (unknown.length > 0) this.#putMentioned(change(newTask(unknown, this.#now)));
  }

  all(changeOthers: Change): TaskRecord[] {
    return [...this.#singles.values(), ...this.#groups]
      .map((task) => (this.#mentioned.has(task) ? task : changeOthers(task)))
      .toSorted(byFirstIndex);
  }

  #regroup(visit: (group: Group) => void): void {
    const groups = this.#groups;
    this.#groups = [];
    groups.forEach(visit);
  }

  #keepRest(group: Group, removed: Ranges): void {
    if (intersect(group.indexes, removed).length === 0) return this.#put(group);
    const rest = { ...group, indexes: subtract(group.indexes, removed) };
    if (rest.indexes.length === 0) return;
    if (this.#mentioned.has(group)) this.#putMentioned(rest);
    else this.#put(rest);
  }

  #putMentioned(task: TaskRecord): void {
    this.#mentioned.add(task);
    this.#put(task);
  }

  #put(task: TaskRecord): void {
    const index = soleIndex(task.indexes);
    if (index !== null) this.#singles.set(index, task);
    else if (task.indexes) this.#groups.push(task as Group);
  }
}

/** Applies each update to the tasks it names, splitting groups as needed, and `changeOthers` to the rest. */
export function updateTasks(
  tasks: TaskRecord[],
  updates: TaskUpdate[],
  now: number,
  changeOthers = unchanged,
): TaskRecord[] {
  if (updates.length === 0) return sameOr(tasks, tasks.map(changeOthers));
  if (!updates.some(({ indexes }) => indexes) && !tasks[0]?.indexes) {
    return sameOr(tasks, [
      updates.reduce((task, { change }) => change(task), tasks[0] ?? newTask(null, now)),
    ]);
  }

  const array = new ArrayTasks(tasks, now);
  array.updateSingles(
    updates.flatMap(({ indexes, change }) => {
      const index = soleIndex(indexes);
      return index === null ? [] : [{ index, change }];
    }),
  );
  for (const { indexes, change } of updates) {
    // A row without indexes speaks for every task that has not started.
    const range = indexes ?? unionOf(tasks.flatMap((task) => task.indexes ?? []));
    if (soleIndex(indexes) === null) array.updateRange(range, change);
  }
  return sameOr(tasks, array.all(changeOthers));
}
