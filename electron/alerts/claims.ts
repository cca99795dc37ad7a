// Settles who tells of an event: its job, this Jobdeck, or Jobdeck on another computer.
import { commandLine, nonEmptyLines } from '../../shared/format/shell.ts';
import { type ClusterContext, rootFolder } from '../jobs/cluster-context.ts';
import type { WebhookEvent } from './events.ts';
import { FOLDER_FUNCTIONS } from './install.ts';
import { webhookFolder } from './subjects.ts';

export type Claim = 'ours' | 'told' | 'told of success' | 'calling';

function claimIn([mark, word, detail]: string[]): Claim {
  if (word === 'jobdeck') return detail === mark ? 'ours' : 'told';
  if (word !== 'sent' && word !== 'unanswered') return 'calling';
  return detail === 'succeeded' ? 'told of success' : 'told';
}

/** By the events' keys. Empty if the cluster does not answer. */
export async function claim(cluster: ClusterContext, events: WebhookEvent[]): Promise<Map<string, Claim>> {
  const prefix = `${cluster.record.key}-`;
  const calls = events.flatMap(({ key, claims, outside }) => {
    if (claims) return commandLine(['jd_claim', prefix + key, claims.own, claims.end]);
    return outside ? commandLine(['jd_claim_outside', prefix + key, outside.name, outside.foreignKey]) : [];
  });
  if (calls.length === 0) return new Map();
  const findPeers = commandLine(['jd_find_peers', webhookFolder(rootFolder(cluster))]);
  const output = await cluster.link
    .run({
      purpose: 'See which alerts have been sent',
      script: [FOLDER_FUNCTIONS, findPeers, ...calls].join('\n'),
    })
    .catch(() => null);
  const lines = nonEmptyLines(output?.stdout ?? '').map((line) => line.split(' '));
  return new Map(lines.map((words) => [words[0]!.slice(prefix.length), claimIn(words)]));
}
