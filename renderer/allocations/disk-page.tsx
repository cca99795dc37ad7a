import { Button, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import {
  type Disk,
  type DiskReport,
  diskRemarks,
  type Fullness,
  fullnessesOf,
  type Quota,
  quotaName,
  sizeText,
  usedText,
} from '../../shared/model/disk.ts';
import { api } from '../engine/engine-store.ts';
import { invalidate } from '../engine/queries.ts';
import { useAge, useClock } from '../ui/clock.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { Meter } from '../ui/meter.tsx';
import { attempt, showFailure } from '../ui/notice.tsx';

async function watch(cluster: string, path: string, isWatched: boolean): Promise<void> {
  await api.watchFolder({ cluster, path, isWatched });
  if (isWatched) await api.listDisks({ cluster, freshness: 'now' });
  await invalidate('listDisks');
}

function Gauge({ quota, unit }: { quota: Quota; unit: Fullness['unit'] }): ReactElement {
  const fullness = fullnessesOf(quota).find((found) => found.unit === unit);
  const used =
    quota[unit] && `${sizeText(quota[unit].used, unit)}${unit === 'files' ? ' files' : ''}, no limit`;
  return (
    <div className="numeric">
      {fullness ? usedText(fullness) : <span className="muted">{used}</span>}
      {fullness && <Meter share={fullness.share} warns={fullness.isNear} />}
    </div>
  );
}

function Entry({ cluster, disk }: { cluster: string; disk: Disk }): ReactElement {
  const { label, path, isAdded, quotas, trouble, checkedAt } = disk;
  const age = useAge(trouble && quotas.length > 0 ? checkedAt : null);
  const remarks = useClock(({ now }) => diskRemarks(disk, now).join(' '));
  return (
    <li>
      <div className="standing-title">
        <h3 className="clipped" title={path}>
          {label} {label !== path && <span className="muted">{path}</span>}
        </h3>
        {isAdded && (
          <IconButton
            Icon={X}
            label={`No longer show ${path}`}
            onClick={() => attempt(watch(cluster, label, false))}
          />
        )}
      </div>
      {quotas.map((quota, position) => (
        <div key={position} className="quota">
          <span className="muted clipped">{quotaName(quota)}</span>
          <Gauge quota={quota} unit="bytes" />
          <Gauge quota={quota} unit="files" />
        </div>
      ))}
      {remarks && (
        <p data-near>
          {remarks} {age && `These figures were read ${age}.`}
        </p>
      )}
    </li>
  );
}

export function DiskPage({ report: { cluster, disks } }: { report: DiskReport }): ReactElement {
  const [path, setPath] = useState('');
  const adding = useMutation({
    mutationFn: () => watch(cluster, path.trim(), true),
    onSuccess: () => setPath(''),
    onError: showFailure,
  });
  return (
    <>
      <ul className="standing-list" aria-label="Disks">
        {disks.map((disk) => (
          <Entry key={disk.label} cluster={cluster} disk={disk} />
        ))}
      </ul>
      <form
        className="standing-bar"
        onSubmit={(event) => {
          event.preventDefault();
          adding.mutate();
        }}
      >
        <TextInput
          size="xs"
          flex={1}
          aria-label="Another folder"
          placeholder="Another folder on the cluster, such as /project/my-lab"
          spellCheck={false}
          value={path}
          onChange={({ currentTarget }) => setPath(currentTarget.value)}
        />
        <Button size="xs" variant="default" type="submit" loading={adding.isPending} disabled={!path.trim()}>
          Add
        </Button>
      </form>
    </>
  );
}
