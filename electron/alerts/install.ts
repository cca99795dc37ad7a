// Puts the address, and the program by which jobs call it, on the cluster.
import { DAY_MS } from '../../shared/format/duration.ts';
import { type Command, commandLine, quote, withoutComments } from '../../shared/format/shell.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { type ClusterContext, rootFolders } from '../jobs/cluster-context.ts';
import { policyOf } from '../jobs/policy.ts';
import { fillShell } from '../schedulers/shell-template.ts';
import { WITH_TIMEOUT } from '../schedulers/with-timeout.ts';
import type { WebhookRecord } from '../store/records.ts';
import call from './call.sh?raw';
import functions from './folder.sh?raw';
import { contentTypeOf, MAX_LOG_BYTES, shellFormat } from './formats.ts';
import { webhookFolder } from './subjects.ts';

export const FOLDER_FUNCTIONS = withoutComments(functions);

/** For how long an event is remembered, here and on the cluster. */
export const REMEMBER_MS = 30 * DAY_MS;

function program(cluster: ClusterContext, webhook: WebhookRecord, folder: string): string {
  const { record, scheduler, host } = cluster;
  const { connection } = record.settings;
  const { runsOnLoginHost } = policyOf(scheduler);
  // Without `reconnect`, even a login that needs no prompt rings the user's phone.
  const mayRelay = !runsOnLoginHost && (connection.kind === 'local' || connection.reconnect);
  const filled = fillShell(call, {
    ...shellFormat(webhook.service),
    folder: quote(folder),
    cluster: quote(clusterLabel(record.name)),
    service: webhook.service,
    events: quote(webhook.events.join(' ')),
    logLines: webhook.logLines,
    logBytes: MAX_LOG_BYTES,
    login: quote((mayRelay && host.name) || ''),
    hasIds: quote(runsOnLoginHost ? '' : 'yes'),
    withTimeout: WITH_TIMEOUT,
    whyStopped: fillShell(scheduler.whyStopped ?? ':'),
  });
  return `${filled}\n`;
}

/** In the format of curl's --config. */
function addressFile({ address, service }: WebhookRecord): string {
  return `url = "${address.replace(/["\\]/g, String.raw`\$&`)}"\ngloboff\nheader = "Content-Type: ${contentTypeOf(service)}"\n`;
}

/** Without a webhook, it removes the address. Jobs may still be running in a former root folder, so those that exist are included. */
export function installCommand(cluster: ClusterContext, webhook: WebhookRecord | null): Command {
  const roots = rootFolders(cluster);
  if (!webhook)
    return {
      purpose: 'Remove the address for alerts',
      script: commandLine(['rm', '-rf', ...roots.map(webhookFolder)]),
    };
  const scriptWith = (address: string): string =>
    FOLDER_FUNCTIONS +
    roots
      .map((root, position) => {
        const folder = webhookFolder(root);
        const words = [
          'jd_install',
          folder,
          program(cluster, webhook, folder),
          address,
          REMEMBER_MS / DAY_MS,
        ];
        return `${position > 0 ? `[ ! -d ${quote(root)} ] || ` : ''}${commandLine(words)} || exit`;
      })
      .join('\n');
  return {
    purpose: 'Store the address for alerts',
    script: scriptWith(addressFile(webhook)),
    shownScript: scriptWith(addressFile({ ...webhook, address: '[the address]' })),
  };
}
