import { useDocumentVisibility } from '@mantine/hooks';
import { useCallback, useEffect, useState } from 'react';
import type { Capacity, QueueChoice } from '../../shared/capacity.ts';
import type { Cluster } from '../../shared/cluster.ts';
import { toFailure } from '../../shared/failure.ts';
import { api } from '../engine/engine-store.ts';
import type { Answer } from '../engine/use-answer.ts';

const LEAST_SECONDS_BETWEEN = 120;

export type CapacityFigures = Capacity & { queues: QueueChoice[]; askedAt: string };

/**
 * Asks on opening, and then at intervals while visible. Showing the window or reconnecting never asks early.
 * A failure leaves the last figures in place.
 */
export function useCapacity({
  name: cluster,
  link,
  settings,
}: Cluster): Answer<CapacityFigures> & { ask: () => void } {
  const [answer, setAnswer] = useState<Answer<CapacityFigures>>({ value: null, failure: null });
  const [triedAt, setTriedAt] = useState<number | null>(null);
  const ask = useCallback((): void => {
    setTriedAt(Date.now());
    setAnswer(({ value }) => ({ value, failure: null }));
    Promise.all([api.clusterCapacity({ cluster }), api.clusterChoices({ cluster })]).then(
      ([capacity, { queues }]) =>
        setAnswer({ value: { ...capacity, queues, askedAt: new Date().toISOString() }, failure: null }),
      (error: unknown) => setAnswer(({ value }) => ({ value, failure: toFailure(error) })),
    );
  }, [cluster]);
  const mayAsk = useDocumentVisibility() === 'visible' && link === 'connected';
  const restMs = Math.max(LEAST_SECONDS_BETWEEN, settings.pollSeconds ?? Infinity) * 1000;
  const dueAt = triedAt === null ? 0 : triedAt + restMs;
  useEffect(() => {
    if (!mayAsk || dueAt === Infinity) return undefined;
    const timer = setTimeout(ask, Math.max(0, dueAt - Date.now()));
    return () => clearTimeout(timer);
  }, [ask, mayAsk, dueAt]);
  return { ...answer, ask };
}
