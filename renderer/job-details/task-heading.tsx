import type { ReactElement } from 'react';
import type { Job } from '../../shared/model/job.ts';
import { JobStateBadge } from '../jobs/job-status.tsx';
import { openJob } from '../navigation/navigation-store.ts';

export function TaskHeading({ run, parameters }: { run: Job; parameters: string }): ReactElement {
  return (
    <section className="summary-section" aria-label={run.name}>
      <div className="summary-heading">
        <h3>{run.name}</h3>
        <JobStateBadge job={run} />
        <button type="button" className="plain-button text-link" onClick={() => openJob(run.id)}>
          All tasks
        </button>
      </div>
      {(parameters || run.reason) && (
        <p className="muted numeric">{[parameters, run.reason].filter(Boolean).join(' · ')}</p>
      )}
    </section>
  );
}
