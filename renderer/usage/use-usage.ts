import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { isFinal, type Job } from '../../shared/model/job.ts';
import type { JobUsage } from '../../shared/model/usage.ts';
import { engineQuery, useLingered, useRefetchOnChange } from '../engine/queries.ts';

const FOLLOW_MS = 5000;

/** `run` is the job, or that one of its tasks. */
export function useUsage(run: Job, task: number | undefined): UseQueryResult<JobUsage> {
  const hasLingered = useLingered();
  const query = useQuery({
    ...engineQuery('readUsage', { id: run.id, task }),
    // For a job from a terminal, this asks the scheduler.
    enabled: run.origin === 'jobdeck' || hasLingered,
    refetchInterval: isFinal(run.state) ? false : FOLLOW_MS,
  });
  useRefetchOnChange(query, run.state);
  return query;
}
