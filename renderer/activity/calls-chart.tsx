import type { ReactElement, ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { Activity } from '../../shared/api/activity.ts';
import { plural } from '../../shared/format/words.ts';
import { shortTime } from '../ui/clock.ts';

const LEAST_MINUTES = 20;
const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--muted)', fontSize: 11 } };

function MinuteTip({
  payload,
}: {
  payload?: readonly { payload?: ReturnType<typeof withRoom>[number] }[];
}): ReactNode {
  const point = payload?.[0]?.payload;
  return (
    point?.schedulerCalls !== undefined && (
      <div className="chart-tip">{`${shortTime(point.minute)}: ${plural(point.schedulerCalls, 'call')}`}</div>
    )
  );
}

/** Leaves room for the minutes to come, so that the first bar does not fill the chart. */
function withRoom(minutes: Activity['minutes']): { minute: string; schedulerCalls?: number }[] {
  const first = Date.parse(minutes[0]!.minute);
  return Array.from(
    { length: Math.max(LEAST_MINUTES, minutes.length) },
    (_, offset) => minutes[offset] ?? { minute: new Date(first + offset * 60_000).toISOString() },
  );
}

export function CallsChart({ minutes, logins }: Pick<Activity, 'minutes' | 'logins'>): ReactElement {
  const total = minutes.reduce((sum, { schedulerCalls }) => sum + schedulerCalls, 0);
  const figures = [
    [(total / minutes.length).toFixed(1), 'scheduler calls per minute'],
    [total.toLocaleString(), `in all since ${shortTime(minutes[0]!.minute)}`],
    [logins.toLocaleString(), `SSH ${logins === 1 ? 'login' : 'logins'} since Jobdeck started`],
  ];
  return (
    <section className="card activity-summary" aria-label="Scheduler calls per minute">
      <div>
        {figures.map(([figure, caption]) => (
          <p key={caption}>
            <b className="numeric">{figure}</b> <span className="muted">{caption}</span>
          </p>
        ))}
      </div>
      <BarChart
        responsive
        data={withRoom(minutes)}
        style={{ flex: 1, height: 116, minWidth: 0 }}
        margin={{ top: 8 }}
        title="Scheduler calls in each minute"
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis dataKey="minute" tickFormatter={shortTime} minTickGap={32} height={20} {...AXIS} />
        <YAxis allowDecimals={false} width={36} tickCount={3} {...AXIS} />
        <Tooltip content={MinuteTip} cursor={{ fill: 'var(--hover)' }} isAnimationActive={false} />
        <Bar
          dataKey="schedulerCalls"
          fill="var(--mantine-color-brand-5)"
          radius={[3, 3, 0, 0]}
          maxBarSize={22}
          isAnimationActive={false}
        />
      </BarChart>
    </section>
  );
}
