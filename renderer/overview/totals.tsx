import { Wallet } from 'lucide-react';
import type { ReactElement } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { type AccountHours, type OutcomeCounts, OUTCOMES } from '../../shared/model/history.ts';
import { dayOf } from '../../shared/model/report-dates.ts';
import { hoursText } from '../../shared/model/report-words.ts';
import { plural } from '../../shared/format/words.ts';
import { AXIS } from '../plots/axes.ts';
import { CHART, ChartCard, compact, Key, TOOLTIP } from '../charts/chart-card.tsx';
import { showReport } from '../charts/report-choice.ts';
import { Meter } from '../ui/meter.tsx';
import { showHistory } from '../history/history-store.ts';
import { daysText, dayText } from '../history/periods.ts';
import { FILTERS } from '../jobs/job-query.ts';
import { Placeholder } from '../ui/placeholder.tsx';

const FILLS = {
  succeeded: 'var(--chart-succeeded)',
  problems: 'url(#stripes-problems)',
  cancelled: 'var(--chart-cancelled)',
};

export function JobsOverTime({
  edges,
  overTime,
}: {
  edges: number[];
  overTime: OutcomeCounts[] | undefined;
}): ReactElement {
  const marks = (overTime ?? []).map((counts, span) => {
    const ended = { from: edges[span]!, below: edges[span + 1]! };
    return {
      ...counts,
      ended,
      total: counts.succeeded + counts.problems + counts.cancelled,
      tick: dayText(ended.from),
      label: daysText(ended.from, ended.below),
      value: `${counts.succeeded.toLocaleString()} succeeded, ${plural(counts.problems, 'problem')}, ${counts.cancelled.toLocaleString()} cancelled`,
      open: () => showHistory({ ranges: { ended } }),
    };
  });
  const total = marks.reduce((sum, mark) => sum + mark.total, 0);
  return (
    <ChartCard
      className="over-time"
      title="Jobs over time"
      summary={overTime ? `${plural(total, 'job')} ended` : 'Counting…'}
      marks={overTime ? marks.filter((mark) => mark.total > 0).toReversed() : null}
      emptyText="No job ended in this period."
      footer={OUTCOMES.map((outcome) => (
        <Key key={outcome} label={FILTERS[outcome].label} fill={FILLS[outcome]} />
      ))}
    >
      <BarChart {...CHART} data={marks} barCategoryGap="14%" title="Ended jobs by outcome, over time">
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis {...AXIS} dataKey="tick" height={20} minTickGap={28} interval="equidistantPreserveStart" />
        <YAxis {...AXIS} allowDecimals={false} niceTicks="snap125" tickFormatter={compact} width={46} />
        <Tooltip {...TOOLTIP} />
        {OUTCOMES.map((outcome) => (
          <Bar
            key={outcome}
            dataKey={outcome}
            stackId="jobs"
            fill={FILLS[outcome]}
            maxBarSize={44}
            isAnimationActive={false}
            onClick={({ payload }) =>
              showHistory({ outcome, ranges: { ended: (payload as (typeof marks)[number]).ended } })
            }
          />
        ))}
      </BarChart>
    </ChartCard>
  );
}

export function HoursByAccount({
  from,
  accounts,
}: {
  from: number;
  accounts: AccountHours[] | undefined;
}): ReactElement {
  const all = accounts ?? [];
  const valuesOf = (field: 'cpuHours' | 'gpuHours' | 'unmeasured'): number[] =>
    all.map((account) => account[field] ?? 0);
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  const cell = (account: AccountHours, field: 'cpuHours' | 'gpuHours'): ReactElement => {
    const hours = account[field];
    return (
      <td className="numeric">
        {hours === null ? (
          <span className="muted">{field === 'cpuHours' ? 'n/a' : '–'}</span>
        ) : (
          hoursText(hours)
        )}
        <Meter share={(hours ?? 0) / Math.max(...valuesOf(field))} />
      </td>
    );
  };
  const unmeasured = sum(valuesOf('unmeasured'));
  return (
    <section className="card panel accounts" aria-label="Hours by account">
      <header>
        <div>
          <h2>Hours by account</h2>
          <p className="muted clipped numeric">
            {hoursText(sum(valuesOf('cpuHours')))} CPU hours and {hoursText(sum(valuesOf('gpuHours')))} GPU
            hours
          </p>
        </div>
      </header>
      {all.length === 0 ? (
        <Placeholder Icon={accounts && Wallet} text={accounts && 'No job ran in this period.'} />
      ) : (
        <div className="scrolls">
          <table className="data-table" aria-label="Hours by account">
            <thead>
              <tr>
                <th>Account</th>
                <th>CPU hours</th>
                <th>GPU hours</th>
              </tr>
            </thead>
            <tbody>
              {all.map((hours) => {
                const { cluster, account } = hours;
                return (
                  <tr
                    key={`${cluster}\n${account}`}
                    onClick={() =>
                      showReport({
                        dates: { first: dayOf(from), last: dayOf(Date.now()) },
                        dimension: 'name',
                        only: { cluster, account },
                      })
                    }
                  >
                    <td>
                      <button type="button" className="plain-button">
                        {account ?? 'None'} <span className="muted">{clusterLabel(cluster)}</span>
                      </button>
                    </td>
                    {cell(hours, 'cpuHours')}
                    {cell(hours, 'gpuHours')}
                  </tr>
                );
              })}
            </tbody>
          </table>
        </div>
      )}
      <footer className="muted">
        <span className="clipped">
          {unmeasured > 0
            ? `Leaves out ${plural(unmeasured, 'run')} of unknown size or length`
            : 'Held in this period, whether used or not'}
        </span>
      </footer>
    </section>
  );
}
