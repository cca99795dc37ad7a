// Reads history, and reads it again as it grows.
import { useThrottledValue } from '@mantine/hooks';
import { hashKey, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useCallback, useEffect, useState } from 'react';
import { readHistory, type Stretch } from '../../shared/api/read-history.ts';
import type { Failure } from '../../shared/model/failure.ts';
import {
  FIRST_IMPORT_DAYS,
  type HistoryFilter,
  type HistorySort,
  type ImportStatus,
  MAX_PAGE_JOBS,
} from '../../shared/model/history.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api, useEngine } from '../engine/engine-store.ts';
import {
  type EngineQuery,
  engineQuery,
  failureOf,
  keepPreviousOf,
  useRefetchOnChange,
} from '../engine/queries.ts';
import type { Sort } from '../jobs/job-query.ts';
import { useJobs } from '../jobs/jobs-store.ts';

const FOLLOW_EVERY_MS = 2000;
const PAGE_JOBS = 100;

export function useImports(): ImportStatus[] {
  const { data } = useQuery({
    ...engineQuery('listImports', {}),
    refetchInterval: FOLLOW_EVERY_MS,
    // Kept between screens, or each would see the revision change and read its history twice.
    gcTime: Infinity,
  });
  return data ?? [];
}

/** A cluster that is polled only on request is imported only on request, too. */
export function useFirstImports(): void {
  const isReady = useEngine(({ status }) => status === 'ready');
  // A change of settings makes a new session, which goes on with the stored import by itself.
  const names = useClusters(({ clusters }) =>
    clusters
      .flatMap(({ name, scheduler, settings }) =>
        scheduler.hasQueue && settings.pollSeconds !== null ? name : [],
      )
      .join('\n'),
  );
  useEffect(() => {
    if (!isReady || names === '') return;
    // History shows what becomes of each.
    for (const cluster of names.split('\n'))
      api.importHistory({ cluster, days: FIRST_IMPORT_DAYS }).catch(() => {});
  }, [isReady, names]);
}

/** Changes, though not too often, when a job ends or a slice has been imported. */
export function useHistoryRevision(): string {
  const ended = useJobs((state) => state.endedRevision);
  const imported = useImports()
    .map(({ since, state }) => `${since}${state}`)
    .join();
  const clusterCount = useClusters(({ clusters }) => clusters.length);
  return useThrottledValue(`${ended} ${imported} ${clusterCount}`, FOLLOW_EVERY_MS);
}

/**
 * Reading history can be slow, so a new key waits for the fetch under way, and the keys typed in between are skipped.
 * Meanwhile the previous data stays, unless `subject` (usually the cluster) has changed.
 */
export function useHistoryQuery<Data>(
  options: EngineQuery<Data>,
  revision: string,
  subject = '',
): UseQueryResult<Data> {
  const [started, setStarted] = useState({ options, subject });
  const isSameKey = hashKey(started.options.queryKey) === hashKey(options.queryKey);
  const isWaiting = !isSameKey && started.subject === subject;
  const query = useQuery({ ...(isWaiting ? started.options : options), ...keepPreviousOf(subject) });
  if (started.subject !== subject || (isWaiting && !query.isFetching)) setStarted({ options, subject });
  useRefetchOnChange(query, revision);
  return query;
}

interface Pages extends Stretch {
  /** The last row has been read, though jobs that ended since may be missing. */
  isAtEnd: boolean;
  filter: HistoryFilter;
  key: string;
  revision: string;
}

/** The list grows as it is scrolled. Far down it stands still, instead of being read again whenever a job ends. */
export function useHistoryPages(
  filter: HistoryFilter,
  sort: Sort<HistorySort>,
  revision: string,
): {
  pages: Pages | undefined;
  failure: Failure | null;
  more: () => void;
  readUpTo: (count: number) => void;
} {
  const key = JSON.stringify([filter, sort]);
  const [asked, setAsked] = useState({ key, count: PAGE_JOBS });
  const wanted = asked.key === key ? asked.count : PAGE_JOBS;
  const query = useHistoryQuery<Pages>(
    {
      queryKey: ['historyPages', key],
      queryFn: async ({ client, queryKey }) => {
        const before = client.getQueryData<Pages>(queryKey);
        const goesOn = before && (before.revision === revision || before.jobs.length > MAX_PAGE_JOBS);
        const stretch = await readHistory(api, { filter, sort }, wanted, goesOn ? before : undefined);
        return { key, filter, revision, isAtEnd: stretch.rowsRead < wanted, ...stretch };
      },
    },
    `${revision} ${wanted}`,
    filter.cluster,
  );
  const pages = query.data;
  const loaded = pages?.key === key ? pages.rowsRead : 0;
  const more = useCallback(() => setAsked({ key, count: loaded + 2 * PAGE_JOBS }), [key, loaded]);
  return { pages, failure: failureOf(query), more, readUpTo: (count) => setAsked({ key, count }) };
}
