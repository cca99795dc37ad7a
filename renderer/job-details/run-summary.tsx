// How a plain job, or one task, is going.
import type { ReactElement, ReactNode } from 'react';
import type { JobCurves } from '../../shared/api/metrics.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatValue } from '../../shared/model/comparison.ts';
import { describeProgress, outlookOf, type Progress } from '../../shared/model/curves.ts';
import { hasPartsLeft, isFailure, isFinal, type Job, totalWith } from '../../shared/model/job.ts';
import { WARNING_SHARE } from '../../shared/model/usage.ts';
import { CurveChart, shownSeries } from '../curves/curve-charts.tsx';
import { useCurveChoices } from '../curves/curve-choices.ts';
import { useCurves } from '../curves/use-curves.ts';
import { WrittenPlots } from '../files/written-files.tsx';
import { useElapsed, useTimeLeft } from '../jobs/walltime.tsx';
import { LogEnd } from '../logs/log-end.tsx';
import { Meter } from '../ui/meter.tsx';
import { Notice } from '../ui/notice.tsx';
import { UsageCharts } from '../usage/usage-charts.tsx';
import { FigureTile, UsageFigures } from '../usage/usage-figures.tsx';
import { useUsage } from '../usage/use-usage.ts';
import { SummarySection } from './summary-section.tsx';
import type { Tab } from './tabs.ts';

const MAX_NUMBERS = 8;

function TimeTile({ run }: { run: Job }): ReactElement {
  const elapsed = useElapsed(run, run);
  const { limitSeconds: limit } = run;
  const share = elapsed !== null && limit ? elapsed / limit : null;
  const isLive = !isFinal(run.state);
  const left = useTimeLeft(run);
  const rest = isLive && limit ? `· ${left} left` : '';
  const total = run.continuation && totalWith(run, elapsed);
  if (run.continuation && total)
    return (
      <FigureTile
        label="Time, in all parts"
        value={formatDuration(total)}
        of={isLive && run.runningSince ? `· ${left} left in this one` : ''}
        share={isLive ? share : null}
      />
    );
  return (
    <FigureTile
      label={limit ? `Time, of ${formatDuration(limit)}` : 'Time'}
      value={elapsed === null ? null : formatDuration(elapsed)}
      of={rest}
      share={share}
      warns={isLive && !hasPartsLeft(run) && (share ?? 0) >= WARNING_SHARE}
    />
  );
}

function ProgressLine({ run, progress }: { run: Job; progress: Progress }): ReactElement {
  const elapsed = useElapsed(run, run) ?? 0;
  const { left, excess } = outlookOf(progress, run, elapsed);
  return (
    <section className="summary-progress numeric" aria-label="Progress">
      <p>
        <b className="sentence">{describeProgress(progress)}</b>
        {left !== null && (
          <span className="muted">about {formatDuration(left, left < 3600 ? 1 : 2)} to go</span>
        )}
      </p>
      <Meter share={progress.done / progress.total} warns={excess > 0} />
      {excess > 0 && (
        <Notice tone="warn">
          At this pace it needs about {formatDuration(excess, 1)} more than its time limit allows
          {hasPartsLeft(run) && ' in the parts that are left'}.
        </Notice>
      )}
    </section>
  );
}

function Numbers({ values }: Pick<JobCurves, 'values'>): ReactElement {
  return (
    <dl className="summary-numbers numeric">
      {Object.entries(values)
        .slice(0, MAX_NUMBERS)
        .map(([name, value]) => (
          <div key={name} title={`${name}: ${value ?? 'NaN'}`}>
            <dt className="muted clipped">{name}</dt>
            <dd className="clipped">{formatValue(value)}</dd>
          </div>
        ))}
    </dl>
  );
}

interface RunSummaryProps {
  job: Job;
  /** The job itself, or that one of its tasks. */
  run: Job;
  task: number | undefined;
  hasSeparateStderr: boolean;
  isWide: boolean;
  showTab: (tab: Tab) => void;
}

export function RunSummary({
  job,
  run,
  task,
  hasSeparateStderr,
  isWide,
  showTab,
}: RunSummaryProps): ReactNode {
  const { data: usage, isPending } = useUsage(run, task);
  const { data: found } = useCurves(job, run, task);
  // The numbers in a server's log are no results.
  const curves = job.session ? undefined : found;
  const [choices] = useCurveChoices(job.name);
  const shown = shownSeries(curves?.series ?? [], choices).slice(0, isWide ? 3 : 1);
  const isLive = !isFinal(run.state);
  const log = { id: job.id, task, state: run.state };
  // The cause of a failure, above, quotes the end of the log.
  const quotesLog = isFailure(run.state) && run === job;
  return (
    <>
      <section aria-label="Usage">
        <dl className="figure-tiles">
          <TimeTile run={run} />
          <UsageFigures job={run} usage={usage} isPending={isPending} />
        </dl>
        {usage?.notice && !isWide && (isLive || usage.source === 'Jobdeck' || run.peakMemoryMb === null) && (
          <p className="muted summary-note">{usage.notice}</p>
        )}
      </section>
      {isLive && curves?.progress && curves.progress.done < curves.progress.total && (
        <ProgressLine run={run} progress={curves.progress} />
      )}
      {curves && Object.keys(curves.values).length > 0 && (
        <SummarySection
          title={curves.results === null ? 'Latest numbers' : 'Results'}
          link={shown.length > 0 ? ['All charts', () => showTab('charts')] : undefined}
        >
          <Numbers values={curves.values} />
          {shown.length > 0 && (
            <div className="plot-grid">
              {shown.map((series) => (
                <CurveChart key={series.name} series={series} choices={choices} />
              ))}
            </div>
          )}
        </SummarySection>
      )}
      {isWide && <WrittenPlots job={job} task={task} state={run.state} />}
      {!quotesLog && (
        <SummarySection title="End of the log" link={['Whole log', () => showTab('log')]}>
          <LogEnd {...log} stream="stdout" />
        </SummarySection>
      )}
      {!quotesLog && hasSeparateStderr && (
        <SummarySection title="End of the error log">
          <LogEnd {...log} stream="stderr" />
        </SummarySection>
      )}
      {isWide && usage && (
        <SummarySection title="Usage over time">
          <UsageCharts job={run} usage={usage} />
        </SummarySection>
      )}
    </>
  );
}
