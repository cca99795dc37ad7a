import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactElement, type ReactNode, useRef } from 'react';

/** As `.data-table td` has it. */
const ROW_HEIGHT = 36;

interface VirtualTableProps<Row> {
  label: string;
  className?: string;
  header: ReactNode;
  rows: readonly Row[];
  renderRow: (row: Row) => ReactNode;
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
}: VirtualTableProps<Row>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- only matters under the React Compiler, which is not used
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  });
  const items = virtualizer.getVirtualItems();
  return (
    <div className={`scrolls ${className}`} ref={scroller}>
      <table className="data-table" aria-label={label} aria-rowcount={rows.length + 1}>
        <thead>
          <tr>{header}</tr>
        </thead>
        <tbody>
          <Spacer height={items[0]?.start ?? 0} />
          {items.map(({ index }) => renderRow(rows[index]!))}
          <Spacer height={virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0)} />
        </tbody>
      </table>
    </div>
  );
}
