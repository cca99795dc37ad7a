import type { ReactElement, ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { Activity } from '../../shared/activity.ts';
import { plural } from '../../shared/words.ts';
import { shortTime } from '../ui/clock.ts';

const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--muted)', fontSize: 11 } };

function MinuteTip({
  payload,
}: {
  payload?: readonly { payload?: Activity['minutes'][number] }[];
}): ReactNode {
  const point = payload?.[0]?.payload;
  return (
    point && (
      <div className="chart-tip">{`${shortTime(point.minute)}: ${plural(point.schedulerCalls, 'call')}`}</div>
    )
  );
}

export function CallsChart({ minutes, logins }: Pick<Activity, 'minutes' | 'logins'>): ReactElement {
  const total = minutes.reduce((sum, { schedulerCalls }) => sum + schedulerCalls, 0);
  const figures = [
    [(total / minutes.length).toFixed(1), 'scheduler calls per minute'],
    [total.toLocaleString(), `in the last ${plural(minutes.length, 'minute')}`],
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
        data={minutes}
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
