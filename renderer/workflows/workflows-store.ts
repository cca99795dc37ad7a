import { useEffect, useState } from 'react';
import { create } from 'zustand';
import { type Failure, toFailure } from '../../shared/failure.ts';
import { useEngine } from '../engine/engine-store.ts';
import { showView } from '../shell/navigation-store.ts';

export type Page = { kind: 'list' } | { kind: 'editor'; path: string } | { kind: 'run'; id: string };

/** A run of many tasks changes more often than anyone can read. */
const PAUSE_MS = 250;

export const useWorkflows = create<{ page: Page }>(() => ({ page: { kind: 'list' } }));

export function showPage(page: Page): void {
  useWorkflows.setState({ page });
  showView('workflows');
}

/** Keeps asking `question`, which answers once there is a revision after the one that it is given. */
export function useLive<Value extends { revision: number }>(
  question: (revision?: number) => Promise<Value>,
): { value: Value | null; failure: Failure | null } {
  const [answer, setAnswer] = useState<{ value: Value | null; failure: Failure | null }>({
    value: null,
    failure: null,
  });
  const client = useEngine((state) => state.client);
  useEffect(() => {
    if (!client) return undefined;
    let isCurrent = true;
    const ask = async (revision?: number): Promise<void> => {
      try {
        const value = await question(revision);
        if (!isCurrent) return;
        setAnswer({ value, failure: null });
        setTimeout(() => isCurrent && void ask(value.revision), PAUSE_MS);
      } catch (error) {
        // The page tells of a lost engine, and keeps what it last knew.
        if (isCurrent && toFailure(error).code !== 'engine-gone')
          setAnswer({ value: null, failure: toFailure(error) });
      }
    };
    void ask();
    return () => void (isCurrent = false);
  }, [question, client]);
  return answer;
}
