import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { useStore } from 'zustand';
import type { LogSource } from '../../shared/api/logs.ts';
import { randomKey } from '../../shared/model/request.ts';
import { api } from '../engine/engine-store.ts';
import { type LogState, LogWindow } from './log-window.ts';

const FOLLOW_MS = 1000;
/** While there is no log yet, or no connection. */
const RETRY_MS = 3000;
/** For a log that only the scheduler can read, until the job ends. */
const PEEK_MS = 20_000;

/** Null when nothing more will come. */
export function pauseAfter({ part, failure, follows, end }: LogState): number | null {
  if (failure || !part) return RETRY_MS;
  if (part.ended) return follows && end < part.size ? FOLLOW_MS : null;
  if (part.origin === 'scheduler') return PEEK_MS;
  return part.notice === null ? FOLLOW_MS : RETRY_MS;
}

/** Opens a log at its end and follows it until the job has ended. A new `revision` opens it afresh. */
export function useLog(
  { id, task, attempt, stream }: LogSource,
  jobState: string,
  revision = 0,
): [LogState, LogWindow] {
  const [log, logKey] = useMemo(
    () =>
      [
        new LogWindow((range) => api.readLog({ id, task, attempt, stream, ...range })),
        `${randomKey()} ${revision}`,
      ] as const,
    [id, task, attempt, stream, revision],
  );
  // The window keeps the text, as it is read in parts; the query says when to read on.
  useQuery({
    queryKey: ['followLog', logKey, jobState],
    queryFn: () => log.poll().then(() => pauseAfter(log.state)),
    refetchInterval: ({ state }) => state.data ?? false,
  });
  return [useStore(log.store), log];
}
