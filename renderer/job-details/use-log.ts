import { useEffect, useMemo } from 'react';
import { useStore } from 'zustand';
import type { LogSource } from '../../shared/logs.ts';
import { api } from '../engine/engine-store.ts';
import { type LogState, LogWindow } from './log-window.ts';

const FOLLOW_MS = 1000;
/** While there is no log yet, or no connection. */
const RETRY_MS = 3000;
/** For a log that only the scheduler can read, until the job ends. */
const PEEK_MS = 20_000;

/** Null when nothing more will come. */
function pauseAfter({ part, failure, follows, end }: LogState): number | null {
  if (failure || !part) return RETRY_MS;
  if (part.ended) return follows && end < part.size ? FOLLOW_MS : null;
  if (part.origin === 'scheduler') return PEEK_MS;
  return part.notice === null ? FOLLOW_MS : RETRY_MS;
}

/** Opens a log at its end and follows it until the job has ended. */
export function useLog({ id, task, stream }: LogSource, jobState: string): [LogState, LogWindow] {
  const log = useMemo(
    () => new LogWindow((range) => api.readLog({ id, task, stream, ...range })),
    [id, task, stream],
  );
  useEffect(() => {
    let timer: number | undefined;
    let isStopped = false;
    const poll = async (): Promise<void> => {
      if (!document.hidden) await log.poll();
      const pause = document.hidden ? FOLLOW_MS : pauseAfter(log.state);
      if (!isStopped && pause !== null) timer = window.setTimeout(() => void poll(), pause);
    };
    void poll();
    return () => {
      isStopped = true;
      clearTimeout(timer);
    };
    // oxlint-disable-next-line react/exhaustive-effect-dependencies -- a change of state is worth a read at once
  }, [log, jobState]);
  return [useStore(log.store), log];
}
