import type { Cluster } from '../../shared/model/cluster.ts';
import type { Webhook } from '../../shared/model/webhook.ts';
import type { Link } from '../connection/link.ts';
import type { Secrets } from '../connection/secret-vault.ts';
import { iso } from '../jobs/summary.ts';
import type { Scheduler } from '../schedulers/scheduler.ts';
import type { ClusterRecord, WebhookRecord } from '../store/records.ts';
import type { PollLoop } from './poll-loop.ts';

interface Sources {
  record: ClusterRecord;
  scheduler: Scheduler;
  link: Link;
  secrets: Secrets;
  monitor: PollLoop;
}

function withoutAddress({ service, events, logLines, includesOutside, test }: WebhookRecord): Webhook {
  return { service, events, logLines, includesOutside, test };
}

/** A cluster as clients see it. */
export function clusterView(
  { record, scheduler, link, secrets, monitor }: Sources,
  warnings: string[],
): Cluster {
  return {
    name: record.name,
    settings: record.settings,
    scheduler: scheduler.info,
    host: record.host,
    link: link.state,
    webhook: record.webhook ? withoutAddress(record.webhook) : null,
    hasSecrets: secrets.hasAny(),
    stale: !monitor.isFresh,
    error: link.error ?? monitor.error,
    otherServers: monitor.otherServers,
    checkedAt: iso(record.checkedAt),
    checking: monitor.isChecking,
    warnings: [...warnings, link.warning, secrets.warning()].filter((text) => text !== null),
  };
}
