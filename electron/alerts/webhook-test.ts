// The test that says which places can call the address.
import { z } from 'zod';
import { quote } from '../../shared/format/shell.ts';
import { type JobRequest, requestSchema, type Resources } from '../../shared/model/request.ts';
import { type CallResult, type WebhookTest, wentOut } from '../../shared/model/webhook.ts';
import { type ClusterContext, rootFolder } from '../jobs/cluster-context.ts';
import { policyOf } from '../jobs/policy.ts';
import { awaitsFinishing } from '../jobs/repository.ts';
import { hasEnded, summarize } from '../jobs/summary.ts';
import { fillShell } from '../schedulers/shell-template.ts';
import type { JobRecord, WebhookRecord } from '../store/records.ts';
import type { Message } from './formats.ts';
import { messageFor } from './messages.ts';
import { postFromComputer, postFromLogin, readCallResult } from './post.ts';
import { TEST_JOB_NAME, webhookFolder, webhookProgram } from './subjects.ts';
import script from './test-job.sh?raw';

const resultsSchema = z.object({ direct: z.string(), relayed: z.string() });

export function untestedNode(detail: string): NonNullable<WebhookTest['node']> {
  return { outcome: 'untested', detail, isThroughLogin: false };
}

export async function callFromOutsideJobs(
  cluster: ClusterContext,
  webhook: WebhookRecord,
): Promise<{ computer: CallResult; login: CallResult | null }> {
  const from = (place: string): Message =>
    messageFor(cluster, {
      kind: 'test',
      outcome: 'sent',
      at: Date.now(),
      name: 'Jobdeck',
      title: `Test alert from ${place}`,
      facts: [],
      schedulerId: null,
    });
  const [computer, login] = await Promise.all([
    postFromComputer(webhook, from('your computer')),
    policyOf(cluster.scheduler).runsOnLoginHost
      ? null
      : postFromLogin(cluster, webhook, from('the login node')),
  ]);
  return { computer, login };
}

export function testRequest(
  cluster: ClusterContext,
  place: Pick<Resources, 'queue' | 'account'>,
): JobRequest {
  const root = rootFolder(cluster);
  return requestSchema.parse({
    name: TEST_JOB_NAME,
    script: `#!/bin/bash\n${fillShell(script, { program: quote(webhookProgram(root)) })}\n`,
    workdir: cluster.host.home,
    logFolder: webhookFolder(root),
    resources: { ...place, ...(cluster.scheduler.info.fields.walltimeSeconds && { walltimeSeconds: 120 }) },
    sampleUsage: false,
  });
}

/** Null while the test job has yet to end. */
export function nodeResultOf(job: JobRecord | null): WebhookTest['node'] {
  if (!job || job.deletion) return untestedNode('the test job was deleted');
  if (!hasEnded(job) || awaitsFinishing(job)) return null;
  const { id, state, reason } = summarize(job);
  const results = resultsSchema.safeParse(job.results).data;
  if (!results)
    return state === 'succeeded'
      ? { outcome: 'unreachable', detail: 'it does not see Jobdeck’s folder', isThroughLogin: false }
      : untestedNode(`the test job ${id} did not run through (${reason ?? state})`);
  const direct = readCallResult(results.direct);
  if (results.relayed === 'sent')
    return { outcome: 'sent', detail: 'through the login node', isThroughLogin: true };
  const triedLogin = !wentOut(direct) && results.relayed.endsWith(' ssh');
  const detail = triedLogin
    ? `${direct.detail}, and it cannot sign in to the login node by itself`
    : direct.detail;
  return { ...direct, detail, isThroughLogin: false };
}
