// Rows that may not be tasks, but could be: a sample can be called Total. They run, with a warning.
import { cited, filledIn, isFilled, isNumber, numbered, type Row } from './rows.ts';

const TOTALS = /^\s*((grand |sub-?)?totals?|sum|mean|average)\s*:?\s*$/i;

function aboutFirstRow(header: Row, body: Row[], setApart: Set<Row>): string[] {
  const first = body[0]!;
  if (first.cells.some(isNumber)) return [];
  if (setApart.has(first))
    return [
      `Row ${header.number} is taken as the header, and row ${first.number} as the first task. If row ${header.number} is a title, remove it.`,
    ];
  const below = body.slice(1, 20);
  const aboveNumbers = first.cells.filter((_, column) =>
    below.every(({ cells }) => isNumber(cells[column] ?? '')),
  );
  return below.length > 1 && aboveNumbers.some(isFilled)
    ? [
        `Row ${first.number} has text where the rows below have numbers. If it holds units, remove it; it runs as a task.`,
      ]
    : [];
}

/** `SRR123` and `SRR4567` have one shape, as have `a/x_1.fq` and `b/y_2.fq`. */
const shapeOf = (cell: string): string =>
  cell
    .trim()
    .replace(/\p{L}+/gu, 'a')
    .replace(/\d+/g, '0');

/** A list without a header would lose its first sample to one. Plain words could be either. */
function aboutHeader(header: Row, body: Row[]): string[] {
  const below = body.slice(0, 20);
  const isLikeValues = (name: string, column: number): boolean =>
    /[\d/]|\.\p{L}+$/u.test(name) &&
    below.filter(({ cells }) => shapeOf(cells[column] ?? '') === shapeOf(name)).length * 2 > below.length;
  return header.cells.some(isLikeValues)
    ? [
        `The header, ${cited([header])}, looks like the rows below it, and does not run. If it is a task, put a row of column names above it.`,
      ]
    : [];
}

export function doubtsAbout(header: Row, body: Row[], setApart: Set<Row>): string[] {
  const isLone = (row: Row): boolean => filledIn(row) === 1;
  const isMarked = (row: Row): boolean => row.cells[0]!.trimStart().startsWith('#');
  const areLoneFew = body.filter(isLone).length * 2 <= body.length;
  const areAllMarked = body.every(isMarked);
  const first = aboutFirstRow(header, body, setApart);
  const kindOf = (row: Row, position: number): string | null => {
    if (row.isHidden) return 'Hidden or filtered out';
    if (TOTALS.test(row.cells.find(isFilled)!)) return 'Perhaps totals';
    if (!areAllMarked && isMarked(row)) return 'Perhaps commented out';
    if (areLoneFew && isLone(row) && !(position === 0 && first.length > 0))
      return 'Perhaps a heading or a note';
    const lacksNumbers =
      setApart.has(row) && body[position - 1]?.cells.some(isNumber) && !row.cells.some(isNumber);
    return lacksNumbers ? 'Perhaps the start of another table' : null;
  };
  const doubted = body.flatMap((row, position) => {
    const kind = kindOf(row, position);
    return kind ? { kind, row, task: position + 1 } : [];
  });
  return [
    ...aboutHeader(header, body),
    ...first,
    ...Array.from(
      Map.groupBy(doubted, ({ kind }) => kind),
      ([kind, found]) => {
        const [rows, tasks] = [found.map(({ row }) => row), found.map(({ task }) => task)];
        const [runs, them] = found.length > 1 ? ['They run', 'them'] : ['It runs', 'it'];
        return `${kind}: ${cited(rows)}. ${runs} as ${numbered('task', tasks)} unless you delete ${them}.`;
      },
    ),
  ];
}
