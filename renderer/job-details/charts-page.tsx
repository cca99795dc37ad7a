import type { ReactElement } from 'react';
import type { Job } from '../../shared/model/job.ts';
import { CurveCharts } from '../curves/curve-charts.tsx';
import { useCurves } from '../curves/use-curves.ts';
import { failureOf } from '../engine/queries.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { UsageCharts } from '../usage/usage-charts.tsx';
import { useUsage } from '../usage/use-usage.ts';
import { SummarySection } from './summary-section.tsx';

/** `run` is the job itself, or that one of its tasks. */
export function ChartsPage({
  job,
  run,
  task,
}: {
  job: Job;
  run: Job;
  task: number | undefined;
}): ReactElement {
  const usage = useUsage(run, task);
  const failure = failureOf(usage);
  const of = task === undefined ? '' : ` of task ${task}`;
  return (
    <>
      <SummarySection title={`Curves${of}`}>
        <CurveCharts jobName={job.name} query={useCurves(job, run, task)} />
      </SummarySection>
      <SummarySection title={`Usage${of}`}>
        {failure && <FailureNotice failure={failure} />}
        {usage.data && <UsageCharts job={run} usage={usage.data} />}
      </SummarySection>
    </>
  );
}
