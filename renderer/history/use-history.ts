// Asking history questions from the page, and asking again as it grows.
import { useThrottledValue } from '@mantine/hooks';
import { useCallback, useEffect, useRef, useState } from 'react';
import { create } from 'zustand';
import { toFailure } from '../../shared/failure.ts';
import {
  FIRST_IMPORT_DAYS,
  type HistoryFilter,
  type HistorySort,
  type ImportStatus,
  MAX_PAGE_JOBS,
} from '../../shared/history.ts';
import type { Job } from '../../shared/job.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api, useEngine } from '../engine/engine-store.ts';
import type { Answer } from '../engine/use-answer.ts';
import type { Sort } from '../jobs/job-query.ts';
import { useJobs } from '../jobs/jobs-store.ts';

const FOLLOW_EVERY_MS = 2000;
const PAGE_JOBS = 100;

export const useImports = create<{ imports: ImportStatus[] }>(() => ({ imports: [] }));

export async function refreshImports(): Promise<void> {
  const imports = await api.listImports({});
  if (JSON.stringify(imports) !== JSON.stringify(useImports.getState().imports))
    useImports.setState({ imports });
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
  useEffect(() => {
    // A lost engine is told of once, above every view.
    const look = (): void => void refreshImports().catch(() => {});
    look();
    const timer = setInterval(look, FOLLOW_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  const ended = useJobs((state) => state.endedRevision);
  const imported = useImports(({ imports }) => imports.map(({ since, state }) => `${since}${state}`).join());
  const clusterCount = useClusters(({ clusters }) => clusters.length);
  return useThrottledValue(`${ended} ${imported} ${clusterCount}`, FOLLOW_EVERY_MS);
}

/** Like `useAnswer`, but with one question under way at a time: those overtaken meanwhile are never asked. */
export function useLatest<T>(question: (revision: string) => Promise<T>, revision: string): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({ value: null, failure: null });
  const turn = useRef(Promise.resolve());
  useEffect(() => {
    let isCurrent = true;
    turn.current = turn.current
      .then(async () =>
        isCurrent ? setAnswer({ value: await question(revision), failure: null }) : undefined,
      )
      .catch((error: unknown) => setAnswer(({ value }) => ({ value, failure: toFailure(error) })));
    return () => void (isCurrent = false);
  }, [question, revision]);
  return answer;
}

interface Stretch {
  jobs: Job[];
  /** More than there are jobs if some came twice, as those that end meanwhile shift the pages. */
  rowsRead: number;
}

const NOTHING: Stretch = { jobs: [], rowsRead: 0 };

/** Goes on from `known` until it has read `wanted` rows or there are no more. */
export async function readHistory(
  filter: HistoryFilter,
  sort: Sort<HistorySort>,
  wanted: number,
  known = NOTHING,
): Promise<Stretch> {
  const jobs = new Map(known.jobs.map((job) => [job.id, job]));
  let offset = known.rowsRead;
  while (offset < wanted) {
    const limit = Math.min(MAX_PAGE_JOBS, wanted - offset);
    const page = await api.listHistory({ filter, sort, offset, limit });
    for (const job of page) jobs.set(job.id, job);
    offset += page.length;
    if (page.length < limit) break;
  }
  return { jobs: [...jobs.values()], rowsRead: offset };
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
): Answer<Pages> & { more: () => void } {
  const key = JSON.stringify([filter, sort]);
  const [asked, setAsked] = useState({ key, count: PAGE_JOBS });
  const wanted = asked.key === key ? asked.count : PAGE_JOBS;
  const last = useRef<Pages | null>(null);
  const answer = useLatest(
    useCallback(
      async (current: string) => {
        const before = last.current;
        const goesOn =
          before?.key === key && (before.revision === current || before.jobs.length > MAX_PAGE_JOBS);
        const stretch = await readHistory(filter, sort, wanted, goesOn ? before : NOTHING);
        last.current = { key, filter, revision: current, isAtEnd: stretch.rowsRead < wanted, ...stretch };
        return last.current;
      },
      [filter, sort, key, wanted],
    ),
    revision,
  );
  const loaded = answer.value?.key === key ? answer.value.rowsRead : 0;
  const more = useCallback(() => setAsked({ key, count: loaded + 2 * PAGE_JOBS }), [key, loaded]);
  return { ...answer, more };
}
