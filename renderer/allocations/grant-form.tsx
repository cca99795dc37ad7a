import { Autocomplete, Button, Group, NativeSelect, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import {
  type Allocation,
  type AllocationReport,
  type Grant,
  GRANT_RESOURCES,
  parseHours,
} from '../../shared/model/allocation.ts';
import { unitOf } from '../../shared/model/allocation-words.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { api } from '../engine/engine-store.ts';
import { invalidate } from '../engine/queries.ts';
import { fieldBinder } from '../ui/form-fields.tsx';
import { FailureNotice } from '../ui/notice.tsx';

interface GrantFormProps {
  report: AllocationReport;
  editing: Allocation | null;
  close: () => void;
}

export function GrantForm({ report: { cluster, accounts }, editing, close }: GrantFormProps): ReactElement {
  const [form, setForm] = useState({
    hours: String(editing?.limitHours ?? ''),
    resource: editing?.resource ?? 'cpu',
    account: editing?.account ?? '',
    firstDay: editing?.period?.firstDay ?? '',
    lastDay: editing?.period?.lastDay ?? '',
  });
  const saving = useMutation({
    mutationFn: async () => {
      const grant = {
        ...form,
        hours: parseHours(form.hours),
        resource: form.resource as Grant['resource'],
        account: form.account.trim() || null,
      };
      await api.saveGrant({ cluster, id: editing?.id, grant });
      await invalidate('listAllocations');
      close();
    },
  });
  const failure = saving.error && toFailure(saving.error);
  const change = (changed: Partial<typeof form>): void => setForm({ ...form, ...changed });
  const field = fieldBinder(form, change, failure);
  return (
    <form
      className="grant-form"
      aria-label="Grant"
      onSubmit={(event) => {
        event.preventDefault();
        if (!saving.isPending) saving.mutate();
      }}
    >
      <Group gap="xs" grow align="start">
        {/* oxlint-disable-next-line jsx-a11y/no-autofocus -- the button that had the focus has gone */}
        <TextInput size="xs" label="Hours" inputMode="decimal" autoFocus {...field('hours')} />
        <NativeSelect
          size="xs"
          label="Kind"
          data={GRANT_RESOURCES.map((value) => ({ value, label: unitOf(value) }))}
          {...field('resource')}
        />
        <Autocomplete
          size="xs"
          label="Account"
          placeholder="All your jobs"
          data={accounts}
          {...field('account')}
          onChange={(account) => change({ account })}
        />
        <TextInput size="xs" type="date" label="First day" {...field('firstDay')} />
        <TextInput size="xs" type="date" label="Last day" {...field('lastDay')} />
      </Group>
      {failure && <FailureNotice failure={failure} />}
      <Group justify="flex-end" gap="xs">
        <Button size="xs" variant="default" onClick={close}>
          Go back
        </Button>
        <Button size="xs" type="submit" loading={saving.isPending}>
          Save the grant
        </Button>
      </Group>
    </form>
  );
}
