import { useEffect, useState } from 'react';
import { type Failure, toFailure } from '../../shared/failure.ts';

export interface Answer<T> {
  value: T | null;
  failure: Failure | null;
}

/** Calls `question` whenever it changes, and again every `repeatMs`. The last answer stays until the next is in. */
export function useAnswer<T>(question: () => Promise<T>, repeatMs?: number): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({ value: null, failure: null });
  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    const askOnce = async (): Promise<void> => {
      const next = await question().then(
        (value) => ({ value, failure: null }),
        (error: unknown) => ({ value: null, failure: toFailure(error) }),
      );
      if (!isCurrent) return;
      setAnswer(next);
      if (repeatMs) timer = window.setTimeout(() => void askOnce(), repeatMs);
    };
    void askOnce();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [question, repeatMs]);
  return answer;
}
