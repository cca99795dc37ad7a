// Counts the user's own jobs against a grant.
import type { Allocation, Grant, Limit } from '../../shared/model/allocation.ts';
import { caveatsOf, hoursOf, ownSpending, type OwnUse } from './own-use.ts';
import { runsOutAt } from './spending.ts';

export interface StoredGrant extends Grant {
  id: string;
}

export function spanOf({ firstDay, lastDay }: Grant): { begins: number; ends: number } {
  const ends = new Date(`${lastDay}T00:00`);
  ends.setDate(ends.getDate() + 1);
  return { begins: new Date(`${firstDay}T00:00`).getTime(), ends: ends.getTime() };
}

/** Each job would count against both. */
export function overlaps(a: Grant, b: Grant): boolean {
  return (
    a.account === b.account && a.resource === b.resource && a.firstDay <= b.lastDay && b.firstDay <= a.lastDay
  );
}

/** `accounts` are the user's, where the scheduler tells them. */
export async function countGrant(
  ownUse: OwnUse,
  grant: StoredGrant,
  now: number,
  accounts: string[] = [],
): Promise<Allocation> {
  const { id, account, resource, hours, firstDay, lastDay } = grant;
  const { begins, ends } = spanOf(grant);
  const state = now < begins ? 'coming' : now < ends ? 'current' : 'over';
  const use = state === 'coming' ? null : await ownUse(account ?? undefined, begins, Math.min(now, ends));
  const limit: Limit = {
    id,
    kind: 'grant',
    account,
    qos: null,
    queue: null,
    accounts: account === null ? [] : [account],
    resource,
    limitHours: hours,
    usedHours: use ? hoursOf(use, resource) : 0,
    reservedHours: 0,
    enforcement: 'none',
    halfLifeDays: null,
    resets: null,
  };
  const isUnknown = account !== null && accounts.length > 0 && !accounts.includes(account);
  const spending = state === 'current' ? await ownSpending(ownUse, limit, begins, now) : null;
  return {
    ...limit,
    leftHours: Math.max(0, hours - limit.usedHours),
    spending,
    runsOutAt: runsOutAt(limit, spending, now, ends),
    period: { firstDay, lastDay, state },
    caveats: [
      ...(isUnknown ? [`The scheduler lists no account “${account}” of yours.`] : []),
      ...(use ? caveatsOf(use, resource) : []),
    ],
  };
}
