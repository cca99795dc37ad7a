import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import type { FailureExplanation } from '../../shared/api/diagnosis.ts';
import { plural } from '../../shared/format/words.ts';
import { type FailedSample, MAX_LISTED_FAILURES } from '../../shared/model/pipeline.ts';
import { engineQuery, failureOf, useRefetchOnChange } from '../engine/queries.ts';
import { Chevron } from '../jobs/job-rows.tsx';
import { useJobs } from '../jobs/jobs-store.ts';
import { openJob } from '../navigation/navigation-store.ts';
import { FailureNotice, WithCode } from '../ui/notice.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { shortName } from './pipeline-parts.tsx';

/** Each costs a look at its logs, so the others wait for a click. */
const OPEN_AT_FIRST = 3;

function JobErrors({ jobId }: { jobId: string }): ReactElement {
  const query = useQuery(engineQuery('whyFailed', { id: jobId }));
  useRefetchOnChange(
    query,
    useJobs(({ jobs }) => jobs.get(jobId)),
  );
  return <Errors query={query} jobId={jobId} />;
}

function LocalErrors(rule: { id: string; localId: string }): ReactElement {
  return <Errors query={useQuery(engineQuery('whyLocalRuleFailed', rule))} jobId={null} />;
}

function Errors({
  query,
  jobId,
}: {
  query: UseQueryResult<FailureExplanation>;
  jobId: string | null;
}): ReactElement {
  const failure = failureOf(query);
  if (failure) return <FailureNotice failure={failure} />;
  if (!query.data) return <p className="muted">Reading the log…</p>;
  return (
    <>
      {query.data.notice && <p className="muted">{query.data.notice}</p>}
      {query.data.causes.map(({ title, isGuess, advice, lines, tasks, count, exampleTask }) => (
        <div key={`${isGuess} ${title}`} className="diagnosis">
          {tasks && <b>{`${count > 1 ? 'Tasks' : 'Task'} ${tasks}: ${title}`}</b>}
          {lines.length > 0 && <pre>{lines.join('\n')}</pre>}
          <p className="muted">
            {advice && <WithCode text={`${isGuess ? 'A guess: ' : ''}${advice} `} />}
            {jobId && (
              <button
                type="button"
                className="plain-button text-link"
                onClick={() => openJob(jobId, exampleTask)}
              >
                Open the job and its log
              </button>
            )}
          </p>
        </div>
      ))}
    </>
  );
}

function Sample({
  pipelineId,
  failure,
  isOpenAtFirst,
}: {
  pipelineId: string;
  failure: FailedSample;
  isOpenAtFirst: boolean;
}): ReactElement {
  const [isOpen, setOpen] = useState(isOpenAtFirst);
  const { jobId, localId, step, sample, state } = failure;
  return (
    <li>
      <button
        type="button"
        className="plain-button sample-heading"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Chevron isOpen={isOpen} />
        <b title={step}>{shortName(step)}</b>
        <span className="clipped">{sample}</span>
        <StateBadge state={state} />
      </button>
      {isOpen && (jobId ? <JobErrors jobId={jobId} /> : <LocalErrors id={pipelineId} localId={localId!} />)}
    </li>
  );
}

export function FailedSamples({
  pipelineId,
  failures,
}: {
  pipelineId: string;
  failures: FailedSample[];
}): ReactElement {
  const isCut = failures.length === MAX_LISTED_FAILURES;
  return (
    <section className="summary-section" aria-label="Failed samples">
      <h3>{isCut ? `The first ${failures.length} failed jobs` : plural(failures.length, 'failed job')}</h3>
      <ul className="failed-samples">
        {failures.map((failure, position) => (
          <Sample
            key={failure.jobId ?? failure.localId}
            pipelineId={pipelineId}
            failure={failure}
            isOpenAtFirst={position < OPEN_AT_FIRST}
          />
        ))}
      </ul>
    </section>
  );
}
