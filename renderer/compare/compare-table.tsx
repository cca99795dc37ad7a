import { Trophy } from 'lucide-react';
import { type ReactElement, type ReactNode, useMemo, useState } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatNumber } from '../../shared/format/number.ts';
import { plural } from '../../shared/format/words.ts';
import {
  type Comparison,
  formatValue,
  numberIn,
  sortedBy,
  type Value,
  valueIn,
} from '../../shared/model/comparison.ts';
import { meanOf } from '../../shared/model/usage.ts';
import { openJob, useNavigation } from '../navigation/navigation-store.ts';
import { type ColumnSort, nextColumnSort, SortHeading, widthForText } from '../ui/sort-heading.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import type { CompareRow, Ranking } from './compare-rows.ts';
import type { RunColors } from './run-colors.ts';

interface Column {
  title: string;
  isNumber: boolean;
  valueOf: (row: CompareRow) => Value | undefined;
  textOf: (row: CompareRow) => string;
}

function columnsOf({ parameters, valueNames }: Comparison, { name, over }: Ranking): Column[] {
  const ofParameter = (title: string): Column => {
    const textOf = (row: CompareRow): string => row.parameters.get(title) ?? '';
    return { title, isNumber: false, valueOf: textOf, textOf };
  };
  const ofValue = (title: string): Column => {
    const valueOf = ({ runs }: CompareRow): Value | undefined =>
      over
        ? (meanOf(runs.flatMap(({ values }) => numberIn(values, title) ?? [])) ?? undefined)
        : valueIn(runs[0]!.values, title);
    const spreadOf = ({ deviation }: CompareRow): string =>
      title === name && deviation !== null ? ` ± ${formatNumber(Number(deviation.toPrecision(2)))}` : '';
    return { title, isNumber: true, valueOf, textOf: (row) => formatValue(valueOf(row)) + spreadOf(row) };
  };
  const secondsOf = ({ runs }: CompareRow): number | undefined =>
    meanOf(runs.flatMap(({ elapsedSeconds }) => elapsedSeconds ?? [])) ?? undefined;
  const usedOf = (row: CompareRow): string =>
    secondsOf(row) === undefined ? '' : formatDuration(secondsOf(row)!);
  return [
    ...parameters.filter((parameter) => parameter !== over).map(ofParameter),
    ...[...new Set([...(name === undefined ? [] : [name]), ...valueNames])].map(ofValue),
    { title: 'Time used', isNumber: true, valueOf: secondsOf, textOf: usedOf },
  ];
}

/** A mean leaves out the runs that have no number, so it says how many it has. */
function titleOf({ runs, faulty }: CompareRow, { name = '', over }: Ranking): string {
  if (!over) return runs[0]!.label;
  const counted = runs.filter(({ values }) => numberIn(values, name) !== null).length;
  return `${counted < runs.length ? `${counted} of ` : ''}${plural(runs.length, 'run')}${faulty > 0 ? `, ${faulty} went wrong` : ''}`;
}

interface CompareTableProps {
  comparison: Comparison;
  rows: CompareRow[];
  ranking: Ranking;
  colors: RunColors;
}

export function CompareTable({ comparison, rows, ranking, colors }: CompareTableProps): ReactElement {
  const [sort, setSort] = useState<ColumnSort>();
  const { openJobId, openTask } = useNavigation();
  const columns = useMemo(() => columnsOf(comparison, ranking), [comparison, ranking]);
  const sorted = useMemo(() => {
    const column = columns.find(({ title }) => title === sort?.column);
    return column ? sortedBy(rows, column.valueOf, sort!.descending) : rows;
  }, [rows, columns, sort]);
  const widths = columns.map(({ title, textOf }) => widthForText(title, rows, textOf));
  const firstWidth = widthForText('Run', rows, (row) => titleOf(row, ranking)) + 44;
  const stateWidth = ranking.over ? 0 : 134;
  const header = (
    <>
      <th style={{ width: firstWidth }}>{ranking.over ? 'Mean of' : 'Run'}</th>
      {stateWidth > 0 && <th style={{ width: stateWidth }}>State</th>}
      {columns.map(({ title, isNumber }, at) => (
        <SortHeading
          key={at}
          column={title}
          width={widths[at]!}
          isNumber={isNumber}
          sort={sort}
          onSort={() => setSort(nextColumnSort(sort, title))}
        />
      ))}
    </>
  );
  const renderRow = (row: CompareRow): ReactNode => {
    const [run] = row.runs;
    const isOpen = row.runs.some(({ id, task }) => id === openJobId && task === openTask);
    return (
      <tr
        key={run!.label}
        data-open={isOpen || undefined}
        data-best={row.isBest || undefined}
        onClick={() => openJob(run!.id, run!.task)}
      >
        <td>
          <button type="button" className="plain-button compare-run">
            <i style={{ background: colors.of(run!) }} />
            <span className="clipped">{titleOf(row, ranking)}</span>
            {row.isBest && <Trophy size={14} aria-label="the best" />}
          </button>
        </td>
        {stateWidth > 0 && (
          <td>
            <StateBadge state={run!.state} />
          </td>
        )}
        {columns.map(({ isNumber, valueOf, textOf }, at) => (
          <td key={at} className={isNumber ? 'right numeric' : 'numeric'} title={String(valueOf(row) ?? '')}>
            {textOf(row)}
          </td>
        ))}
      </tr>
    );
  };
  return (
    <div className="card">
      <VirtualTable
        label="Runs"
        header={header}
        rows={sorted}
        renderRow={renderRow}
        minWidth={widths.reduce((sum, width) => sum + width, firstWidth + stateWidth)}
      />
    </div>
  );
}
