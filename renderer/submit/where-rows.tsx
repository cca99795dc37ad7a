// One cluster's rows in the comparison.
import { Button } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import { Fragment, type ReactElement, type ReactNode, useState } from 'react';
import { plural } from '../../shared/format/words.ts';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { FIGURES, FIT_WORDS, type Place, placeLabel } from '../../shared/model/places.ts';
import { api } from '../engine/engine-store.ts';
import { useAge } from '../ui/clock.ts';
import { attempt, WithCode } from '../ui/notice.tsx';
import type { Answer } from './moving.ts';

export const COLUMNS = ['Queue', 'Fits', ...FIGURES.map(({ heading }) => heading)];

const ROWS_SHOWN = 4;
const LOOKS = {
  yes: { Icon: CircleCheck, tone: 'good' },
  partly: { Icon: TriangleAlert, tone: 'warn' },
  no: { Icon: CircleAlert, tone: 'bad' },
  note: { Icon: Info, tone: 'active' },
};

function Remark({ look, text }: { look: keyof typeof LOOKS; text: string }): ReactElement {
  const { Icon, tone } = LOOKS[look];
  return (
    <p className="remark" data-tone={tone}>
      <Icon size={14} aria-hidden />
      <span className={look === 'note' ? 'muted' : undefined}>
        <WithCode text={text} />
      </span>
    </p>
  );
}

/** A figure breaks only between its parts. */
function Figure({ text }: { text: string | null }): ReactNode {
  if (text === null) return <span className="muted">–</span>;
  return text.split(/(?<=[,;]) | (?=\()/).map((part) => (
    <Fragment key={part}>
      <span className="whole">{part}</span>{' '}
    </Fragment>
  ));
}

function PlaceRows({
  place,
  isBest,
  onChoose,
}: {
  place: Place;
  isBest: boolean;
  onChoose: () => void;
}): ReactElement {
  const { queue, fit, isCurrent, obstacles, doubts } = place;
  return (
    <>
      <tr data-best={isBest || undefined}>
        <td>
          <b>{queue ?? 'Any'}</b> {isBest && <span className="tag">soonest</span>}
        </td>
        <td className="whole">
          <Remark look={fit} text={FIT_WORDS[fit]} />
        </td>
        {fit === 'no' ? (
          <td colSpan={FIGURES.length}>
            <WithCode text={obstacles.join(' ')} />
          </td>
        ) : (
          FIGURES.map(({ heading, of }) => (
            <td key={heading} className="numeric">
              <Figure text={of(place)} />
            </td>
          ))
        )}
        <td>
          {isCurrent && <span className="muted">As it stands</span>}
          {!isCurrent && fit !== 'no' && (
            <Button
              size="compact-xs"
              variant="default"
              aria-label={`Move here: ${placeLabel(place)}`}
              onClick={onChoose}
            >
              Move here
            </Button>
          )}
        </td>
      </tr>
      {doubts.length > 0 && (
        <tr className="doubts">
          <td aria-hidden />
          <td colSpan={COLUMNS.length} className="muted">
            {doubts.join(' ')}
          </td>
        </tr>
      )}
    </>
  );
}

function Asked({ at }: { at: string }): ReactElement {
  return <>, asked {useAge(at)}</>;
}

interface ClusterRowsProps {
  cluster: Cluster;
  query: UseQueryResult<Answer>;
  best: Place | null;
  onChoose: (place: Place) => void;
}

export function ClusterRows({ cluster, query, best, onChoose }: ClusterRowsProps): ReactElement {
  const [showsAll, setShowsAll] = useState(false);
  const { name, scheduler, link } = cluster;
  const answer = query.isError ? undefined : query.data;
  const failure = query.error && !query.isFetching ? toFailure(query.error) : null;
  const places = answer?.places ?? [];
  const notes = answer && [...answer.notes, ...answer.caveats].join(' ');
  const shown = places.filter((place, position) => showsAll || position < ROWS_SHOWN || place.isCurrent);
  const signIn = (): void => attempt(api.signIn({ cluster: name }).then(() => query.refetch()));
  return (
    <tbody aria-label={clusterLabel(name)}>
      <tr>
        <th colSpan={COLUMNS.length + 1} scope="rowgroup">
          <b>{clusterLabel(name)}</b>{' '}
          <span className="muted">
            {scheduler.label}
            {query.isFetching ? ', asking…' : answer && <Asked at={answer.askedAt} />}
          </span>{' '}
          {failure && link !== 'connected' && (
            <Button size="compact-xs" variant="default" aria-label={`Sign in to ${name}`} onClick={signIn}>
              Sign in
            </Button>
          )}
          {failure && <Remark look="partly" text={`${failure.message} ${failure.nextStep}`} />}
          {answer?.leftBehind.map((text) => (
            <Remark key={text} look="partly" text={text} />
          ))}
          {notes && <Remark look="note" text={notes} />}
        </th>
      </tr>
      {shown.map((place) => (
        <PlaceRows key={place.queue} place={place} isBest={place === best} onChoose={() => onChoose(place)} />
      ))}
      {shown.length < places.length && (
        <tr>
          <td colSpan={COLUMNS.length + 1}>
            <button type="button" className="plain-button text-link" onClick={() => setShowsAll(true)}>
              Show {plural(places.length - shown.length, 'more queue')}
            </button>
          </td>
        </tr>
      )}
    </tbody>
  );
}
