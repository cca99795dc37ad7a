import './jobs.css';
import { useElementSize } from '@mantine/hooks';
import { X } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactElement,
  type ReactNode,
  useCallback,
  useEffect,
  useMemo,
  useRef,
} from 'react';
import type { ColumnKey } from '../../shared/api/dashboard.ts';
import type { Job } from '../../shared/model/job.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { SortHeading } from '../ui/sort-heading.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import { JobActions } from './job-actions.tsx';
import { COLUMNS, fittingColumns, inOrder, SELECT_WIDTH, widthOf } from './job-columns.tsx';
import type { TableRow } from './job-groups.ts';
import type { Sort } from './job-query.ts';
import { cellClass, GroupLine, JobLine, SelectBox } from './job-rows.tsx';
import { selectOnly, setSelected, useJobs } from './jobs-store.ts';

const SCROLLBAR_WIDTH = 12;

interface JobTableProps {
  label: string;
  /** All that is shown, also inside closed groups. */
  jobs: Job[];
  rows: TableRow[];
  /** Without a choice, as many of `defaultColumns` as fit. */
  chosenColumns: ColumnKey[] | null;
  defaultColumns: ColumnKey[];
  sort: Sort;
  /** Null for a column that cannot be sorted by. */
  sorterOf: (key: ColumnKey) => (() => void) | null;
  /** The table goes back to its top when this changes. */
  queryKey: string;
  onNearEnd?: () => void;
  /** Where more jobs match than have been read. */
  selectAll?: () => void;
  empty: ReactNode;
  footer: ReactNode;
}

/** Up and down go to the same control of the next row. */
function moveBetweenRows(event: KeyboardEvent): void {
  if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
  const target = event.target as HTMLElement;
  const row = target.closest('tbody > tr');
  if (!row) return;
  event.preventDefault();
  const next = event.key === 'ArrowDown' ? row.nextElementSibling : row.previousElementSibling;
  const control =
    (target.matches('input') && next?.querySelector('input')) ||
    next?.querySelector<HTMLElement>('.job-name');
  control?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: 'nearest' });
}

/** With Shift, everything from the row ticked last. */
function useSelect(rows: TableRow[]): (job: Job, isSelected: boolean, isRange: boolean) => void {
  const shown = useRef(rows);
  const lastId = useRef('');
  useEffect(() => void (shown.current = rows), [rows]);
  return useCallback(({ id }, isSelected, isRange) => {
    const ids = shown.current.flatMap((row) => (row.kind === 'job' ? row.key : []));
    const [from, to] = [ids.indexOf(lastId.current), ids.indexOf(id)];
    setSelected(
      isRange && from >= 0 ? ids.slice(Math.min(from, to), Math.max(from, to) + 1) : [id],
      isSelected,
    );
    lastId.current = id;
  }, []);
}

function Footer({ jobs, children }: { jobs: Job[]; children: ReactNode }): ReactElement {
  const selectedIds = useJobs((state) => state.selectedIds);
  // Only what is on screen can be acted on.
  const selected = jobs.filter(({ id }) => selectedIds.has(id));
  if (selected.length === 0) return <div className="table-footer">{children}</div>;
  return (
    <div className="selection-bar" role="toolbar" aria-label="Selected jobs">
      <IconButton Icon={X} label="Clear selection" onClick={() => selectOnly([])} />
      <b className="numeric">{selected.length.toLocaleString()} selected</b>
      <JobActions jobs={selected} isSelection />
    </div>
  );
}

export function JobTable({
  label,
  jobs,
  rows,
  chosenColumns,
  defaultColumns,
  sort,
  sorterOf,
  queryKey,
  onNearEnd,
  selectAll,
  empty,
  footer,
}: JobTableProps): ReactElement {
  const { ref, width } = useElementSize();
  const hasDetails = useNavigation(({ openJobId }) => openJobId !== null);
  const keys = (
    chosenColumns && !hasDetails
      ? inOrder(chosenColumns)
      : fittingColumns(chosenColumns ? inOrder(chosenColumns) : defaultColumns, width - SCROLLBAR_WIDTH)
  ).join();
  const columns = useMemo(() => keys.split(',') as ColumnKey[], [keys]);
  const select = useSelect(rows);
  const header = (
    <>
      <th className="column-select" style={{ width: SELECT_WIDTH }}>
        <SelectBox label="Select all shown" jobs={jobs} selectAll={selectAll} />
      </th>
      {columns.map((key) => (
        <SortHeading
          key={key}
          column={key}
          title={COLUMNS[key].title}
          width={COLUMNS[key].grows ? undefined : COLUMNS[key].width}
          className={cellClass(key)}
          sort={{ column: sort.key, descending: sort.descending }}
          onSort={sorterOf(key)}
        />
      ))}
    </>
  );
  const renderRow = (row: TableRow, position: number): ReactElement =>
    row.kind === 'custom' ? (
      row.render({ columns, position })
    ) : row.kind === 'group' ? (
      <GroupLine key={row.key} group={row} columns={columns} position={position} />
    ) : (
      <JobLine
        key={row.key}
        job={row.job}
        columns={columns}
        position={position}
        task={row.kind === 'task' ? row.index : undefined}
        depth={row.kind === 'task' ? 1 : (row.depth ?? 0)}
        showsTasks={row.kind === 'job' ? row.isOpen : undefined}
        select={select}
      />
    );
  return (
    // oxlint-disable-next-line jsx-a11y/no-static-element-interactions -- the keys arrive from the rows' own controls
    <div className="card" ref={ref} onKeyDown={moveBetweenRows}>
      {rows.length === 0
        ? empty
        : width > 0 && (
            <VirtualTable
              label={label}
              className="job-table"
              minWidth={chosenColumns && !hasDetails ? widthOf(columns) : undefined}
              header={header}
              rows={rows}
              renderRow={renderRow}
              scrollKey={queryKey}
              onNearEnd={onNearEnd}
            />
          )}
      <Footer jobs={jobs}>{footer}</Footer>
    </div>
  );
}
