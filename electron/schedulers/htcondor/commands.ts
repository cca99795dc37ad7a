import { isWhole } from './values.ts';

export const LABEL = 'HTCondor';

/** Ids that are not numbers name no job, and must not become part of an expression. */
export function amongClusters(ids: readonly (string | null)[], attribute = 'ClusterId'): string {
  return `member(${attribute}, {${ids.filter((id) => isWhole(id ?? '')).join()}})`;
}

export function ownedBy(user: string): string {
  // A login name may hold a domain that Owner lacks.
  const names = new Set([user, user.replace(/@.*/, '')]);
  return `member(Owner, {${Array.from(names, (name) => JSON.stringify(name)).join()}})`;
}

/** Leaves out the DAGMan jobs that only wait on behalf of one of ours. */
export const IS_NO_GATE = 'JobdeckGateFor =?= undefined';

export const LISTING_LIMITS = { timeoutSeconds: 60, maxBytes: 256 * 1024 * 1024, schedulerCalls: 1 };

export const POOL_LIMITS = { timeoutSeconds: 60, maxBytes: 128 * 1024 * 1024 };
