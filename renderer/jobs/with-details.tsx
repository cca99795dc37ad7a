import './jobs.css';
import { type ReactElement, type ReactNode, useEffect } from 'react';
import type { Job } from '../../shared/job.ts';
import { api } from '../engine/engine-store.ts';
import { DetailsPanel } from '../job-details/details-panel.tsx';
import { useNavigation } from '../shell/navigation-store.ts';
import { attempt } from '../ui/notice.tsx';
import { useJobs } from './jobs-store.ts';

/** A job from further back than the page's snapshot is fetched, and from then on follows changes like any other. */
function useOpenJob(): Job | undefined {
  const id = useNavigation((state) => state.openJobId);
  const job = useJobs(({ jobs }) => (id === null ? undefined : jobs.get(id)));
  const isDeleted = useJobs(({ deletedIds }) => id !== null && deletedIds.has(id));
  const isMissing = job === undefined;
  useEffect(() => {
    if (id === null || !isMissing) return;
    if (isDeleted) return useNavigation.setState({ openJobId: null });
    const keep = (found: Job): void =>
      useJobs.setState(({ jobs }) => ({ jobs: new Map([[id, found], ...jobs]) }));
    attempt(api.showJob({ id }).then(keep));
  }, [id, isMissing, isDeleted]);
  return job;
}

/** Puts the open job's details beside `children`, or else `aside`. */
export function WithDetails({ children, aside }: { children: ReactNode; aside?: ReactNode }): ReactElement {
  const job = useOpenJob();
  return (
    <div className="jobs-body" data-side={job ? 'details' : aside ? 'aside' : undefined}>
      {children}
      {job ? <DetailsPanel key={job.id} job={job} /> : aside}
    </div>
  );
}
