import { unionOf } from '../../shared/format/ranges.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { JobRepository, NewJob } from '../jobs/repository.ts';
import { newSubmission } from '../jobs/submission-facts.ts';
import type { JobRecord } from '../store/records.ts';
import { type Own, ownPart, prepareFirst } from './prepare.ts';

export interface Intent {
  key: string;
  job: NewJob;
  notes: string[];
}

export interface Enqueued {
  job: JobRecord;
  notes: string[];
}

/** Throws for a request that cannot be submitted. */
export function intentOf(
  cluster: ClusterContext,
  key: string,
  request: JobRequest,
  callerEnvironment?: Record<string, string>,
  code?: Own['code'],
): Intent {
  const { record } = cluster;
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
  return { key, job: { cluster: record.name, own, submissions: [first] }, notes };
}

/** Stores the intents in one transaction, once for each key. The dispatcher does the rest. */
export function enqueueAll(repository: JobRepository, intents: Intent[]): Enqueued[] {
  const unknown = intents.filter(({ key }) => !repository.withKey(key));
  repository.add(Array.from(Map.groupBy(unknown, ({ key }) => key).values(), ([first]) => first!.job));
  return intents.map(({ key, notes }) => ({ job: repository.withKey(key)!, notes }));
}

export function enqueue(...request: Parameters<typeof intentOf>): Enqueued {
  return enqueueAll(request[0].repository, [intentOf(...request)])[0]!;
}
