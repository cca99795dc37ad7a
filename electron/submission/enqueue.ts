import { unionOf } from '../../shared/ranges.ts';
import type { JobRequest } from '../../shared/request.ts';
import type { Site } from '../monitor/site.ts';
import { newSubmission } from '../monitor/submission-facts.ts';
import type { JobRecord } from '../store/records.ts';
import { ownPart, prepareFirst } from './prepare.ts';

/** Stores the intent to submit, once for each key; the dispatcher does the rest. Throws for a request that cannot be submitted. */
export function enqueue(site: Site, key: string, request: JobRequest): { job: JobRecord; notes: string[] } {
  const { ledger, record } = site;
  const own = ownPart(site, key, request);
  const { plan, piece, token, notes } = prepareFirst(site, own);
  const first = newSubmission({
    number: 1,
    token,
    description: plan.description,
    server: plan.server,
    indexes: piece.indexes && unionOf([...piece.indexes, ...piece.rest]),
    resources: request.resources,
  });
  const job = ledger.withKey(key) ?? ledger.add([{ cluster: record.name, own, submissions: [first] }])[0]!;
  return { job, notes };
}
