import { unionOf } from '../../shared/format/ranges.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { newSubmission } from '../jobs/submission-facts.ts';
import type { JobRecord } from '../store/records.ts';
import { type Own, ownPart, prepareFirst } from './prepare.ts';

/** Stores the intent to submit, once for each key; the dispatcher does the rest. Throws for a request that cannot be submitted. */
export function enqueue(
  cluster: ClusterContext,
  key: string,
  request: JobRequest,
  callerEnvironment?: Record<string, string>,
  code?: Own['code'],
): { job: JobRecord; notes: string[] } {
  const { repository, record } = cluster;
  // A Windows environment means nothing to WSL or Git Bash.
  const sharesEnvironment = record.settings.connection.kind === 'local' && process.platform !== 'win32';
  const own = {
    ...ownPart(cluster, key, request),
    ...(sharesEnvironment && { callerEnvironment }),
    ...(code && { code }),
  };
  const { plan, chunk, token, notes } = prepareFirst(cluster, own);
  const first = newSubmission({
    number: 1,
    token,
    description: plan.description,
    server: plan.server,
    indexes: chunk.indexes && unionOf([...chunk.indexes, ...chunk.rest]),
    resources: request.resources,
  });
  const job =
    repository.withKey(key) ?? repository.add([{ cluster: record.name, own, submissions: [first] }])[0]!;
  return { job, notes };
}
