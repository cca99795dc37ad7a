import './files.css';
import { Button, Progress } from '@mantine/core';
import { Ban, Check, CircleAlert, Download, type LucideIcon, TriangleAlert, Upload, X } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import {
  describeTransfer,
  type Existing,
  isUnderWay,
  lastName,
  type Transfer,
} from '../../shared/model/files.ts';
import { plural, someOf } from '../../shared/format/words.ts';
import { api } from '../engine/engine-store.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt, WithCode } from '../ui/notice.tsx';
import type { Tone } from '../ui/states.ts';
import { changeTransfers } from './transfers.ts';

function lookOf({ state, direction, conflicts, missing }: Transfer): [Tone, LucideIcon] {
  if (state === 'cancelled') return ['neutral', Ban];
  if (state === 'failed') return conflicts > 0 ? ['warn', TriangleAlert] : ['bad', CircleAlert];
  if (state === 'done') return conflicts + missing.length > 0 ? ['warn', TriangleAlert] : ['good', Check];
  return ['active', direction === 'upload' ? Upload : Download];
}

function Choices({ transfer }: { transfer: Transfer }): ReactNode {
  const { id, state, conflicts, conflictNames, folder } = transfer;
  const repeat = (existing?: Existing): Promise<Transfer> =>
    changeTransfers(api.repeatTransfer({ transfer: id, existing }));
  const choice = (label: string, onClick: () => void): ReactElement => (
    <Button size="compact-xs" variant="default" onClick={onClick}>
      {label}
    </Button>
  );
  if (isUnderWay(transfer)) {
    const cancel = (): void => attempt(changeTransfers(api.cancelTransfer({ transfer: id })));
    return <IconButton Icon={X} label="Cancel transfer" onClick={cancel} />;
  }
  // What sends a job's inputs again is running the job again.
  const isForJob = transfer.job !== null && transfer.direction === 'upload';
  if (conflicts === 0) return !isForJob && state !== 'done' && choice('Try again', () => attempt(repeat()));
  return (
    <>
      {!isForJob && state !== 'done' && choice('Copy the rest', () => attempt(repeat('keep')))}
      {choice('Replace', () =>
        confirmFirst({
          title: `Replace ${plural(conflicts, 'file')}?`,
          text: `The present content of ${someOf(conflictNames, conflicts)} in ${folder} will be lost.`,
          confirmLabel: `Replace ${plural(conflicts, 'file')}`,
          action: () => repeat('replace'),
        }),
      )}
    </>
  );
}

function TransferRow({ transfer }: { transfer: Transfer }): ReactElement {
  const { direction, cluster, sources, folder, bytes, bytesDone, failure, conflicts, notes } = transfer;
  const [tone, Icon] = lookOf(transfer);
  const names = someOf(sources.map(lastName));
  const receiver = direction === 'upload' ? clusterLabel(cluster) : 'this computer';
  return (
    <li className="transfer" data-tone={tone}>
      <Icon size={16} aria-hidden />
      <div className="transfer-text">
        <p className="clipped" title={`${names} to ${folder} on ${receiver}`}>
          <strong>{names}</strong>{' '}
          <span className="muted">
            to {folder} on {receiver}
          </span>
        </p>
        {isUnderWay(transfer) && (
          <Progress size={5} my={4} value={bytes && (100 * bytesDone) / bytes} aria-label={names} />
        )}
        <p className="muted numeric">
          {describeTransfer(transfer)} {failure && conflicts === 0 && <WithCode text={failure.nextStep} />}
        </p>
        {notes.map((note) => (
          <p key={note} className="muted">
            {note}
          </p>
        ))}
      </div>
      <Choices transfer={transfer} />
    </li>
  );
}

export function TransferList({ transfers }: { transfers: Transfer[] }): ReactNode {
  return (
    transfers.length > 0 && (
      <ul className="transfers" aria-label="Transfers">
        {transfers.map((transfer) => (
          <TransferRow key={transfer.id} transfer={transfer} />
        ))}
      </ul>
    )
  );
}
