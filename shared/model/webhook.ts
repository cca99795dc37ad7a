// A cluster's address for alerts. In code it is a webhook, as `Job.alerts` are warnings about usage.
import { z } from 'zod';
import { wholeNumber } from './value-schemas.ts';

export const WEBHOOK_SERVICES = {
  ntfy: 'ntfy',
  slack: 'Slack',
  discord: 'Discord',
  teams: 'Teams',
  json: 'plain JSON',
};
export type WebhookService = keyof typeof WEBHOOK_SERVICES;

/** `end` is any ending. `failure` is a bad one, and the first failure within a sweep or workflow. */
export const WEBHOOK_EVENTS = ['start', 'end', 'failure'] as const;
export type WebhookEventKind = (typeof WEBHOOK_EVENTS)[number];

export const MAX_LOG_LINES = 20;

const SERVICE_HOSTS: [WebhookService, RegExp][] = [
  ['slack', /^hooks\.slack(-gov)?\.com$/],
  ['discord', /(^|\.)discord(app)?\.com$/],
  ['teams', /\.(logic\.azure|api\.powerplatform|webhook\.office)\.com$/],
  ['ntfy', /(^|[.-])ntfy([.-]|$)/],
];

/** Plain JSON for a host whose name does not tell. */
export function serviceAt(address: string): WebhookService {
  const host = URL.parse(address.trim())?.hostname ?? '';
  return SERVICE_HOSTS.find(([, pattern]) => pattern.test(host))?.[0] ?? 'json';
}

const choicesSchema = z.strictObject({
  service: z.enum(Object.keys(WEBHOOK_SERVICES) as WebhookService[]),
  events: z
    .array(z.enum(WEBHOOK_EVENTS, 'must be among start, end and failure'))
    .min(1, 'must name at least one of start, end and failure'),
  /** How many of the log's last lines go with an ending. */
  logLines: wholeNumber(0, MAX_LOG_LINES),
  /** Whether jobs from a terminal count too. */
  includesOutside: z.boolean(),
});
export type WebhookChoices = z.output<typeof choicesSchema>;

export const DEFAULT_WEBHOOK_CHOICES: Omit<WebhookChoices, 'service'> = {
  events: ['end', 'failure'],
  logLines: 0,
  includesOutside: true,
};

/** What is left out stays as it is. No message may quote the address. */
export const webhookChangeSchema = choicesSchema
  .extend({
    address: z
      .string()
      .trim()
      .max(2000, 'must be at most 2,000 characters')
      .refine(
        (text) => /^https?:\/\/[^\s\p{Cc}]+$/iu.test(text) && URL.canParse(text),
        'must be a whole web address that starts with https:// or http://, without spaces',
      ),
  })
  .partial();
export type WebhookChange = z.output<typeof webhookChangeSchema>;

/** `unanswered`: the message went out, and may well have arrived. `refused`: the service answered with an error. */
export interface CallResult {
  outcome: 'sent' | 'unanswered' | 'refused' | 'unreachable' | 'untested';
  detail: string | null;
}

export interface WebhookTest {
  testedAt: string;
  computer: CallResult;
  /** Null where jobs run on the host that Jobdeck signs in to. */
  login: CallResult | null;
  /** Null until the test job has ended. */
  node: (CallResult & { isThroughLogin: boolean }) | null;
  job: string | null;
}

/** What clients see. The address is never among it. */
export interface Webhook extends WebhookChoices {
  test: WebhookTest | null;
}

export const wentOut = (result: CallResult | null): boolean =>
  result?.outcome === 'sent' || result?.outcome === 'unanswered';

const OUTCOME_WORDS: Record<CallResult['outcome'], string> = {
  sent: 'can call',
  unanswered: 'called, but got no answer in time',
  refused: 'was refused',
  unreachable: 'cannot call',
  untested: 'was not tested',
};

/** A place, and what became of its call. The result is null while the test job has yet to end. */
export function testedPlaces({
  node,
  login,
  computer,
  job,
}: WebhookTest): { place: string; result: CallResult | null; text: string }[] {
  const line = (place: string, result: CallResult | null): ReturnType<typeof testedPlaces>[number] => ({
    place,
    result,
    text: result
      ? [OUTCOME_WORDS[result.outcome], result.detail].filter(Boolean).join(': ')
      : `waiting for the test job ${job}`,
  });
  return [
    line(login ? 'Compute node' : 'A job', node),
    ...(login ? [line('Login node', login)] : []),
    line('This computer', computer),
  ];
}

/** Which alerts need Jobdeck open. */
export function verdictOf({ node, login, computer }: WebhookTest): string {
  const jobdeckCan = wentOut(computer) || wentOut(login);
  if (!node) return 'Once the test job has run, this says which alerts need Jobdeck open.';
  if (wentOut(node))
    return `Jobs send their own alerts${node.isThroughLogin ? ' through the login node' : ''}, also while Jobdeck is closed. ${
      jobdeckCan ? 'Jobdeck must be open' : 'Jobdeck cannot call, so no alert comes'
    } for jobs from a terminal, and for jobs that are killed outright or never start.`;
  if (!jobdeckCan) return 'No test alert got through. Check the address and the service.';
  return node.outcome === 'untested'
    ? 'Jobdeck can send alerts while it is open. Whether jobs can send their own is not known.'
    : 'Jobs cannot send their own alerts, so every alert needs Jobdeck open. What happens while it is closed is sent when it next connects.';
}
