// The files that a fan-out has when a run is planned.
import { plural } from '../../shared/format/words.ts';
import type { WorkingFolder } from './working-folder.ts';
import type { RowSet, Workflow } from './model.ts';
import type { ProjectFiles } from './project-files.ts';
import { fileRows } from './row-sets.ts';
import { comesWithUpload, matchesOnComputer } from './uploads.ts';

/** `project` is null where the working folder is the workflow's own. */
export async function listFiles(
  workflow: Workflow,
  files: NonNullable<RowSet['files']>,
  folder: WorkingFolder,
  project: ProjectFiles | null,
): Promise<Pick<RowSet, 'files' | 'rows'>> {
  const here = project ? matchesOnComputer(files.pattern, project) : [];
  if (workflow.steps[files.step]!.parents.length === 0 && here.length > 0)
    return { files, rows: fileRows(here) };
  const uploaded = Object.fromEntries(
    here.filter((path) => comesWithUpload(workflow, path)).map((path) => [path, project!.digest(path)]),
  );
  const there = (await folder.rowsMatching(files.pattern)).map(([path]) => path!);
  const paths = [...new Set([...there, ...Object.keys(uploaded)])];
  return { files: { ...files, uploaded }, rows: paths.length > 0 ? fileRows(paths) : null };
}

/** For the fan-outs that are to be listed again, `sets` has no rows. */
export function leftoverNotices({ steps, sets: listed }: Workflow, sets: RowSet[]): string[] {
  return listed.flatMap(({ files, rows }, number) => {
    if (!files || !rows || sets[number]!.rows) return [];
    const { length } = rows.filter(([path]) => !files.uploaded?.[path!]);
    return length === 0
      ? []
      : `${files.pattern} already matches ${plural(length, 'file')}. ${steps[files.step]!.name} runs for these too, unless its parents remove them.`;
  });
}
