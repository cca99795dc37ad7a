import { Autocomplete, Checkbox, NativeSelect, SimpleGrid, Stack, Textarea, TextInput } from '@mantine/core';
import { type ReactElement, useCallback } from 'react';
import { type Cluster, clusterLabel } from '../../shared/cluster.ts';
import { formatDuration } from '../../shared/duration.ts';
import { RETRY_CAUSES, type RetryCause } from '../../shared/request.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { fieldBinder, MoreFields } from '../ui/form-fields.tsx';
import { GuardFields } from '../ui/guard-fields.tsx';
import { DURATION, SIZE } from '../ui/typed-values.ts';
import { changeDraft, useDraft } from './draft-store.ts';

const CAUSE_LABELS: Record<RetryCause, string> = {
  exit: 'An error',
  node: 'A failed node',
  timed_out: 'A time-out',
  out_of_memory: 'Out of memory',
};
const EXTRA_FIELDS = [
  'args',
  'outputs',
  'maxRunSeconds',
  'maxOutputMb',
  'times',
  'timeFactor',
  'memoryFactor',
] as const;

function ResourceFields({ cluster }: { cluster: Cluster }): ReactElement {
  const { draft, failure } = useDraft();
  const field = fieldBinder(draft, changeDraft, failure);
  const { fields, hasQueue } = cluster.scheduler;
  const { name, link } = cluster;
  // The lists only help: any name can be typed, also while the cluster is out of reach.
  const { value: choices } = useAnswer(
    useCallback(
      async () => (link === 'connected' ? api.clusterChoices({ cluster: name }) : null),
      [name, link],
    ),
  );
  const queues = choices?.queues ?? [];
  const defaultQueue = queues.find(({ isDefault }) => isDefault);
  const queue = draft.queue.trim()
    ? queues.find((candidate) => candidate.name === draft.queue.trim())
    : defaultQueue;
  return (
    <SimpleGrid cols={2} spacing="sm">
      {fields.queue && (
        <Autocomplete
          label={fields.queue}
          placeholder={defaultQueue?.name ?? 'Default'}
          data={queues.map((choice) => choice.name)}
          {...field(
            'queue',
            undefined,
            queue?.maxSeconds ? `Up to ${formatDuration(queue.maxSeconds)}` : undefined,
          )}
          onChange={(value) => changeDraft({ queue: value })}
        />
      )}
      {fields.account && (
        <Autocomplete
          label={fields.account}
          placeholder="Default"
          data={choices?.accounts}
          {...field('account')}
          onChange={(account) => changeDraft({ account })}
        />
      )}
      {fields.walltimeSeconds && (
        <TextInput
          label={fields.walltimeSeconds}
          placeholder={hasQueue ? 'Default' : 'No limit'}
          {...field('walltimeSeconds', DURATION, 'Such as 90m or 2h30')}
        />
      )}
      {fields.memoryMb && (
        <TextInput
          label={fields.memoryMb}
          placeholder="Default"
          {...field('memoryMb', SIZE, 'Per node, such as 4G')}
        />
      )}
      {fields.cpus && (
        <TextInput label={fields.cpus} placeholder="1" inputMode="numeric" {...field('cpus')} />
      )}
      {fields.gpus && (
        <TextInput label={fields.gpus} placeholder="0" inputMode="numeric" {...field('gpus')} />
      )}
    </SimpleGrid>
  );
}

function ExtraFields({ cluster }: { cluster: Cluster }): ReactElement {
  const { draft, failure } = useDraft();
  const field = fieldBinder(draft, changeDraft, failure);
  return (
    <MoreFields
      title="Arguments, guards and retries"
      mustShow={EXTRA_FIELDS.some((name) => draft[name] !== '')}
    >
      <Textarea
        label="Arguments"
        rows={2}
        {...field('args', undefined, 'One per line, passed exactly as typed')}
      />
      <Textarea
        label="Declared outputs"
        rows={2}
        {...field('outputs', undefined, 'Files or folders it should leave, one per line')}
      />
      <GuardFields field={field} defaults={cluster.settings.guards} />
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
            {cluster.scheduler.fields.memoryMb && (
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

export function RequestFields({ cluster }: { cluster: Cluster }): ReactElement {
  const { draft, failure } = useDraft();
  const field = fieldBinder(draft, changeDraft, failure);
  const clusters = useClusters((state) => state.clusters).map(({ name }) => ({
    value: name,
    label: clusterLabel(name),
  }));
  return (
    <Stack gap="sm">
      <NativeSelect label="Cluster" data={clusters} {...field('cluster')} />
      <TextInput label="Name" placeholder={draft.fileName ?? 'job'} {...field('name')} />
      <TextInput
        label="Working folder"
        placeholder={draft.source ? 'As before' : '~/jobdeck'}
        {...field('workdir')}
      />
      <ResourceFields cluster={cluster} />
      {cluster.scheduler.hasQueue && (
        <p className="muted form-hint">
          An empty field leaves the choice to the script’s own directives, then to the cluster.
        </p>
      )}
      <ExtraFields cluster={cluster} />
    </Stack>
  );
}
