import './diagnosis.css';
import { useQuery } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import type { WaitExplanation } from '../../shared/api/diagnosis.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { isWaiting, type Job } from '../../shared/model/job.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf, useLingered } from '../engine/queries.ts';
import { openJob } from '../navigation/navigation-store.ts';
import { shortTime, useClock } from '../ui/clock.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { SoonerOffers } from './sooner-offers.tsx';

function Estimate({ at }: { at: number }): ReactElement {
  const outlook = useClock(({ now }) => {
    if (now - at > 60_000) return 'It was expected to have started';
    return `Expected to start ${at - now < 60_000 ? 'any moment now' : `in ${formatDuration((at - now) / 1000)}`}`;
  });
  return (
    <p>
      <b>{outlook}</b>, at {shortTime(new Date(at).toISOString())}.{' '}
      <span className="muted">This is the scheduler’s estimate, and moves as other jobs come and go.</span>
    </p>
  );
}

function Explanation({
  estimatedStartAt,
  findings,
  parents,
  job,
  ...known
}: WaitExplanation & { job: Job }): ReactElement {
  return (
    <>
      {parents.map(({ id, name, state }) => (
        <p key={id}>
          It needs{' '}
          <button type="button" className="plain-button text-link" onClick={() => openJob(id)}>
            {name} ({id})
          </button>{' '}
          <StateBadge state={state} />
        </p>
      ))}
      {findings.map((finding) => (
        <p key={finding}>{finding}</p>
      ))}
      {estimatedStartAt !== null ? (
        <Estimate at={estimatedStartAt} />
      ) : (
        job.state === 'queued' && (
          <p className="muted">The scheduler gives no estimate of when it will start.</p>
        )
      )}
      <SoonerOffers job={job} known={known} />
    </>
  );
}

/** Asks once; give it a key that changes with the job's state and reason. */
export function WhyWaiting({ job }: { job: Job }): ReactElement {
  const hasLingered = useLingered();
  const query = useQuery({
    queryKey: ['whyWaiting', job.id, job.state, job.reason],
    queryFn: () => api.whyWaiting({ id: job.id }),
    enabled: hasLingered,
  });
  const explanation = query.data;
  const failure = failureOf(query);
  return (
    <section className="diagnosis" aria-label="Why it is waiting">
      <h3>
        {(isWaiting(job.state) ? job.reason : explanation?.reason) ??
          (explanation?.findings.length === 0 ? 'The scheduler gives no reason yet' : 'What holds it up')}
      </h3>
      {failure && <FailureNotice failure={failure} />}
      {explanation ? (
        <Explanation {...explanation} job={job} />
      ) : (
        !failure && <p className="muted">Asking for details…</p>
      )}
    </section>
  );
}
