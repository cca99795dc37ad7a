import { Button } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import { toFailure } from '../../shared/model/failure.ts';
import { awaitsRoom, type Offer, offerLabel, type Offers } from '../../shared/model/places.ts';
import type { Job, WaitDetails } from '../../shared/model/job.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { FailureNotice } from '../ui/notice.tsx';

/** `known` cost no question of their own. The rest is asked on request, or if the job would otherwise never start. */
export function SoonerOffers({
  job,
  known,
}: {
  job: Job;
  known: Offers & Pick<WaitDetails, 'isOverBudget'>;
}): ReactElement {
  const { id } = job;
  const hasQueues = useCluster(job.cluster)?.scheduler.changes.includes('queue');
  const search = useQuery({
    queryKey: ['findSoonerStarts', id, job.state, job.reason],
    queryFn: () => api.findSoonerStarts({ id }),
    enabled: known.isOverBudget === true && awaitsRoom(job),
    staleTime: 'static',
    gcTime: 0,
  });
  const change = useMutation({
    mutationFn: (offer: Offer) => api.changeJob({ id, ...offer.change, ifWaiting: true }),
  });
  if (change.isSuccess) return <output>The scheduler has agreed to the change.</output>;
  const { offers, notes } = search.data ?? known;
  const error = change.error ?? search.error;
  return (
    <>
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      {offers.map((offer) => (
        <div key={offerLabel(offer)} className="offer">
          <p>
            {offer.grounds.join(' ')} {offer.risks.length > 0 && <b>{offer.risks.join(' ')}</b>}
          </p>
          <Button
            size="xs"
            variant="default"
            disabled={change.isPending}
            onClick={() => change.mutate(offer)}
          >
            {offerLabel(offer)}
          </Button>
        </div>
      ))}
      {error && <FailureNotice failure={toFailure(error)} />}
      {hasQueues && awaitsRoom(job) && (
        <p>
          <button
            type="button"
            className="plain-button text-link"
            disabled={search.isFetching}
            onClick={() => void search.refetch()}
          >
            {search.isFetching
              ? 'Asking the scheduler…'
              : search.data
                ? 'Ask again'
                : 'Would another queue start it sooner?'}
          </button>
        </p>
      )}
    </>
  );
}
