import { csvText } from '../format/csv.ts';
import { DIMENSION_WORDS, HOURS_HEADINGS } from './report-words.ts';
import type { Dimension, ReportRow } from './report.ts';

const rounded = (hours: number): number => Number(hours.toFixed(4));

/** It has no row of totals, which a spreadsheet would add to the rest. Billing hours are empty unless all are known. */
export function reportCsv(rows: ReportRow[], by: Dimension[]): string {
  const headings = [
    ...by.map((dimension) => DIMENSION_WORDS[dimension].heading),
    ...Object.values(HOURS_HEADINGS),
    'Runs started',
    'Runs not measured',
  ];
  const cellsOf = (row: ReportRow): (string | number | null)[] => [
    ...by.map((dimension) => row[dimension] ?? DIMENSION_WORDS[dimension].none),
    rounded(row.cpuHours),
    rounded(row.gpuHours),
    row.unbilledCpuHours > 0 ? null : rounded(row.billingHours),
    row.runs,
    row.unmeasuredRuns,
  ];
  // Without the byte-order mark, Excel garbles every letter beyond ASCII.
  return `\uFEFF${csvText([headings, ...rows.map(cellsOf)])}`;
}
