import { JobdeckError, problem } from '../model/failure.ts';
import { serviceAt, type WebhookChange, webhookChangeSchema, type WebhookService } from '../model/webhook.ts';
import { describeIssue } from './contract.ts';

export function refuseMissingTopic(address: string, service: WebhookService): void {
  if (service === 'ntfy' && new URL(address).pathname === '/')
    throw problem(
      'invalid',
      'The address names no topic.',
      'Add one that is hard to guess after the last /.',
      'address',
    );
}

export function noAddressYet(): JobdeckError {
  return problem(
    'invalid',
    'This cluster has no address for alerts.',
    'Give it one in its settings, or with `--notify-url`.',
    'address',
  );
}

/** For a client that saves a cluster first, so that a slip here does not leave half of the settings saved. */
export function checkedWebhookChange(input: unknown, hasAddress: boolean): WebhookChange {
  const { data, error } = webhookChangeSchema.safeParse(input);
  if (error) throw new JobdeckError(describeIssue(error));
  if (data.address) refuseMissingTopic(data.address, data.service ?? serviceAt(data.address));
  else if (!hasAddress) throw noAddressYet();
  return data;
}
