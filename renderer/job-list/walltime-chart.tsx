import { useElementSize } from '@mantine/hooks';
import { ChartBar } from 'lucide-react';
import { memo, type ReactElement, type ReactNode } from 'react';
import { Bar, BarChart, type BarShapeProps, Tooltip, XAxis, YAxis } from 'recharts';
import { formatDuration } from '../../shared/format/duration.ts';
import { elapsedAt, type Job } from '../../shared/model/job.ts';
import { WARNING_SHARE } from '../../shared/model/usage.ts';
import { plural } from '../../shared/format/words.ts';
import { clockStopOf, useClusters } from '../clusters/clusters-store.ts';
import { useEngine } from '../engine/engine-store.ts';
import { openJob } from '../navigation/navigation-store.ts';
import { useClock } from '../ui/clock.ts';
import { Placeholder } from '../ui/placeholder.tsx';
import { STATE_LOOKS } from '../ui/states.ts';
import { walltimeTone } from '../jobs/walltime.tsx';

const ROW_HEIGHT = 40;
const AXIS_HEIGHT = 26;
const BAR_HEIGHT = 8;
const ICON_WIDTH = 16;
/** SVG text cannot be clipped with an ellipsis, so names are cut by this estimate. */
const CHARACTER_WIDTH = 6.6;

interface Usage {
  id: string;
  job: Job;
  share: number;
  /** Capped, as a scheduler lets a job run a little past its limit. */
  percent: number;
  caption: string;
}

function usageOf(job: Job, now: number): Usage {
  const used = elapsedAt(job, now) ?? 0;
  const limit = job.limitSeconds ?? 1;
  return {
    id: job.id,
    job,
    share: used / limit,
    percent: Math.min(100, (100 * used) / limit),
    caption: `${formatDuration(used)} / ${formatDuration(limit)}`,
  };
}

function UsageBar({ x, y, width, height, background, payload }: BarShapeProps): ReactElement {
  const { job, share, caption } = payload as Usage;
  const trackWidth = background?.width ?? 0;
  const room = Math.floor((trackWidth - ICON_WIDTH) / CHARACTER_WIDTH) - caption.length - 1;
  const top = y + height / 2 + 4;
  const { Icon, label } = STATE_LOOKS[job.state];
  return (
    <g className="usage" data-tone={walltimeTone(job, share)}>
      <rect x={x} y={top - 22} width={trackWidth} height={ROW_HEIGHT - 4} fill="transparent" />
      <Icon x={x} y={top - 17} size={12} strokeWidth={2.6} color="var(--tone)" aria-label={label} />
      <text x={x + ICON_WIDTH} y={top - 7}>
        {job.name.length > room ? `${job.name.slice(0, Math.max(1, room - 1))}…` : job.name}
      </text>
      <text className="usage-caption" x={x + trackWidth} y={top - 7} textAnchor="end">
        {caption}
      </text>
      <rect x={x} y={top} width={trackWidth} height={BAR_HEIGHT} rx={BAR_HEIGHT / 2} fill="var(--track)" />
      <rect
        x={x}
        y={top}
        width={Math.max(width, 3)}
        height={BAR_HEIGHT}
        rx={BAR_HEIGHT / 2}
        fill="var(--tone)"
      />
      <rect
        x={x + trackWidth * WARNING_SHARE - 1}
        y={top}
        width={2}
        height={BAR_HEIGHT}
        fill="var(--surface)"
      />
    </g>
  );
}

function UsageTip({ payload }: { payload?: readonly { payload?: Usage }[] }): ReactNode {
  const usage = payload?.[0]?.payload;
  return (
    usage && (
      <div className="chart-tip">
        <b>{usage.job.name}</b>
        <p className="muted">
          {STATE_LOOKS[usage.job.state].label}, {Math.round(usage.share * 100)}% of the requested time
          {usage.job.taskCounts && ' (longest task)'}
        </p>
      </div>
    )
  );
}

function Bars({ jobs, width }: { jobs: Job[]; width: number }): ReactElement {
  const now = useClock((clock) => (jobs.some(({ runningSince }) => runningSince) ? clock.now : 0));
  const clusters = useClusters((state) => state.clusters);
  const isCutOff = useEngine(({ status }) => status === 'lost');
  const data = jobs.map((job) => usageOf(job, clockStopOf(clusters, job, isCutOff) ?? now));
  return (
    <BarChart
      data={data}
      layout="vertical"
      width={width}
      height={jobs.length * ROW_HEIGHT + AXIS_HEIGHT}
      margin={{ left: 16, right: 16 }}
      title="Share of the requested walltime used, by job"
    >
      <XAxis
        type="number"
        domain={[0, 100]}
        ticks={[0, 50, WARNING_SHARE * 100]}
        interval={0}
        unit="%"
        height={AXIS_HEIGHT}
        axisLine={false}
        tickLine={false}
        tick={{ fill: 'var(--muted)', fontSize: 11 }}
      />
      <YAxis type="category" dataKey="id" hide />
      <Tooltip content={UsageTip} cursor={false} isAnimationActive={false} />
      <Bar
        dataKey="percent"
        shape={UsageBar}
        isAnimationActive={false}
        onClick={(bar) => openJob((bar.payload as Usage).id)}
      />
    </BarChart>
  );
}

/** Shows as many of the table's jobs as fit, those that are running first. */
export const WalltimeChart = memo(function WalltimeChart({ jobs }: { jobs: Job[] }): ReactElement {
  const { ref, width, height } = useElementSize();
  const started = jobs.filter(
    (job) => job.startedAt !== null && (job.runningSince ?? job.elapsedSeconds) !== null,
  );
  const limited = started.filter(({ limitSeconds }) => limitSeconds !== null);
  const shown = [
    ...limited.filter(({ runningSince }) => runningSince),
    ...limited.filter(({ runningSince }) => !runningSince),
  ].slice(0, Math.max(1, Math.floor((height - AXIS_HEIGHT) / ROW_HEIGHT)));
  const leftOut = [
    limited.length > shown.length &&
      `${(limited.length - shown.length).toLocaleString()} more; filter or sort to see them`,
    started.length > limited.length &&
      `${plural(started.length - limited.length, 'job')} without a time limit`,
  ].filter(Boolean);
  return (
    <section className="card walltime-chart" aria-label="Walltime chart">
      <header>
        <h2>Walltime</h2>
        <p className="muted">Used against requested</p>
      </header>
      <div ref={ref} className="chart-area">
        {shown.length > 0 ? (
          width > 0 && <Bars jobs={shown} width={width} />
        ) : (
          <Placeholder Icon={ChartBar} text="Jobs with a time limit appear here once they start." />
        )}
      </div>
      <p className="muted chart-footnote">{leftOut.length > 0 && `Not shown: ${leftOut.join('. ')}.`}</p>
    </section>
  );
});
