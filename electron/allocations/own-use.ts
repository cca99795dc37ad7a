// What the user's own jobs have used, by Jobdeck's history.
import { DAY_MS } from '../../shared/format/duration.ts';
import { plural } from '../../shared/format/words.ts';
import type { Limit, Spending } from '../../shared/model/allocation.ts';
import { amountText, dayText } from '../../shared/model/allocation-words.ts';
import type { Gap, Hours } from '../../shared/model/report.ts';
import type { AccountUse } from '../reports/reports.ts';
import { MIN_RATE_DAYS, RATE_DAYS } from './spending.ts';

/** Of one cluster. An undefined account is all of them. */
export type OwnUse = (account: string | undefined, from: number, below: number) => Promise<AccountUse>;

const FIELDS = new Map<string, keyof Hours>([
  ['cpu', 'cpuHours'],
  ['gpu', 'gpuHours'],
  ['billing', 'billingHours'],
]);

export function hoursOf(use: Hours, resource: string): number {
  return use[FIELDS.get(resource)!];
}

const dayOf = (instant: number): string => dayText(new Date(instant).toISOString());

function gapText(gap: Gap): string {
  if (gap.kind === 'counting') return 'Stored jobs are still being counted.';
  if (gap.kind === 'no-accounting')
    return 'The cluster keeps no history, so only the jobs that Jobdeck saw count.';
  if (gap.kind === 'not-checked')
    return `Jobs ${gap.since === null ? '' : `since ${dayOf(gap.since)} `}are missing until the cluster is checked.`;
  return `Jobs ${gap.until === null ? '' : `from before ${dayOf(gap.until)} `}may be missing until history is imported.`;
}

export function caveatsOf(use: AccountUse, resource: string): string[] {
  return [
    ...use.gaps.map(gapText),
    resource === 'billing' &&
      use.unbilledCpuHours > 0 &&
      `Jobs of ${amountText(use.unbilledCpuHours, 'cpu')} are left out, as their billing units are not known.`,
    use.unmeasuredRuns > 0 && `The size or length of ${plural(use.unmeasuredRuns, 'run')} is not known.`,
  ].filter((caveat) => typeof caveat === 'string');
}

/** Over the last month, but not before `since`, nor before history begins. Null where history cannot tell. */
export async function ownSpending(
  ownUse: OwnUse,
  { kind, accounts, queue, resource }: Limit,
  since: number,
  now: number,
): Promise<Spending | null> {
  // History knows no job's QOS.
  if (kind === 'qos' || queue !== null || !FIELDS.has(resource)) return null;
  const usesSince = (from: number): Promise<AccountUse[]> =>
    Promise.all((accounts.length > 0 ? accounts : [undefined]).map((account) => ownUse(account, from, now)));
  const wanted = Math.max(since, now - RATE_DAYS * DAY_MS);
  const all = await usesSince(wanted);
  const begins = all[0]!.gaps.map((gap) => (gap.kind === 'not-imported' ? (gap.until ?? now) : wanted));
  const from = Math.max(wanted, ...begins);
  const days = (now - from) / DAY_MS;
  if (days < MIN_RATE_DAYS) return null;
  const uses = from === wanted ? all : await usesSince(from);
  if (resource === 'billing' && uses.some((use) => use.unbilledCpuHours > use.cpuHours / 10)) return null;
  const hours = uses.reduce((sum, use) => sum + hoursOf(use, resource), 0);
  return { hoursPerDay: hours / days, days, isOwnOnly: kind !== 'user' };
}
