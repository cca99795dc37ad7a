import './with-details.css';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, type ReactNode, useEffect } from 'react';
import type { Job } from '../../shared/model/job.ts';
import { engineQuery } from '../engine/queries.ts';
import { DetailsPanel } from './details-panel.tsx';
import { useNavigation } from '../navigation/navigation-store.ts';
import { showFailure } from '../ui/notice.tsx';
import { useJobs } from '../jobs/jobs-store.ts';

/** A job from further back than the page's snapshot is fetched, and from then on follows changes like any other. */
function useOpenJob(): Job | undefined {
  const id = useNavigation((state) => state.openJobId);
  const job = useJobs(({ jobs }) => (id === null ? undefined : jobs.get(id)));
  const isDeleted = useJobs(({ deletedIds }) => id !== null && deletedIds.has(id));
  const isMissing = id !== null && job === undefined && !isDeleted;
  const { data, error, isFetching } = useQuery({
    ...engineQuery('showJob', { id: id ?? '' }),
    enabled: isMissing,
  });
  useEffect(() => {
    if (isDeleted && !job) useNavigation.setState({ openJobId: null });
    if (!isMissing || isFetching) return;
    if (error) showFailure(error);
    else if (data) useJobs.setState(({ jobs }) => ({ jobs: new Map([[data.id, data], ...jobs]) }));
  }, [job, isDeleted, isMissing, isFetching, data, error]);
  return isMissing && !error ? data : job;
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
