// Reads one worksheet's XML. Libraries for xlsx fill the rectangle or the ranges that a file names, however empty.
import { someOf } from '../../shared/format/words.ts';
import { refuseLargeTable, refuseManyRows } from '../../shared/model/sweep.ts';
import { type Epoch, instantText, type NumberFormat, numberText } from './cell-values.ts';
import { type Cells, isFilled, type Row, SLACK_ROWS } from './rows.ts';
import { type Attributes, isTrue, visitXml } from './xml.ts';

/** What a workbook's cells refer to by number. */
export interface Lookups {
  strings: string[];
  formats: NumberFormat[];
  epoch: Epoch;
}

/** `cells[n]` stands in column `columns[n]`. */
interface SparseRow extends Row {
  columns: number[];
}

/** From `A1` or `AB12`, counted from 1. */
function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; address.charCodeAt(at) >= 65; at++) column = column * 26 + (address.charCodeAt(at) % 32);
  return column;
}

function lettersOf(column: number): string {
  if (column <= 0) return '';
  return lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26));
}

/** XML cannot hold control characters, so a workbook spells them like `_x000D_`. */
const unescaped = (text: string): string =>
  text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

/** Gathers the text of a cell or a shared string, which may come in runs, without its phonetic hints. */
class TextGatherer {
  #text = '';
  #isReading = false;
  #isPhonetic = false;

  open(name: string): void {
    if (name === 'rPh') this.#isPhonetic = true;
    this.#isReading = (name === 'v' || name === 't') && !this.#isPhonetic;
  }

  readonly add = (text: string): void => {
    if (this.#isReading) this.#text += text;
  };

  close(name: string): void {
    if (name === 'rPh') this.#isPhonetic = false;
    this.#isReading = false;
  }

  take(): string {
    const text = this.#text;
    this.#text = '';
    return text.includes('_x') ? unescaped(text) : text;
  }
}

export function sharedStrings(xml: string): string[] {
  const strings: string[] = [];
  const gatherer = new TextGatherer();
  visitXml(xml, {
    open: (name) => gatherer.open(name),
    text: gatherer.add,
    close: (name) => (name === 'si' ? strings.push(gatherer.take()) : gatherer.close(name)),
  });
  return strings;
}

function cellText(stored: string, { t: type = 'n', s: style = '0' }: Attributes, lookups: Lookups): string {
  if (stored === '' || type === 'e') return '';
  if (type === 'n') return numberText(stored, lookups.formats[Number(style)], lookups.epoch);
  if (type === 'b') return isTrue(stored) ? 'TRUE' : 'FALSE';
  if (type === 'd') return instantText(stored);
  const text = type === 's' ? lookups.strings[Number(stored)] : stored;
  if (text === undefined) throw new Error('a cell’s text is missing');
  return text;
}

/** Leaves out the columns that hold nothing, so that a far cell costs no more than a near one. */
function compacted(rows: SparseRow[]): Cells {
  const used = new Set<number>();
  for (const { columns, cells } of rows)
    columns.forEach((column, at) => isFilled(cells[at]!) && used.add(column));
  refuseLargeTable(Math.max(0, rows.length - SLACK_ROWS), used.size, 0);
  const kept = [...used].toSorted((a, b) => a - b);
  const positions = new Map(kept.map((column, position) => [column, position]));
  return {
    letters: kept.map(lettersOf),
    rows: rows.map(({ number, isHidden, columns, cells: sparse }) => {
      const cells = kept.map(() => '');
      columns.forEach((column, at) => positions.has(column) && (cells[positions.get(column)!] = sparse[at]!));
      return { number, isHidden, cells };
    }),
  };
}

export function worksheetCells(xml: string, lookups: Lookups): Cells & { warnings: string[] } {
  const rows: SparseRow[] = [];
  const [errors, unsaved, merged]: [string[], string[], string[]] = [[], [], []];
  const gatherer = new TextGatherer();
  let row: SparseRow = { number: 0, columns: [], cells: [] };
  let cell: Attributes = {};
  let column = 0;
  let hasFormula = false;

  const closeCell = (): void => {
    const stored = gatherer.take();
    if (cell.t === 'e') errors.push(`${lettersOf(column)}${row.number} (${stored})`);
    else if (hasFormula && stored === '' && cell.t !== 'str')
      unsaved.push(`${lettersOf(column)}${row.number}`);
    const text = cellText(stored, cell, lookups);
    if (text === '') return;
    row.columns.push(column);
    row.cells.push(text);
  };

  visitXml(xml, {
    open: (name, attributes) => {
      gatherer.open(name);
      // A row or a cell that gives no place follows the one before.
      if (name === 'row') {
        const { r, hidden } = attributes();
        row = { number: Number(r) || row.number + 1, isHidden: isTrue(hidden), columns: [], cells: [] };
        column = 0;
      } else if (name === 'c') {
        cell = attributes();
        column = columnOf(cell.r ?? '') || column + 1;
        hasFormula = false;
      } else if (name === 'f') hasFormula = true;
      else if (name === 'mergeCell') {
        const { ref = '' } = attributes();
        // Within one row, it is mostly a title.
        if (new Set(ref.match(/\d+/g)).size > 1) merged.push(ref);
      }
    },
    text: gatherer.add,
    close: (name) => {
      gatherer.close(name);
      if (name === 'c') closeCell();
      else if (name === 'row' && row.cells.some(isFilled)) refuseManyRows(rows.push(row) - SLACK_ROWS);
    },
  });
  const warnings = [
    errors.length > 0 && `An error is read as an empty cell: ${someOf(errors)}.`,
    unsaved.length > 0 &&
      `A formula with no saved result is read as an empty cell: ${someOf(unsaved)}. Open the file in a spreadsheet and save it.`,
    merged.length > 0 && `Only the first row of merged cells gets their value: ${someOf(merged)}.`,
  ];
  return { ...compacted(rows), warnings: warnings.filter((warning) => warning !== false) };
}
