// Turns `foreach` into rows.
import { posix } from 'node:path';
import { problem } from '../../shared/model/failure.ts';
import {
  charactersIn,
  gridSheet,
  MAX_SHEET_BYTES,
  refuseLargeTable,
  refuseLongRows,
  refuseManyRows,
  type Sheet,
  variablesFor,
} from '../../shared/model/sweep.ts';
import { parseSheet } from '../sheets/parse.ts';
import type { StepEntry } from './file-schema.ts';
import type { ProjectFiles } from './project-files.ts';

export type Foreach = NonNullable<StepEntry['foreach']>;

/** Null unless it fans out over files. */
export function filesIn(foreach: Foreach): { pattern: string; columns: string[] } | null {
  if (typeof foreach === 'string' || Array.isArray(foreach) || typeof foreach.files !== 'string') return null;
  const { files, as = 'file', ...others } = foreach;
  const [other] = Object.keys(others);
  if (other !== undefined || typeof as !== 'string')
    throw problem(
      'invalid',
      `“${other ?? 'as'}” does not go with “files” in this form.`,
      'Write it like { files: parts/*.txt, as: part }.',
    );
  if (/\*\*|\{[^}]*,/.test(files))
    throw problem(
      'invalid',
      `“${files}” holds ** or {a,b}, which a fan-out does not take.`,
      'Use *, ? and [ab], with a * for each level of folders.',
    );
  return { pattern: files, columns: variablesFor([as, `${as}_stem`], 'foreach') };
}

export function fileRows(paths: string[]): string[][] {
  return paths
    .toSorted(new Intl.Collator('en', { numeric: true }).compare)
    .map((path) => [path, posix.parse(path).name]);
}

function listSheet(items: (string | Record<string, string>)[]): Sheet {
  refuseManyRows(items.length);
  const records = items.map((item) => (typeof item === 'string' ? { item } : item));
  const names = Object.keys(records[0] ?? {});
  if (names.length === 0) throw problem('invalid', 'The list is empty.', 'Give it an item for each task.');
  const odd = records.findIndex(
    (record) =>
      Object.keys(record).length !== names.length || names.some((name) => !Object.hasOwn(record, name)),
  );
  if (odd >= 0)
    throw problem(
      'invalid',
      `Item ${odd + 1} has other keys than the first.`,
      `Give each item ${names.join(', ')}.`,
    );
  const rows = records.map((record) => names.map((name) => record[name]!));
  refuseLargeTable(rows.length, names.length, charactersIn(rows));
  const columns = variablesFor(names, 'foreach');
  refuseLongRows({ columns, rows });
  return { columns, rows, warnings: [], notes: [] };
}

/** For all but files. Throws for what gives no rows. */
export async function sheetOf(foreach: Foreach, project: ProjectFiles): Promise<Sheet> {
  if (typeof foreach === 'string') {
    if (/[*?]/.test(foreach))
      throw problem(
        'invalid',
        `“${foreach}” is a pattern, not a sheet.`,
        `Write foreach: { files: "${foreach}" }.`,
      );
    return parseSheet(project.read(foreach, MAX_SHEET_BYTES), foreach, {
      how: 'To read another, save the workbook with that one in view.',
    });
  }
  if (Array.isArray(foreach)) return listSheet(foreach);
  const quoted = (value: string): string => `"${value.replaceAll('"', '""')}"`;
  const lines = Object.entries(foreach).map(
    ([name, values]) => `${name}=${typeof values === 'string' ? values : values.map(quoted).join(',')}`,
  );
  return lines.length > 0 ? gridSheet(lines, false) : listSheet([]);
}
