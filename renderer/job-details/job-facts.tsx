import { Anchor } from '@mantine/core';
import { Fragment, type ReactElement, type ReactNode } from 'react';
import { formatDuration } from '../../shared/duration.ts';
import { isFinal, type Job, type JobDetails } from '../../shared/job.ts';
import { formatMegabytes } from '../../shared/size.ts';
import { formatShare, memoryEfficiencyOf } from '../../shared/usage.ts';
import { plural } from '../../shared/words.ts';
import { describeTasks } from '../jobs/job-status.tsx';
import { Walltime } from '../jobs/walltime.tsx';
import { fullTime } from '../ui/clock.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { showPage } from '../workflows/workflows-store.ts';

function factsOf(job: Job, folder: string | null): [label: string, value: ReactNode][] {
  const { partOf } = job;
  const time = (instant: string | null): string | null => instant && fullTime(instant);
  const waited =
    job.startedAt && job.submittedAt && (Date.parse(job.startedAt) - Date.parse(job.submittedAt)) / 1000;
  const resources = [
    job.cpus && plural(job.cpus, 'CPU'),
    job.memoryMb && formatMegabytes(job.memoryMb),
    job.gpus && plural(job.gpus, 'GPU'),
  ];
  const measured = (
    amount: number | null,
    format: (amount: number) => string,
    share: number | null,
    of: string,
  ): string | null => {
    if (amount === null) return isFinal(job.state) && job.startedAt ? 'Not measured' : null;
    return share === null ? format(amount) : `${format(amount)}, ${formatShare(share)} ${of}`;
  };
  return [
    ['Walltime', <Walltime key="walltime" job={job} />],
    [
      'Workflow',
      partOf && (
        <Anchor
          key="workflow"
          component="button"
          inherit
          c="var(--accent)"
          onClick={() => showPage({ kind: 'run', id: partOf.run })}
        >
          {partOf.workflow} ({partOf.run}), step {partOf.step}
        </Anchor>
      ),
    ],
    ['Exit code', job.exitCode],
    ['Signal', job.signal],
    ['Tasks', describeTasks(job) + (job.throttle ? ` (${job.throttle} at a time)` : '')],
    [
      'Submitted',
      `${time(job.submittedAt) ?? 'Unknown'}${job.origin === 'outside' ? ', outside Jobdeck' : ''}`,
    ],
    [
      'Started',
      job.startedAt &&
        `${time(job.startedAt)}${waited && waited >= 1 ? `, after ${formatDuration(waited)}` : ''}`,
    ],
    ['Ended', time(job.endedAt)],
    ['Queue', job.queue],
    ['Account', job.account],
    ['Resources', resources.filter(Boolean).join(', ')],
    ['CPU time', measured(job.cpuSeconds, formatDuration, job.cpuEfficiency, 'of what it held')],
    [
      'Peak memory',
      measured(job.peakMemoryMb, formatMegabytes, memoryEfficiencyOf(job), 'of what it asked for'),
    ],
    ['Hosts', job.hosts],
    ['Working folder', job.workdir && <code key="workdir">{job.workdir}</code>],
    ['Job folder', folder && <code key="folder">{folder}</code>],
  ];
}

export function JobFacts({ job, details }: { job: Job; details: JobDetails | null }): ReactElement {
  return (
    <>
      <dl className="facts">
        {factsOf(job, details?.folder ?? null).map(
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
        <section>
          <h3>Earlier attempts</h3>
          <ol className="attempts">
            {details.earlierAttempts.map(({ schedulerId, startedAt, hosts, outcome }, position) => (
              <li key={position}>
                {outcome}{' '}
                <span className="muted">
                  {[`id ${schedulerId}`, startedAt && `started ${fullTime(startedAt)}`, hosts]
                    .filter(Boolean)
                    .join(' · ')}
                </span>
              </li>
            ))}
          </ol>
        </section>
      )}
      {details && details.results !== null && (
        <CodeBlock title="Results" text={JSON.stringify(details.results, null, 2)} />
      )}
    </>
  );
}
