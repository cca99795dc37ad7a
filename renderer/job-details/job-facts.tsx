import { Anchor } from '@mantine/core';
import { Fragment, type ReactElement, type ReactNode } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { describeSize, isFinal, type Job, type JobDetails, totalLabel } from '../../shared/model/job.ts';
import { formatShare } from '../../shared/model/usage.ts';
import { type Measurement, MEASUREMENT_NAMES, MEASUREMENTS } from '../../shared/model/measurements.ts';
import { describeTasks } from '../jobs/job-status.tsx';
import { TotalTime, Walltime } from '../jobs/walltime.tsx';
import { type Member, useMembership } from '../pipelines/membership.ts';
import { PipelineLink } from '../pipelines/pipeline-link.tsx';
import { fullTime } from '../ui/clock.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { Attempts } from './attempts.tsx';
import { showWorkflowPage } from '../navigation/navigation-store.ts';

function measured(job: Job, name: Measurement): string | null {
  const { format, efficiency, isOfGpus } = MEASUREMENTS[name];
  const amount = job[name];
  if (amount === null)
    return isFinal(job.state) && job.startedAt && (!isOfGpus || job.gpus) ? 'Not measured' : null;
  const share = efficiency?.of(job) ?? null;
  return efficiency?.ofWhat && share !== null
    ? `${format(amount)}, ${formatShare(share)} ${efficiency.ofWhat}`
    : format(amount);
}

function factsOf(
  job: Job,
  folder: string | null,
  member: Member | undefined,
): [label: string, value: ReactNode][] {
  const { partOf } = job;
  const run = job.continuation ? 'part' : 'attempt';
  const time = (instant: string | null): string | null => instant && fullTime(instant);
  const waited =
    job.attempts === 1 &&
    job.startedAt &&
    job.submittedAt &&
    (Date.parse(job.startedAt) - Date.parse(job.submittedAt)) / 1000;
  return [
    [job.totalSeconds === null ? 'Walltime' : `Last ${run}`, <Walltime key="walltime" job={job} />],
    [totalLabel(job), job.totalSeconds === null ? null : <TotalTime key="total" job={job} />],
    [
      'Workflow',
      partOf && (
        <Anchor
          key="workflow"
          component="button"
          inherit
          c="var(--accent)"
          onClick={() => showWorkflowPage({ kind: 'run', id: partOf.run })}
        >
          {partOf.workflow} ({partOf.run}), step {partOf.step}
        </Anchor>
      ),
    ],
    ['Pipeline', member ? <PipelineLink key="pipeline" {...member} /> : null],
    ['Exit code', job.exitCode],
    ['Signal', job.signal],
    ['Tasks', describeTasks(job) + (job.throttle ? ` (${job.throttle} at a time)` : '')],
    [
      'Submitted',
      `${time(job.submittedAt) ?? 'Unknown'}${job.origin === 'outside' ? ', outside Jobdeck' : ''}`,
    ],
    [
      job.attempts === 1 ? 'Started' : job.taskCounts ? 'Latest runs since' : 'Last started',
      job.startedAt &&
        `${time(job.startedAt)}${waited && waited >= 1 ? `, after ${formatDuration(waited)}` : ''}`,
    ],
    ['Ended', time(job.endedAt)],
    ['Queue', job.queue],
    ['Account', job.account],
    ['Resources', describeSize(job)],
    ...MEASUREMENT_NAMES.map((name): [string, ReactNode] => [MEASUREMENTS[name].label, measured(job, name)]),
    ['Hosts', job.hosts],
    ['Working folder', job.workdir && <code key="workdir">{job.workdir}</code>],
    ['Job folder', folder && <code key="folder">{folder}</code>],
  ];
}

interface JobFactsProps {
  job: Job;
  details: JobDetails | null;
  showLog: (attempt: number) => void;
}

export function JobFacts({ job, details, showLog }: JobFactsProps): ReactElement {
  const member = useMembership().get(job.id);
  return (
    <>
      <dl className="facts">
        {factsOf(job, details?.folder ?? null, member).map(
          ([label, value]) =>
            value !== null &&
            value !== '' && (
              <Fragment key={label}>
                <dt>{label}</dt>
                <dd>{value}</dd>
              </Fragment>
            ),
        )}
      </dl>
      {details && details.earlierAttempts.length > 0 && (
        <Attempts job={job} earlier={details.earlierAttempts} showLog={showLog} />
      )}
      {details && details.results !== null && (
        <CodeBlock title="Results" text={JSON.stringify(details.results, null, 2)} />
      )}
    </>
  );
}
