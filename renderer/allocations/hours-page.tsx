import { Button } from '@mantine/core';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import {
  type Allocation,
  type AllocationReport,
  groupAccounts,
  isRunningOut,
} from '../../shared/model/allocation.ts';
import { detailsOf, hoursText, leftText, outlookOf, titleOf } from '../../shared/model/allocation-words.ts';
import { api } from '../engine/engine-store.ts';
import { invalidate } from '../engine/queries.ts';
import { useClock } from '../ui/clock.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { Meter } from '../ui/meter.tsx';
import { GrantForm } from './grant-form.tsx';
import { Members } from './members.tsx';

interface EntryProps {
  cluster: string;
  allocation: Allocation;
  edit: () => void;
}

function Entry({ cluster, allocation, edit }: EntryProps): ReactElement {
  const { id, usedHours, limitHours, period } = allocation;
  const isNear = useClock(({ now }) => isRunningOut(allocation, now));
  const outlook = outlookOf(allocation);
  const remove = (): void =>
    confirmFirst({
      title: 'Remove this grant?',
      text: 'Jobdeck no longer counts your jobs against it. Their history stays.',
      confirmLabel: 'Remove',
      action: () => api.removeGrant({ cluster, id }).finally(() => invalidate('listAllocations')),
    });
  return (
    <li>
      <div className="standing-title">
        <h3 className="clipped">{titleOf(allocation)}</h3>
        {period && <IconButton Icon={Pencil} label="Change the grant" onClick={edit} />}
        {period && <IconButton Icon={Trash2} label="Remove the grant" onClick={remove} />}
        <span className="numeric">{leftText(allocation)}</span>
      </div>
      <Meter share={usedHours / limitHours} warns={isNear} />
      <p className="muted">
        {outlook && <b data-near={isNear || undefined}>{outlook}. </b>}
        {hoursText(usedHours)} used. {detailsOf(allocation).join(' ')}
      </p>
    </li>
  );
}

export function HoursPage({ report }: { report: AllocationReport }): ReactElement {
  const { cluster, allocations, accounts, notes, checkedAt } = report;
  const [editing, setEditing] = useState<Allocation | 'new' | null>(null);
  const hasNoLimit = checkedAt !== null && notes.length === 0 && allocations.every(({ period }) => period);
  return (
    <>
      {[...notes, ...(hasNoLimit ? ['The scheduler holds no limit on your hours.'] : [])].map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
      {allocations.length > 0 && (
        <ul className="standing-list" aria-label="Allocations">
          {allocations.map((allocation) => (
            <Entry
              key={allocation.id}
              cluster={cluster}
              allocation={allocation}
              edit={() => setEditing(allocation)}
            />
          ))}
        </ul>
      )}
      {editing ? (
        <GrantForm
          key={editing === 'new' ? editing : editing.id}
          report={report}
          editing={editing === 'new' ? null : editing}
          close={() => setEditing(null)}
        />
      ) : (
        <div className="standing-bar">
          <Button
            size="xs"
            variant="default"
            leftSection={<Plus size={14} aria-hidden />}
            onClick={() => setEditing('new')}
          >
            Enter a grant
          </Button>
          <p className="muted">For hours that you were awarded, and that the scheduler does not count.</p>
        </div>
      )}
      {accounts.length > 0 && <Members cluster={cluster} accounts={groupAccounts(accounts, allocations)} />}
    </>
  );
}
