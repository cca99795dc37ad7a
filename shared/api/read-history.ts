import { MAX_PAGE_JOBS } from '../model/history.ts';
import type { Job } from '../model/job.ts';
import type { Api } from './contract.ts';

export interface Stretch {
  jobs: Job[];
  /** More than there are jobs if some came twice, as those that end meanwhile shift the pages. */
  rowsRead: number;
}

const NOTHING: Stretch = { jobs: [], rowsRead: 0 };

/** Goes on from `known` until it has read `wanted` rows or there are no more. */
export async function readHistory(
  api: Api,
  choice: Pick<Parameters<Api['listHistory']>[0], 'filter' | 'sort'>,
  wanted: number,
  known = NOTHING,
): Promise<Stretch> {
  const jobs = new Map(known.jobs.map((job) => [job.id, job]));
  let offset = known.rowsRead;
  while (offset < wanted) {
    const limit = Math.min(MAX_PAGE_JOBS, wanted - offset);
    const page = await api.listHistory({ ...choice, offset, limit });
    for (const job of page) jobs.set(job.id, job);
    offset += page.length;
    if (page.length < limit) break;
  }
  return { jobs: [...jobs.values()], rowsRead: offset };
}
