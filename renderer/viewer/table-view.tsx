import { useQuery } from '@tanstack/react-query';
import { Table2 } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import type { FileTable } from '../../shared/api/file-actions.ts';
import { plural } from '../../shared/format/words.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { Placeholder } from '../ui/placeholder.tsx';
import { widthForText } from '../ui/sort-heading.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import type { FilePlace } from './file-kinds.ts';

const NUMBER_WIDTH = 60;
const SHOWN_ABOVE = 3;

function Cells({ columns, rows }: FileTable): ReactElement {
  const looks = useMemo(
    () =>
      columns.map((title, at) => ({
        width: widthForText(title, rows, (row) => row[at]!),
        className: rows
          .slice(0, 100)
          .every((row) => /^([-+]?[\d.,]+(e[-+]?\d+)?|nan?|-?inf)?$/i.test(row[at]!))
          ? 'right'
          : undefined,
      })),
    [columns, rows],
  );
  const header = (
    <>
      <th style={{ width: NUMBER_WIDTH }} className="right" aria-label="Row" />
      {columns.map((title, at) => (
        <th key={at} style={{ width: looks[at]!.width }} className={looks[at]!.className} title={title}>
          {title}
        </th>
      ))}
      <th aria-hidden />
    </>
  );
  return (
    <VirtualTable
      label="Rows"
      className="read-only file-table"
      isFocusable
      header={header}
      rows={rows}
      minWidth={looks.reduce((sum, { width }) => sum + width, NUMBER_WIDTH)}
      renderRow={(row, position) => (
        <tr key={position}>
          <td className="right muted">{position + 1}</td>
          {row.map((cell, at) => (
            <td key={at} className={looks[at]!.className} title={cell}>
              {cell}
            </td>
          ))}
          <td aria-hidden />
        </tr>
      )}
    />
  );
}

export function TableView(file: FilePlace): ReactElement {
  const query = useQuery(engineQuery('readTable', file));
  const failure = failureOf(query);
  if (failure) return <Placeholder Icon={Table2} text={`${failure.message} ${failure.nextStep}`} />;
  if (!query.data) return <Placeholder />;
  const { above, columns, rows, notes } = query.data;
  if (columns.length === 0) return <Placeholder Icon={Table2} text={notes[0] ?? 'It is empty.'} />;
  return (
    <>
      {above.length > 0 && (
        <pre className="table-above muted clipped">
          {above.slice(0, SHOWN_ABOVE).join('\n')}
          {above.length > SHOWN_ABOVE &&
            `\nand ${plural(above.length - SHOWN_ABOVE, 'more line')}, shown under Text`}
        </pre>
      )}
      <Cells {...query.data} />
      <footer className="muted numeric">
        {[`${plural(rows.length, 'row')}, ${plural(columns.length, 'column')}.`, ...notes].join(' ')}
      </footer>
    </>
  );
}
