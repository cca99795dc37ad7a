import type { Cluster } from '../model/cluster.ts';
import { singleLine } from '../model/request.ts';
import { webhookChangeSchema } from '../model/webhook.ts';
import { cluster, returns } from './call.ts';

export const webhookContract = {
  /** The address only ever goes in. A cluster that cannot be reached gets the change at the next login, and warns until then. */
  changeWebhook: returns<Cluster>()({ cluster, ...webhookChangeSchema.shape }),
  removeWebhook: returns<Cluster>()({ cluster }),
  /** Calls from this computer and the login node, and submits a job that calls from its node. Its result follows in `webhook.test`. */
  testWebhook: returns<Cluster>()({ cluster, queue: singleLine.optional(), account: singleLine.optional() }),
};
