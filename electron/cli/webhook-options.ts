// A cluster's alerts as options, for `cluster add` and `cluster edit`.
import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { checkedWebhookChange } from '../../shared/api/webhook-change.ts';
import { plural } from '../../shared/format/words.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import {
  DEFAULT_WEBHOOK_CHOICES,
  MAX_LOG_LINES,
  WEBHOOK_SERVICES,
  type WebhookChange,
} from '../../shared/model/webhook.ts';
import { countOption } from './option-values.ts';
import { readLine } from './terminal-prompts.ts';

export interface WebhookOptions {
  notifyUrl?: string;
  notifyService?: string;
  notifyOn?: string;
  notifyLogLines?: number;
  notifyOutside?: boolean;
}

/** Null where no option is about alerts. */
export type WebhookWish = WebhookChange | 'remove' | null;

async function typedAddress(): Promise<string> {
  const typed = await (process.stdin.isTTY ? readLine('Address for alerts: ', false) : text(process.stdin));
  if (typed?.trim()) return typed;
  throw problem('invalid', 'No address was given.', 'Type it, or pipe it in. `--notify-url ""` removes one.');
}

export async function webhookWish(options: WebhookOptions, before?: Cluster): Promise<WebhookWish> {
  if (options.notifyUrl === '') return 'remove';
  const change = {
    address: options.notifyUrl === '-' ? await typedAddress() : options.notifyUrl,
    service: options.notifyService,
    events: options.notifyOn?.split(/[\s,]+/).filter(Boolean),
    logLines: options.notifyLogLines,
    includesOutside: options.notifyOutside,
  };
  const isGiven = Object.values(change).some((value) => value !== undefined);
  return isGiven ? checkedWebhookChange(change, Boolean(before?.webhook)) : null;
}

export async function applyWebhookWish(api: Api, saved: Cluster, wish: WebhookWish): Promise<Cluster> {
  if (wish === null) return saved;
  const cluster = saved.name;
  return wish === 'remove' ? api.removeWebhook({ cluster }) : api.changeWebhook({ cluster, ...wish });
}

/** Lines to follow the word that the cluster was saved. */
export function describeWebhook({ name, webhook }: Cluster, wish: WebhookWish): string {
  if (wish === null) return '';
  if (!webhook) return '\nIt has no address for alerts.';
  const { service, events, logLines, test } = webhook;
  const isGuess = wish !== 'remove' && wish.address && !wish.service && service === 'json';
  return [
    '',
    `Alerts go as ${WEBHOOK_SERVICES[service]}, on: ${events.join(', ')}.${logLines ? ` Endings bring ${plural(logLines, 'line')} of the log.` : ''}`,
    ...(isGuess ? ['For an ntfy server of your own, add --notify-service ntfy.'] : []),
    ...(test ? [] : [`\`jobdeck cluster test-alerts ${name}\` says which of them need Jobdeck open.`]),
  ].join('\n');
}

export function withWebhookOptions(command: Command): Command {
  return command
    .option(
      '--notify-url <url>',
      'address for alerts; - reads it from standard input, out of sight of ps and your history',
    )
    .addOption(
      new Option(
        '--notify-service <kind>',
        'what is at that address (default: by its host, else json)',
      ).choices(Object.keys(WEBHOOK_SERVICES)),
    )
    .option(
      '--notify-on <events>',
      `any of start,end,failure (default: ${DEFAULT_WEBHOOK_CHOICES.events.join()})`,
    )
    .option(
      '--notify-log-lines <count>',
      `last lines of the log to send with an ending (default: 0; at most ${MAX_LOG_LINES})`,
      countOption,
    )
    .option('--notify-outside', 'send alerts for jobs from a terminal too (the default)')
    .option('--no-notify-outside', 'only for jobs that Jobdeck submitted');
}
