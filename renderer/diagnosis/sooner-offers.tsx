import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import { toFailure } from '../../shared/model/failure.ts';
import { awaitsRoom, type Offer, offerLabel, type Offers } from '../../shared/model/places.ts';
import type { Job } from '../../shared/model/job.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { FailureNotice } from '../ui/notice.tsx';

/** `known` cost no question of their own. The other queues are asked about only on request. */
export function SoonerOffers({ job, known }: { job: Job; known: Offers }): ReactElement {
  const { id } = job;
  const hasQueues = useCluster(job.cluster)?.scheduler.changes.includes('queue');
  const search = useMutation({ mutationFn: () => api.findSoonerStarts({ id }), networkMode: 'always' });
  const change = useMutation({
    mutationFn: (offer: Offer) => api.changeJob({ id, ...offer.change, ifWaiting: true }),
    networkMode: 'always',
  });
  if (change.isSuccess) return <output>The scheduler has agreed to the change.</output>;
  const { offers, notes } = search.data ?? known;
  const error = change.error ?? search.error;
  return (
    <>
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
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      {error && <FailureNotice failure={toFailure(error)} />}
      {hasQueues && awaitsRoom(job) && (
        <p>
          <button
            type="button"
            className="plain-button text-link"
            disabled={search.isPending}
            onClick={() => search.mutate()}
          >
            {search.isPending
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
