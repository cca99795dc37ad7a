import { Checkbox, SimpleGrid, TextInput } from '@mantine/core';
import type { ReactElement } from 'react';
import type { Cluster } from '../../shared/model/cluster.ts';
import { RETRY_CAUSES, type RetryCause } from '../../shared/model/request.ts';
import { MoreFields } from '../ui/form-fields.tsx';
import { LimitFields } from '../ui/limit-fields.tsx';
import { changeDraft, useDraft } from './draft-store.ts';
import { useDraftField } from './form-field.ts';

const CAUSE_LABELS: Record<RetryCause, string> = {
  exit: 'An error',
  node: 'A failed node',
  timed_out: 'A time-out',
  out_of_memory: 'Out of memory',
};

export function RetryFields({ cluster }: { cluster: Cluster }): ReactElement {
  const draft = useDraft((state) => state.draft);
  const field = useDraftField();
  const { memoryMb, memoryPerCpuMb } = cluster.scheduler.fields;
  return (
    <MoreFields
      title="Limits and retries"
      mustShow={Boolean(draft.maxRunSeconds || draft.maxOutputMb || draft.times)}
    >
      <LimitFields field={field} defaults={cluster.settings.guards} />
      <TextInput
        label="Retries"
        placeholder="0"
        inputMode="numeric"
        {...field('times', undefined, 'Submitted again while Jobdeck is open')}
      />
      {Number(draft.times) > 0 && (
        <>
          <Checkbox.Group
            label="Retry after"
            value={draft.retryOn}
            onChange={(retryOn) => changeDraft({ retryOn })}
          >
            <SimpleGrid cols={2} spacing={6} mt={6}>
              {RETRY_CAUSES.map((cause) => (
                <Checkbox key={cause} size="xs" radius="sm" value={cause} label={CAUSE_LABELS[cause]} />
              ))}
            </SimpleGrid>
          </Checkbox.Group>
          <SimpleGrid cols={2} spacing="sm">
            <TextInput
              label="Walltime factor"
              placeholder="1"
              {...field('timeFactor', undefined, 'After a time-out')}
            />
            {(memoryMb ?? memoryPerCpuMb) && (
              <TextInput
                label="Memory factor"
                placeholder="1"
                {...field('memoryFactor', undefined, 'After out of memory')}
              />
            )}
          </SimpleGrid>
        </>
      )}
    </MoreFields>
  );
}
