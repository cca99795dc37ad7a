// How fast a limit is spent, and when it runs out. Instants are epoch milliseconds.
import { DAY_MS } from '../../shared/format/duration.ts';
import type { Limit, ResetPeriod, Spending } from '../../shared/model/allocation.ts';

export const RATE_DAYS = 30;
/** A shorter span says more of one job than of a habit. */
export const MIN_RATE_DAYS = 2;
const FORESEEN_DAYS = 3650;

/** What the scheduler said of a limit at some time. */
export interface Mark {
  at: number;
  usedHours: number;
}

/** For each day. */
function decayRateOf({ halfLifeDays }: Limit): number {
  return halfLifeDays === null ? 0 : Math.LN2 / halfLifeDays;
}

/** By this computer's calendar, which may be some hours from the cluster's. Slurm's week begins on Sunday. */
export function nextReset(period: ResetPeriod | null, after: number): number {
  if (period === null) return Infinity;
  const date = new Date(after);
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  const next: Record<ResetPeriod, [month: number, day: number]> = {
    daily: [month, day + 1],
    weekly: [month, day + 7 - date.getDay()],
    monthly: [month + 1, 1],
    quarterly: [month + 3 - (month % 3), 1],
    yearly: [12, 1],
  };
  return new Date(year, ...next[period]).getTime();
}

/** What would be left of a mark's use by then if nobody ran anything. */
function remainsOf(mark: Mark, limit: Limit, at: number): number {
  return mark.usedHours * Math.exp((-decayRateOf(limit) * (at - mark.at)) / DAY_MS);
}

/** Keeps a mark for each day of the last month, and one before. They start afresh after a reset, or a refund. */
export function withMark(marks: Mark[], limit: Limit, at: number): Mark[] {
  const [last, mark] = [marks.at(-1), { at, usedHours: limit.usedHours }];
  if (!last || nextReset(limit.resets, last.at) <= at) return [mark];
  // Slurm tells whole minutes, and applies the decay in steps.
  if (limit.usedHours < remainsOf(last, limit, at) * 0.99 - 1 / 60) return [mark];
  const oldest = marks.findLastIndex((earlier) => at - earlier.at >= RATE_DAYS * DAY_MS);
  return [...marks.slice(Math.max(0, oldest)), ...(at - last.at >= DAY_MS ? [mark] : [])];
}

/** From the scheduler's own figures, so it covers everyone who draws on the limit. */
export function measuredSpending([first]: Mark[], limit: Limit, at: number): Spending | null {
  const days = first ? (at - first.at) / DAY_MS : 0;
  if (!first || days < MIN_RATE_DAYS) return null;
  const added = Math.max(0, limit.usedHours - remainsOf(first, limit, at));
  const decay = decayRateOf(limit);
  const effectiveDays = decay === 0 ? days : (1 - Math.exp(-decay * days)) / decay;
  return { hoursPerDay: added / effectiveDays, days, isOwnOnly: false };
}

/** Null if it lasts until `endsAt`, or if use fades as fast as it is added. */
export function runsOutAt(
  limit: Limit,
  spending: Spending | null,
  at: number,
  endsAt: number,
): string | null {
  const { limitHours, usedHours } = limit;
  if (!spending || usedHours >= limitHours) return null;
  const decay = decayRateOf(limit);
  const level = spending.hoursPerDay / decay;
  if (decay > 0 && level <= limitHours) return null;
  const days =
    decay === 0
      ? (limitHours - usedHours) / spending.hoursPerDay
      : Math.log((level - usedHours) / (level - limitHours)) / decay;
  const when = at + days * DAY_MS;
  return days < FORESEEN_DAYS && when < endsAt ? new Date(when).toISOString() : null;
}
