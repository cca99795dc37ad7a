// Tells the header and the tasks from what stands around them. Whatever is left out gets a warning.
import { someOf } from '../../shared/format/words.ts';
import { cited, filledIn, isFilled, isNumber, type Row, widthOf } from './rows.ts';

const SAMPLED_ROWS = 20;

export interface Layout {
  header: Row | undefined;
  body: Row[];
  /** The rows that follow a blank one. */
  setApart: Set<Row>;
  warnings: string[];
  notes: string[];
}

const isHeading = (row: Row): boolean => /^\[.+\]$/.test(row.cells[0]!) && filledIn(row) === 1;
const mostOf = (rows: Row[], measure: (row: Row) => number): number =>
  rows.reduce((most, row) => Math.max(most, measure(row)), 0);

/** A sequencer's sample sheet keeps its table under `[Data]`, between other sections. */
function dataSection(rows: Row[]): { section: Row[] } & Pick<Layout, 'warnings' | 'notes'> {
  const headings = rows.filter(isHeading);
  const own = headings.find((row) => /^\[(BCLConvert_)?Data\]$/.test(row.cells[0]!));
  if (!own) return { section: rows, warnings: [], notes: [] };
  const next = headings[headings.indexOf(own) + 1];
  // The sections above it hold the run's settings, unless they are called data too.
  const others = headings.filter(
    (row) => row !== own && (row.number > own.number || row.cells[0]!.endsWith('Data]')),
  );
  const only = `Only the section ${own.cells[0]} is read`;
  return {
    section: rows.slice(rows.indexOf(own) + 1, next && rows.indexOf(next)),
    warnings: others.length > 0 ? [`${only}, not ${someOf(others.map((row) => row.cells[0]!))}.`] : [],
    notes: others.length > 0 ? [] : [`${only}.`],
  };
}

/** One row with a note beside it is wider than those above it too, but the rows under it are not. */
function startsTable(above: Row[], below: Row[]): boolean {
  if (above.length === 0) return true;
  const [width, length] = [mostOf(above, widthOf), mostOf(above, ({ cells }) => cells.length)];
  // Facts about a table come as a name and a value. Several rows with more are a table themselves.
  if (above.filter((row) => filledIn(row) > 2).length > 1) return false;
  const wider = below.filter((row) => widthOf(row) > width || row.cells.length > length);
  return wider.length > 0 && wider.length * 2 >= below.length;
}

/** Titles are narrower than the table, and stand alone, apart or as comments. */
function countTitles(rows: Row[], setApart: Set<Row>): number {
  const widest = mostOf(rows.slice(0, SAMPLED_ROWS), filledIn);
  const firstWide = rows.findIndex((row) => filledIn(row) === widest);
  const isComment = (row: Row): boolean =>
    /^#(\s|#)/.test(row.cells[0]!) && (filledIn(row) < widest || widest === 1);
  const isAlone = (row: Row): boolean => filledIn(row) === 1 && isFilled(row.cells[0]!) && widest > 1;
  const afterTitles = (start: number): number =>
    rows.findIndex((row, position) => position >= start && !isComment(row) && !isAlone(row));
  const afterGaps = rows
    .slice(0, firstWide + 1)
    .flatMap((row, position) => (setApart.has(row) && !row.cells.some(isNumber) ? position : []));
  const header = [...afterGaps.toReversed(), 0].map(afterTitles).find(
    (position) =>
      position >= 0 &&
      startsTable(
        rows.slice(0, position).filter((row) => !isComment(row)),
        rows.slice(position + 1, position + 1 + SAMPLED_ROWS),
      ),
  );
  return Math.max(0, header ?? rows.findIndex((row) => !isComment(row)));
}

/** A `#` may also start a value, such as a colour, so a row that fills more cells stays. QIIME's directives fill them all. */
function isRemark(row: Row, header: Row): boolean {
  const first = row.cells[0]!.trimStart();
  return first.startsWith('#q2:') || (first.startsWith('#') && filledIn(row) === 1 && filledIn(header) > 1);
}

export function layoutOf(rows: Row[]): Layout {
  const { section, warnings, notes } = dataSection(rows);
  const setApart = new Set(section.filter((row, at) => at > 0 && row.number > section[at - 1]!.number + 1));
  const titles = section.slice(0, countTitles(section, setApart));
  const [header, ...below] = section.slice(titles.length);
  if (!header) return { header, body: [], setApart, warnings, notes };
  const remarks = below.filter((row) => isRemark(row, header));
  if (titles.length > 0)
    warnings.push(`Row ${header.number} is taken as the header, which leaves out ${cited(titles)}.`);
  if (remarks.length > 0) warnings.push(`Comments are left out: ${cited(remarks)}.`);
  return { header, body: below.filter((row) => !isRemark(row, header)), setApart, warnings, notes };
}
