import type { CSSProperties, ReactElement } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { plural } from '../../shared/format/words.ts';
import type { Run, StepJob } from '../../shared/model/workflow.ts';
import { openJob } from '../navigation/navigation-store.ts';
import { useClock } from '../ui/clock.ts';
import { LOOKS } from './task-looks.tsx';

const TICK_SECONDS = [
  1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400, 172_800, 604_800,
];
const MOST_TICKS = 6;
const LANE_HEIGHT = 24;

interface Bar {
  job: StepJob;
  lane: number;
  /** Seconds since the run started. */
  from: number;
  start: number;
  end: number;
}

/** Jobs that overlap get lanes of their own. */
function barsOf(jobs: StepJob[], since: (instant: string | null) => number, total: number): Bar[] {
  const laneEnds: number[] = [];
  return jobs.map((job) => {
    const from = since(job.submittedAt);
    const end = Math.max(from, since(job.endedAt));
    const free = laneEnds.findIndex((taken) => taken <= from);
    const lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = Math.max(end, from + total / 30);
    return {
      job,
      lane,
      from,
      start: job.startedAt ? Math.min(end, Math.max(from, since(job.startedAt))) : end,
      end,
    };
  });
}

function JobBar({
  bar: { job, lane, from, start, end },
  total,
  step,
  onChoose,
}: {
  bar: Bar;
  total: number;
  step: string;
  onChoose: () => void;
}): ReactElement {
  const { label, tone, Icon } = LOOKS[job.state];
  const words = [
    `${step}, ${job.id ?? 'on the login node'}: ${label}`,
    job.tasks > 1 && plural(job.tasks, 'task'),
    `waited ${formatDuration(start - from)}`,
    job.startedAt && `ran ${formatDuration(end - start)}`,
  ]
    .filter(Boolean)
    .join(', ');
  return (
    <button
      type="button"
      className="plain-button timeline-bar"
      data-tone={tone}
      style={{
        top: 6 + lane * LANE_HEIGHT,
        left: `${(100 * from) / total}%`,
        width: `${(100 * (end - from)) / total}%`,
      }}
      title={words}
      aria-label={words}
      onClick={() => (job.id ? openJob(job.id) : onChoose())}
    >
      <span className="timeline-wait" style={{ flexGrow: start - from }} />
      <span
        className="timeline-run"
        style={{ flexGrow: end - start }}
        data-unstarted={job.startedAt === null || undefined}
      >
        <Icon size={12} strokeWidth={2.6} aria-hidden />
      </span>
    </button>
  );
}

export function Timeline({ run, onChoose }: { run: Run; onChoose: (step: string) => void }): ReactElement {
  const last = useClock(({ now }) => (run.endedAt ? Date.parse(run.endedAt) : now));
  const first = Date.parse(run.startedAt);
  const total = Math.max(1, (last - first) / 1000);
  // The cluster's clock may differ from ours.
  const since = (instant: string | null): number =>
    Math.min(total, Math.max(0, ((instant ? Date.parse(instant) : last) - first) / 1000));
  const tick = TICK_SECONDS.find((seconds) => total / seconds <= MOST_TICKS) ?? total / MOST_TICKS;
  const ticks = Array.from({ length: Math.ceil(total / tick) }, (_, count) => count * tick);
  return (
    <div className="scrolls timeline" style={{ '--tick': `${(100 * tick) / total}%` } as CSSProperties}>
      <div className="timeline-row timeline-axis muted numeric" aria-hidden>
        <span />
        <div className="timeline-track">
          {ticks.map((seconds) => (
            <span key={seconds} style={{ left: `${(100 * seconds) / total}%` }}>
              {formatDuration(seconds)}
            </span>
          ))}
        </div>
      </div>
      {run.steps.map(({ name, jobs, state, cached }) => {
        const bars = barsOf(jobs, since, total);
        return (
          <div className="timeline-row" key={name}>
            <button
              type="button"
              className="plain-button clipped"
              title={name}
              onClick={() => onChoose(name)}
            >
              <b>{name}</b>
            </button>
            <div
              className="timeline-track"
              style={{ height: 10 + LANE_HEIGHT * (1 + Math.max(0, ...bars.map(({ lane }) => lane))) }}
            >
              {bars.length === 0 && (
                <span className="muted timeline-none">{cached ? 'Reused' : LOOKS[state].label}</span>
              )}
              {bars.map((bar, at) => (
                <JobBar key={at} bar={bar} total={total} step={name} onChoose={() => onChoose(name)} />
              ))}
            </div>
          </div>
        );
      })}
      <p className="muted timeline-key">A line is a job’s wait, and a bar its run.</p>
    </div>
  );
}
