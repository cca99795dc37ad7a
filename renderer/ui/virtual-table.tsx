import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactElement, type ReactNode, useEffect, useRef } from 'react';

/** As `.data-table td` has it. */
const ROW_HEIGHT = 36;
const NEAR_END_ROWS = 30;

interface VirtualTableProps<Row> {
  label: string;
  className?: string;
  header: ReactNode;
  rows: readonly Row[];
  renderRow: (row: Row, position: number) => ReactNode;
  /** In pixels; a narrower space scrolls sideways. */
  minWidth?: number;
  /** It goes back to its top when this changes. */
  scrollKey?: string;
  onNearEnd?: () => void;
  /** For rows without controls, which the keyboard could not scroll to otherwise. */
  isFocusable?: boolean;
}

function Spacer({ height }: { height: number }): ReactNode {
  return (
    height > 0 && (
      <tr className="spacer" style={{ height }} aria-hidden>
        <td aria-hidden />
      </tr>
    )
  );
}

/** A real table of which only the rows in view exist. */
export function VirtualTable<Row>({
  label,
  className = '',
  header,
  rows,
  renderRow,
  minWidth,
  scrollKey,
  onNearEnd,
  isFocusable = false,
}: VirtualTableProps<Row>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- only matters under the React Compiler, which is not used
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 5,
  });
  const items = virtualizer.getVirtualItems();
  const isNearEnd = (items.at(-1)?.index ?? 0) >= rows.length - NEAR_END_ROWS;
  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [scrollKey]);
  useEffect(() => (isNearEnd ? onNearEnd?.() : undefined), [isNearEnd, onNearEnd]);
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a scrolling region
    <div className={`scrolls ${className}`} ref={scroller} tabIndex={isFocusable ? 0 : undefined}>
      <table className="data-table" style={{ minWidth }} aria-label={label} aria-rowcount={rows.length + 1}>
        <thead>
          <tr>{header}</tr>
        </thead>
        <tbody>
          <Spacer height={items[0]?.start ?? 0} />
          {items.map(({ index }) => renderRow(rows[index]!, index))}
          <Spacer height={virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0)} />
        </tbody>
      </table>
    </div>
  );
}
