// Reads sheets on another thread, so that no file can stall or end this one.
import type { FileTable } from '../../shared/api/file-actions.ts';
import { refuseLargeSheet, type Sheet, sheetProblem, type WorksheetList } from '../../shared/model/sweep.ts';
import { LimitedThreads } from '../threads/limited.ts';
import type { WorksheetChoice } from './parse.ts';
import type { SheetFunctions } from './sheet-thread.ts';

const READ_SECONDS = 120;

const threads = new LimitedThreads<SheetFunctions>('sheet-thread');

function limitsFor(fileName: string): Parameters<typeof threads.use>[0] {
  return {
    seconds: READ_SECONDS,
    refusal: (limit) =>
      sheetProblem(
        `Reading ${fileName} takes more than the limit of ${limit}.`,
        'Copy just the rows and columns that you need into a new file, or split it.',
      ),
  };
}

/** Of a CSV, TSV or xlsx file. */
export async function readSheet(
  bytes: Uint8Array,
  fileName: string,
  choice: WorksheetChoice,
): Promise<Sheet> {
  refuseLargeSheet(bytes.length);
  return threads.use(limitsFor(fileName), (thread) => thread.parseSheet(bytes, fileName, choice));
}

export async function listWorksheets(bytes: Uint8Array, fileName: string): Promise<WorksheetList> {
  refuseLargeSheet(bytes.length);
  return threads.use(limitsFor(fileName), (thread) => thread.parseWorksheetList(bytes, fileName));
}

/** Of the first bytes of a CSV or TSV file that has `size` in all. */
export function previewTable(bytes: Uint8Array, path: string, size: number): Promise<FileTable> {
  return threads.use(limitsFor(path), (thread) => thread.parsePreview(bytes, path, size));
}
