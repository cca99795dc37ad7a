import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { JobCurves } from '../../shared/api/metrics.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { engineQuery, keepPreviousOf, useRefetchOnChange } from '../engine/queries.ts';
import { useCurveChoices } from './curve-choices.ts';

const FOLLOW_MS = 5000;

/** `run` is the job, or that one of its tasks. */
export function useCurves(job: Job, run: Job, task: number | undefined): UseQueryResult<JobCurves> {
  const [{ pattern }] = useCurveChoices(job.name);
  const query = useQuery({
    ...engineQuery('readCurves', { id: job.id, task, pattern }),
    ...keepPreviousOf(`${job.id} ${task}`),
    refetchInterval: isFinal(run.state) ? false : FOLLOW_MS,
  });
  useRefetchOnChange(query, run.state);
  return query;
}
