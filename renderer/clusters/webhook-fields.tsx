import { Button, Checkbox, Group, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import type { Cluster } from '../../shared/model/cluster.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { WEBHOOK_SERVICES, type Webhook } from '../../shared/model/webhook.ts';
import { api } from '../engine/engine-store.ts';
import { fieldBinder, MoreFields } from '../ui/form-fields.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { optionalText } from '../ui/typed-values.ts';
import { serviceOf, webhookChangeOf, type WebhookForm } from './webhook-form.ts';
import { WebhookTestResult } from './webhook-test.tsx';

const FIELDS = ['address', 'events', 'logLines'];
const SERVICES = Object.entries(WEBHOOK_SERVICES).map(([value, label]) => ({ value, label }));

interface WebhookFieldsProps {
  form: WebhookForm;
  change: (change: Partial<WebhookForm>) => void;
  failure: Failure | null;
  /** As it is now; null while it is being added. */
  cluster: Cluster | null;
}

/** Acts at once, as the address has to be on the cluster before a job can try it. */
function TestAndRemove({ form, change, cluster }: WebhookFieldsProps & { cluster: Cluster }): ReactElement {
  const { name, webhook, scheduler } = cluster;
  const [queue, setQueue] = useState('');
  const {
    mutate: run,
    error,
    isPending,
  } = useMutation({ mutationFn: (action: () => Promise<unknown>) => action() });
  const test = async (): Promise<void> => {
    const changed = webhookChangeOf(form, webhook);
    if (changed) await api.changeWebhook({ cluster: name, ...changed });
    change({ address: '', service: '' });
    await api.testWebhook({ cluster: name, queue: optionalText(queue) });
  };
  return (
    <>
      <Group gap="xs" wrap="nowrap">
        <Button size="xs" variant="default" flex="none" loading={isPending} onClick={() => run(test)}>
          Save and test
        </Button>
        {scheduler.fields.queue && (
          <TextInput
            size="xs"
            w={190}
            aria-label={`${scheduler.fields.queue} of the test job`}
            placeholder={`${scheduler.fields.queue} of the test job`}
            spellCheck={false}
            value={queue}
            onChange={(event) => setQueue(event.currentTarget.value)}
          />
        )}
        {webhook && (
          <Button
            size="xs"
            variant="default"
            ml="auto"
            disabled={isPending}
            onClick={() =>
              run(() => api.removeWebhook({ cluster: name }).then(() => change({ address: '' })))
            }
          >
            Remove address
          </Button>
        )}
      </Group>
      {error && <FailureNotice failure={toFailure(error)} />}
      {webhook?.test && !isPending && <WebhookTestResult test={webhook.test} />}
    </>
  );
}

function Choices({
  form,
  change,
  failure,
  saved,
}: WebhookFieldsProps & { saved: Webhook | null }): ReactElement {
  const field = fieldBinder(form, change, failure);
  return (
    <>
      <SimpleGrid cols={2} spacing="sm">
        <NativeSelect label="Service" data={SERVICES} {...field('service')} value={serviceOf(form, saved)} />
        <TextInput
          label="Log lines to send with an ending"
          placeholder="None"
          inputMode="numeric"
          {...field('logLines')}
        />
      </SimpleGrid>
      <Checkbox.Group
        label="Alert when a job"
        error={failure?.field === 'events'}
        value={form.events}
        onChange={(events) => change({ events })}
      >
        <Group mt={6}>
          <Checkbox value="start" label="Starts" />
          <Checkbox value="end" label="Ends in any way" />
          <Checkbox value="failure" label="Fails" />
        </Group>
      </Checkbox.Group>
      <Checkbox
        label="Include jobs from a terminal"
        checked={form.includesOutside}
        onChange={(event) => change({ includesOutside: event.currentTarget.checked })}
      />
    </>
  );
}

export function WebhookFields(props: WebhookFieldsProps): ReactElement {
  const { form, change, failure, cluster } = props;
  const saved = cluster?.webhook ?? null;
  const hasAddress = saved !== null || form.address !== '';
  return (
    <MoreFields
      title={saved ? `Alerts: ${WEBHOOK_SERVICES[saved.service]}` : 'Alerts on your phone'}
      mustShow={FIELDS.includes(failure?.field ?? '')}
    >
      <TextInput
        label="Address for alerts"
        type="password"
        autoComplete="off"
        placeholder={saved ? 'Saved. Type another to replace it.' : 'https://'}
        {...fieldBinder(form, change, failure)(
          'address',
          undefined,
          'An ntfy topic, or a webhook of Slack, Discord, Teams or your own. It is never shown again.',
        )}
      />
      {hasAddress && <Choices {...props} saved={saved} />}
      {hasAddress && cluster && <TestAndRemove {...props} cluster={cluster} />}
    </MoreFields>
  );
}
