import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactElement } from 'react';

export interface ColumnSort {
  column: string;
  descending: boolean;
}

const SAMPLED_ROWS = 100;

/** Rising, then falling, then back to the table's own order. */
export function nextColumnSort(sort: ColumnSort | undefined, column: string): ColumnSort | undefined {
  if (sort?.column !== column) return { column, descending: false };
  return sort.descending ? undefined : { column, descending: true };
}

/** In pixels, for a column whose title and cells are users' text. */
export function widthForText<Row>(title: string, rows: Row[], textOf: (row: Row) => string): number {
  const longest = Math.max(title.length + 1, ...rows.slice(0, SAMPLED_ROWS).map((row) => textOf(row).length));
  return Math.round(Math.min(longest, 32) * 7.6 + 26);
}

interface SortHeadingProps {
  column: string;
  title?: string;
  width: number | undefined;
  isNumber?: boolean;
  className?: string;
  sort: ColumnSort | undefined;
  /** Null for a column that cannot be sorted by. */
  onSort: (() => void) | null;
}

export function SortHeading({
  column,
  title = column,
  width,
  isNumber,
  className,
  sort,
  onSort,
}: SortHeadingProps): ReactElement {
  const isSorted = sort?.column === column;
  const Arrow = sort?.descending ? ArrowDown : ArrowUp;
  return (
    <th
      className={className ?? (isNumber ? 'right' : undefined)}
      style={{ width }}
      aria-sort={isSorted ? (sort.descending ? 'descending' : 'ascending') : undefined}
    >
      {onSort ? (
        <button type="button" className="plain-button sort-button" onClick={onSort}>
          {title}
          {isSorted && <Arrow size={12} aria-hidden />}
        </button>
      ) : (
        title
      )}
    </th>
  );
}
