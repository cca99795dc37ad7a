// When steps were at work in the workflow's own folder, which tells their files from the user's.
import type { Workflow } from './model.ts';
import type { ProjectFiles } from './project-files.ts';
import { recordPath, type TaskRecords } from './task-records.ts';

/**
 * `records` are those in the project's folder. A run lasted from its mark until its last record was written.
 * A task that was killed wrote none at its end, so `runEnds` has to tell.
 */
export function runTimes(
  workflow: Workflow,
  records: TaskRecords,
  project: ProjectFiles,
  runEnds: Map<number, number>,
): [number, number][] {
  const ends = new Map<number, number>();
  for (const [name, own] of records)
    for (const [id, { mark, status, why }] of own) {
      if (why === 'accepted') continue;
      const end =
        (status === 'started' ? runEnds.get(mark) : undefined) ??
        project.stat(recordPath(workflow, { name }, id))?.mtimeMs;
      ends.set(mark, Math.max(ends.get(mark) ?? 0, end ?? 0));
    }
  const marks = [...ends.keys()].toSorted((a, b) => a - b);
  return marks.map((mark, at) => [mark, Math.min(ends.get(mark)!, marks[at + 1] ?? Infinity)]);
}
