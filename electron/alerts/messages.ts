// The wording of the alerts that Jobdeck sends. call.sh words a job's own in the same way.
import stripAnsi from 'strip-ansi';
import { nonEmptyLines } from '../../shared/format/shell.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { policyOf } from '../jobs/policy.ts';
import { readLog } from '../logs/log-reader.ts';
import type { WebhookEvent } from './events.ts';
import { MAX_LOG_BYTES, MAX_TEXT_CHARACTERS, type Message } from './formats.ts';

const MAX_LISTED = 10;

/** Such as 2026-03-31 14:05 CEST, which is how Swedish writes it. */
const clockTime = new Intl.DateTimeFormat('sv', {
  year: 'numeric',
  month: '2-digit',
  day: '2-digit',
  hour: '2-digit',
  minute: '2-digit',
  timeZoneName: 'short',
});

type Told = Pick<WebhookEvent, 'at' | 'name' | 'title' | 'facts' | 'schedulerId'> & {
  kind: string;
  outcome: string;
};

export function messageFor({ record, scheduler }: ClusterContext, event: Told, more = ''): Message {
  const cluster = clusterLabel(record.name);
  const schedulerId = (!policyOf(scheduler).runsOnLoginHost && event.schedulerId) || '';
  const facts = [
    ...event.facts.map((fact) => fact.replace(/\.$/, '').slice(0, 200)),
    schedulerId ? `${cluster}, job ${schedulerId}` : cluster,
    clockTime.format(event.at),
  ].join(' · ');
  return {
    event: event.kind,
    outcome: event.outcome,
    name: event.name,
    cluster,
    schedulerId,
    time: new Date(event.at).toISOString().replace(/\.\d+/, ''),
    title: event.title,
    text: `${facts}${more && `\n\n${more}`}`.slice(0, MAX_TEXT_CHARACTERS).toWellFormed(),
  };
}

/** For many events at once, as when the laptop is opened in the morning. Failures come first. */
export function digestOf(cluster: ClusterContext, events: WebhookEvent[]): Message {
  const count = (kind: WebhookEvent['kind']): number => events.filter((event) => event.kind === kind).length;
  const parts = [
    [count('failure'), 'failed'],
    [count('end'), 'ended'],
    [count('start'), 'started'],
  ].filter(([amount]) => amount);
  const titles = events
    .toSorted((a, b) => Number(b.kind === 'failure') - Number(a.kind === 'failure'))
    .map(({ title }) => title);
  const rest = titles.length - MAX_LISTED;
  return messageFor(
    cluster,
    {
      kind: 'summary',
      outcome: '',
      at: events.reduce((last, { at }) => Math.max(last, at), 0),
      name: '',
      title: `Jobs: ${parts.map((part) => part.join(' ')).join(', ')}`,
      facts: [],
      schedulerId: null,
    },
    [...titles.slice(0, MAX_LISTED), ...(rest > 0 ? [`and ${rest} more`] : [])].join('\n'),
  );
}

/** Of standard error where a job that did not succeed has written any. A log that cannot be read is left out. */
export async function endOfLog(
  cluster: ClusterContext,
  { log, outcome }: WebhookEvent,
  lines: number,
): Promise<string> {
  const job = log && lines > 0 ? cluster.repository.get(log.job) : null;
  if (!job) return '';
  for (const stream of outcome === 'succeeded' ? (['stdout'] as const) : (['stderr', 'stdout'] as const)) {
    const part = await readLog(cluster, job, {
      task: log?.task,
      stream,
      offset: -MAX_LOG_BYTES,
      bytes: MAX_LOG_BYTES,
    }).catch(() => null);
    const text = stripAnsi(Buffer.from(part?.base64 ?? '', 'base64').toString())
      .replaceAll('\r', '\n')
      .replaceAll('\t', ' ')
      .replace(/[^\P{Cc}\n]|\uFFFD/gu, '');
    if (text.trim()) return nonEmptyLines(text).slice(-lines).join('\n');
  }
  return '';
}
