import type { Handlers } from '../../../shared/api/contract.ts';
import { noAddressYet } from '../../../shared/api/webhook-change.ts';
import type { Cluster } from '../../../shared/model/cluster.ts';
import { messageOf } from '../../../shared/model/failure.ts';
import { randomKey } from '../../../shared/model/request.ts';
import type { WebhookTest } from '../../../shared/model/webhook.ts';
import { callFromOutsideJobs, testRequest, untestedNode } from '../../alerts/webhook-test.ts';
import type { Webhooks } from '../../alerts/webhooks.ts';
import { publicId } from '../../jobs/summary.ts';
import { enqueue } from '../../submission/enqueue.ts';
import type { CallContext } from './context.ts';

export function webhookCalls(
  { clusters, ask }: CallContext,
  webhooks: Webhooks,
): Pick<Handlers, 'changeWebhook' | 'removeWebhook' | 'testWebhook'> {
  async function install(cluster: string): Promise<Cluster> {
    const session = clusters.get(cluster);
    if (session.record.webhook !== undefined) {
      // If this fails, so does the next step, and the cluster warns.
      await session.signIn(ask).catch(() => {});
      await webhooks.install(session);
    }
    return session.view;
  }

  return {
    changeWebhook({ cluster, ...change }) {
      webhooks.change(clusters.get(cluster), change);
      return install(cluster);
    },

    removeWebhook({ cluster }) {
      webhooks.remove(clusters.get(cluster));
      return install(cluster);
    },

    async testWebhook({ cluster, ...place }) {
      const first = clusters.get(cluster);
      const tested = first.record.webhook;
      if (!tested) throw noAddressYet();
      await first.signIn(ask);
      await webhooks.install(first);
      const calls = await callFromOutsideJobs(first, tested);
      // The cluster or its address may have been changed or removed meanwhile.
      const session = clusters.get(cluster);
      const { webhook } = session.record;
      if (webhook?.address !== tested.address) return session.view;
      const test: WebhookTest = { testedAt: new Date().toISOString(), ...calls, node: null, job: null };
      try {
        test.job = publicId(enqueue(session, randomKey(), testRequest(session, place)).job);
      } catch (error) {
        test.node = untestedNode(messageOf(error));
      }
      session.update({ webhook: { ...webhook, test } });
      return session.view;
    },
  };
}
