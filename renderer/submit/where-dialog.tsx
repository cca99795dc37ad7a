import './where.css';
import { Button, Modal } from '@mantine/core';
import { useQueries, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Cluster } from '../../shared/model/cluster.ts';
import {
  FIGURES,
  isCompared,
  type Place,
  placeLabel,
  soonest,
  verdictOn,
} from '../../shared/model/places.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { failureOf } from '../engine/queries.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { changeDraft, useDraft } from './draft-store.ts';
import { type Answer, askAbout, movedDraft, requestToCompare } from './moving.ts';
import { COLUMNS, ClusterRows } from './where-rows.tsx';

/** Asked on opening, and after that only on request. */
const ONCE = { staleTime: 'static' } as const;

function Comparison({ from, onClose }: { from: Cluster; onClose: () => void }): ReactNode {
  const [draft] = useState(useDraft.getState().draft);
  const clusters = useClusters((state) => state.clusters)
    .filter(isCompared)
    .toSorted((a, b) => Number(b.name === from.name) - Number(a.name === from.name));
  const request = useQuery({
    queryKey: ['requestToCompare', draft.key],
    queryFn: () => requestToCompare(draft, from),
    ...ONCE,
  });
  const queries = useQueries({
    queries: clusters.map((to) => ({
      queryKey: ['comparePlaces', draft.key, to.name],
      queryFn: () => askAbout(draft, from, request.data!, to),
      enabled: request.isSuccess,
      ...ONCE,
    })),
  });
  const failure = failureOf(request);
  if (failure) return <FailureNotice failure={failure} />;

  const placesOf = ({ data, isError }: UseQueryResult<Answer>): Place[] =>
    isError ? [] : (data?.places ?? []);
  const places = queries.flatMap(placesOf);
  const waitedFor = queries.filter(({ isPending }) => isPending).length;
  const verdict = places.length === 0 && waitedFor > 0 ? 'Asking the clusters…' : verdictOn(places);
  const best = soonest(places);
  const choose = (place: Place): void => {
    const position = clusters.findIndex(({ name }) => name === place.cluster);
    changeDraft(movedDraft(useDraft.getState().draft, clusters[position]!, queries[position]!.data!, place));
    useDraft.setState({ failure: null });
    onClose();
  };
  return (
    <div className="where">
      <header>
        <output>
          <b>{verdict}</b>{' '}
          {places.length > 0 && waitedFor > 0 && <span className="muted">More answers are to come.</span>}
        </output>
        <Button size="xs" variant="default" onClick={() => queries.forEach(({ refetch }) => void refetch())}>
          Ask again
        </Button>
        {best && !best.isCurrent && (
          <Button size="xs" onClick={() => choose(best)}>
            Move to {placeLabel(best)}
          </Button>
        )}
      </header>
      <div className="scrolls">
        <table aria-label="Places">
          <thead>
            <tr>
              {COLUMNS.map((column) => (
                <th key={column}>{column}</th>
              ))}
            </tr>
          </thead>
          {clusters.map((to, position) => (
            <ClusterRows
              key={to.name}
              cluster={to}
              query={queries[position]!}
              best={best}
              onChoose={choose}
            />
          ))}
        </table>
      </div>
      <dl className="muted">
        {FIGURES.map(({ heading, source }) => (
          <div key={heading}>
            <dt>{heading}:</dt>
            <dd>{source}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function WhereButton({ cluster }: { cluster: Cluster }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const hasQueues = useClusters(({ clusters }) => clusters.some(({ scheduler }) => scheduler.hasQueue));
  const close = (): void => setOpen(false);
  if (!hasQueues) return null;
  return (
    <>
      <button type="button" className="plain-button text-link where-link" onClick={() => setOpen(true)}>
        Where would it start soonest?
      </button>
      {isOpen && (
        <Modal opened onClose={close} title="Where would it start soonest?" size={1160}>
          <Comparison from={cluster} onClose={close} />
        </Modal>
      )}
    </>
  );
}
