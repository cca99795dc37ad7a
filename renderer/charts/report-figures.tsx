// A report's rows, as bars and as a table.
import { SegmentedControl } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { monthOf } from '../../shared/model/report-dates.ts';
import {
  DIMENSION_WORDS,
  figureHeadings,
  HOURS_HEADINGS,
  hoursCell,
  type HoursKind,
  kindsOf,
  labelOf,
  notesOf,
} from '../../shared/model/report-words.ts';
import type { Dimension, Hours, Report, ReportRow } from '../../shared/model/report.ts';
import { AXIS } from '../plots/axes.ts';
import { CHART, ChartCard, compact, openMark, TOOLTIP } from './chart-card.tsx';
import { narrowReport, useReportChoice } from './report-choice.ts';

const MOST_BARS = 15;
const MOST_LINES = 500;
const TICK_LENGTH = 22;

/** What a row is split by once it has been chosen. */
const NEXT: Record<Dimension, Dimension> = {
  month: 'account',
  cluster: 'account',
  account: 'name',
  queue: 'name',
  tag: 'name',
  name: 'month',
};

interface FiguresProps {
  report: Report;
  by: Dimension[];
}

function narrowTo(row: ReportRow, by: Dimension[]): void {
  const { dates } = useReportChoice.getState();
  if (row.month) {
    const { first, last } = monthOf(`${row.month}-01`);
    useReportChoice.setState({
      dates: {
        first: first > dates.first ? first : dates.first,
        last: last < dates.last ? last : dates.last,
      },
    });
  } else narrowReport(Object.fromEntries(by.map((dimension) => [dimension, row[dimension]])));
  useReportChoice.setState({ dimension: NEXT[by[0]!] });
}

export function HoursChart({ report: { rows, total }, by }: FiguresProps): ReactElement {
  const [chosen, choose] = useState<HoursKind>('cpuHours');
  const kinds = kindsOf(total).filter((one) => one === 'cpuHours' || total[one] > 0);
  const kind = kinds.includes(chosen) ? chosen : 'cpuHours';
  const isByMonth = by[0] === 'month';
  const ordered = isByMonth
    ? rows
    : rows.filter((row) => row[kind] > 0).toSorted((a, b) => b[kind] - a[kind]);
  const marks = ordered.slice(0, isByMonth ? undefined : MOST_BARS).map((row) => ({
    hours: row[kind],
    label: by.map((dimension) => labelOf(row, dimension)).join(' on '),
    value: `${HOURS_HEADINGS[kind]}: ${hoursCell(row, kind)}`,
    open: () => narrowTo(row, by),
  }));
  const shortened = (label: string): string =>
    (label.length > TICK_LENGTH ? `${label.slice(0, TICK_LENGTH - 1)}…` : label).replaceAll(' ', '\u00a0');
  return (
    <ChartCard
      title={`${HOURS_HEADINGS[kind]} by ${DIMENSION_WORDS[by[0]!].heading.toLowerCase()}`}
      summary="Held in these dates, whether used or not"
      control={
        kinds.length > 1 && (
          <SegmentedControl
            className="page-switch"
            size="xs"
            aria-label="Kind of hours"
            data={kinds.map((value) => ({ value, label: HOURS_HEADINGS[value].split(' ')[0] }))}
            value={kind}
            onChange={choose}
          />
        )
      }
      marks={marks}
      emptyText="No hours are known for these dates."
      footer={
        ordered.length > marks.length &&
        `${(ordered.length - marks.length).toLocaleString()} more in the table`
      }
    >
      <BarChart {...CHART} layout="vertical" data={marks} title={HOURS_HEADINGS[kind]}>
        <CartesianGrid horizontal={false} stroke="var(--line)" />
        <XAxis {...AXIS} type="number" niceTicks="snap125" tickFormatter={compact} height={20} />
        <YAxis {...AXIS} type="category" dataKey="label" width={164} tickFormatter={shortened} />
        <Tooltip {...TOOLTIP} />
        <Bar
          dataKey="hours"
          fill="var(--chart-main)"
          maxBarSize={22}
          radius={[0, 3, 3, 0]}
          isAnimationActive={false}
          onClick={openMark}
        />
      </BarChart>
    </ChartCard>
  );
}

export function HoursTable({ report: { rows, total }, by }: FiguresProps): ReactElement {
  const kinds = kindsOf(total);
  const figures = (hours: Hours): ReactElement[] =>
    [...kinds.map((kind) => hoursCell(hours, kind)), hours.runs.toLocaleString('en')].map((text, column) => (
      <td key={column} className="right numeric">
        {text}
      </td>
    ));
  const notes = [
    ...(rows.length > MOST_LINES
      ? [
          `These are the first ${MOST_LINES} of ${rows.length.toLocaleString('en')} rows. The exports have them all.`,
        ]
      : []),
    ...notesOf(total, by),
  ];
  return (
    <section className="card panel report-table" aria-label="Table of hours">
      <div className="scrolls">
        <table className="data-table" aria-label="Hours">
          <thead>
            <tr>
              <th>{DIMENSION_WORDS[by[0]!].heading}</th>
              {figureHeadings(kinds).map((heading) => (
                <th key={heading} className="right">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, MOST_LINES).map((row, position) => (
              <tr key={position} onClick={() => narrowTo(row, by)}>
                <td>
                  <button type="button" className="plain-button">
                    {labelOf(row, by[0]!)} {by[1] && <span className="muted">{labelOf(row, by[1])}</span>}
                  </button>
                </td>
                {figures(row)}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <td>Total</td>
              {figures(total)}
            </tr>
          </tfoot>
        </table>
      </div>
      {notes.length > 0 && <p className="muted">{notes.join(' ')}</p>}
    </section>
  );
}
