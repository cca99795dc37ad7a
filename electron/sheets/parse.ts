// For a thread with a memory limit. Any other calls those of sheet.ts.
import { isUtf8 } from 'node:buffer';
import { JobdeckError } from '../../shared/model/failure.ts';
import { isWorkbook, type Sheet, sheetProblem, type WorksheetList } from '../../shared/model/sweep.ts';
import { delimitedCells } from './delimited.ts';
import { tableIn } from './table.ts';
import { type Worksheet, worksheetsIn } from './workbook.ts';

const COVER = /^\s*(read[ _-]?me|notes?|info(rmation)?|instructions?|about|cover|contents|legend)\s*$/i;

export interface WorksheetChoice {
  name?: string;
  /** A sentence on how to choose another, which differs between the form, the command line and a workflow. */
  how: string;
}

function namesOf(worksheets: Worksheet[]): string {
  return worksheets.map(({ name, isHidden }) => `“${name}”${isHidden ? ' (hidden)' : ''}`).join(', ');
}

/** The active one or else the first, but never a hidden one, and a cover only if there is no other. */
function usualAmong(worksheets: Worksheet[]): Worksheet | undefined {
  const visible = worksheets.filter(({ isHidden }) => !isHidden);
  const tables = visible.filter(({ name }) => !COVER.test(name));
  const candidates = tables.length > 0 ? tables : visible;
  return candidates.find(({ isActive }) => isActive) ?? candidates[0];
}

export function parseWorksheetList(bytes: Uint8Array, fileName: string): WorksheetList {
  const worksheets = worksheetsIn(bytes, fileName);
  return {
    worksheets: worksheets.map(({ name, isHidden }) => ({ name, isHidden })),
    usual: usualAmong(worksheets)?.name,
  };
}

function worksheetTable(worksheet: Worksheet): Sheet {
  const cells = worksheet.read();
  const sheet = tableIn(cells);
  return { ...sheet, warnings: [...sheet.warnings, ...cells.warnings] };
}

function workbookTable(worksheets: Worksheet[], { name, how }: WorksheetChoice): Sheet {
  if (worksheets.length === 0) return tableIn({ rows: [] });
  // A spreadsheet does not tell names apart by case either.
  const chosen =
    name === undefined
      ? usualAmong(worksheets)
      : worksheets.find((one) => one.name.toLowerCase() === name.toLowerCase());
  if (!chosen)
    throw sheetProblem(
      `No ${name === undefined ? 'visible worksheet' : `worksheet named “${name}”`} has any cells. The workbook has ${namesOf(worksheets)}.`,
      how,
    );
  const others = worksheets.filter((other) => other !== chosen);
  if (others.length === 0) return worksheetTable(chosen);
  try {
    const sheet = worksheetTable(chosen);
    const which = `The worksheet ${namesOf([chosen])} is read, not ${namesOf(others)}. ${how}`;
    return name === undefined ? { ...sheet, warnings: [which, ...sheet.warnings] } : sheet;
  } catch (error) {
    if (!(error instanceof JobdeckError)) throw error;
    throw sheetProblem(
      `Worksheet “${chosen.name}”: ${error.message}`,
      `${error.failure.nextStep} The workbook also has ${namesOf(others)}. ${how}`,
    );
  }
}

export function parseSheet(bytes: Uint8Array, fileName: string, choice: WorksheetChoice): Sheet {
  if (isWorkbook(fileName)) return workbookTable(worksheetsIn(bytes, fileName), choice);
  if (choice.name !== undefined)
    throw sheetProblem(`${fileName} is not a workbook, so it has no worksheets.`, 'Name no worksheet.');
  if (!isUtf8(bytes) || bytes.includes(0))
    throw sheetProblem(`${fileName} is not UTF-8 text.`, 'Save it as “CSV UTF-8”, or as an xlsx workbook.');
  return tableIn(delimitedCells(new TextDecoder().decode(bytes)));
}
