import { checkedWebhookChange } from '../../shared/api/webhook-change.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import {
  DEFAULT_WEBHOOK_CHOICES,
  serviceAt,
  type Webhook,
  type WebhookChange,
  type WebhookService,
} from '../../shared/model/webhook.ts';
import { COUNT, numberText, optionalText, optionalValue } from '../ui/typed-values.ts';

export interface WebhookForm {
  /** Empty keeps the saved one, which the page never gets. */
  address: string;
  /** Empty until the user chooses. */
  service: WebhookService | '';
  events: string[];
  logLines: string;
  includesOutside: boolean;
}

export function webhookFormOf(cluster: Cluster | null): WebhookForm {
  const { events, logLines, includesOutside } = cluster?.webhook ?? DEFAULT_WEBHOOK_CHOICES;
  return { address: '', service: '', events, logLines: numberText(logLines || undefined), includesOutside };
}

/** A host whose name does not tell keeps the saved service, as it may well be the same server. */
export function serviceOf({ address, service }: WebhookForm, saved: Webhook | null): WebhookService {
  const named = serviceAt(address);
  return service || (named === 'json' && saved ? saved.service : named);
}

/** Null where there is nothing to save. */
export function webhookChangeOf(form: WebhookForm, saved: Webhook | null): WebhookChange | null {
  const address = optionalText(form.address);
  if (!address && !saved) return null;
  const choices = {
    service: serviceOf(form, saved),
    events: form.events,
    logLines: optionalValue(COUNT, form.logLines, 'logLines') ?? 0,
    includesOutside: form.includesOutside,
  };
  const isSame = Object.entries(choices).every(
    ([name, value]) => String(value) === String(saved?.[name as keyof typeof choices]),
  );
  return isSame && !address ? null : checkedWebhookChange({ ...choices, address }, saved !== null);
}
