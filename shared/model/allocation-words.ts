// Allocations and costs in words, for the app and the command line alike.
import { plural } from '../format/words.ts';
import type { Allocation, Amounts, Cost, GroupUse, Limit } from './allocation.ts';

const RESOURCE_NAMES = new Map([
  ['cpu', 'CPU'],
  ['gpu', 'GPU'],
  ['memory', 'GB'],
]);

export function hoursText(hours: number): string {
  if (hours > 0 && hours < 0.01) return '0.01';
  return hours.toLocaleString('en', { maximumFractionDigits: hours >= 100 ? 0 : hours >= 10 ? 1 : 2 });
}

/** `CPU hours`, `a100 GPU hours`. */
export function unitOf(resource: string): string {
  return `${RESOURCE_NAMES.get(resource) ?? resource.replace(/^gpu:(.+)/, '$1 GPU')} hours`;
}

export function amountText(hours: number, resource: string): string {
  const number = hoursText(hours);
  return `${number} ${unitOf(resource).slice(0, number === '1' ? -1 : undefined)}`;
}

/** Billing hours come first, unless they are only CPU hours by another name. */
export function summaryOf({ billing, cpu = 0, gpu }: Amounts): string {
  const held = [amountText(cpu, 'cpu'), ...(gpu ? [amountText(gpu, 'gpu')] : [])].join(' and ');
  return billing === undefined || billing === cpu ? held : `${amountText(billing, 'billing')} (${held})`;
}

export function titleOf({ kind, account, qos, queue }: Limit): string {
  if (kind === 'qos') return `QOS ${qos}`;
  if (kind === 'grant') return account === null ? 'Your grant' : `Your grant for ${account}`;
  return kind === 'user'
    ? `Your share of ${account}${queue === null ? '' : ` on ${queue}`}`
    : `Account ${account}`;
}

export function leftText({ leftHours, limitHours, resource }: Allocation): string {
  return `${hoursText(leftHours)} of ${amountText(limitHours, resource)} left`;
}

/** Takes an instant, or a day of this computer's calendar. */
export function dayText(time: string): string {
  const date = new Date(time.includes('T') ? time : `${time}T00:00`);
  return date.toLocaleDateString('en-GB', { day: 'numeric', month: 'short', year: 'numeric' });
}

/** What becomes of it, in a few words. Null where nothing is known. */
export function outlookOf(allocation: Allocation): string | null {
  const { period, leftHours, limitHours, runsOutAt, spending, resets } = allocation;
  if (period?.state === 'coming') return `Begins on ${dayText(period.firstDay)}`;
  if (period?.state === 'over') return `Ended on ${dayText(period.lastDay)}`;
  if (leftHours === 0) return limitHours === 0 ? 'None granted' : 'Used up';
  if (!spending || spending.hoursPerDay === 0) return period && `Ends on ${dayText(period.lastDay)}`;
  const pace = spending.isOwnOnly ? 'at your own rate' : 'at this rate';
  if (runsOutAt) return `Runs out on ${dayText(runsOutAt)} ${pace}`;
  if (period) return `Lasts until it ends on ${dayText(period.lastDay)} ${pace}`;
  // That the user alone would not exhaust it says little of a group's limit.
  if (spending.isOwnOnly) return null;
  return `${resets ? `Lasts until its ${resets} reset` : 'Does not run out'} ${pace}`;
}

function spendingText({ spending, resource, period }: Allocation): string | null {
  if (!spending) return period ? null : 'The rate of spending is not known yet.';
  const span = `the last ${plural(Math.max(1, Math.round(spending.days)), 'day')}`;
  const rate = `${amountText(spending.hoursPerDay, resource)} a day over ${span}`;
  if (!spending.isOwnOnly)
    return spending.hoursPerDay > 0 ? `It was spent at ${rate}.` : `Nothing was spent in ${span}.`;
  return `Your own jobs spent ${rate}.${period ? '' : ' Other users’ jobs are not in that rate.'}`;
}

/** All that there is to know besides the figures, in sentences. */
export function detailsOf(allocation: Allocation): string[] {
  const { kind, account, accounts, period, halfLifeDays, resets, reservedHours, resource } = allocation;
  const below = kind === 'account' ? accounts.filter((name) => name !== account) : [];
  return [
    period &&
      `From ${dayText(period.firstDay)} to ${dayText(period.lastDay)}. Only your own jobs are counted.`,
    below.length > 0 && `Jobs of ${below.join(' and ')} draw on it, as it is a parent account.`,
    halfLifeDays !== null &&
      `This is no fixed budget: past use fades by half every ${plural(Number(halfLifeDays.toPrecision(3)), 'day')}.`,
    resets && `Its use is reset ${resets}.`,
    reservedHours > 0 && `Running jobs may take another ${amountText(reservedHours, resource)}.`,
    kind !== 'grant' && allocation.enforcement === 'none' && 'The site does not enforce it.',
    spendingText(allocation),
    ...allocation.caveats,
  ].filter((sentence) => typeof sentence === 'string');
}

export function costText({ summary, runs, isCeiling }: Cost): string {
  if (summary === null) return 'Its cost is not known.';
  const figure = `${summary}${runs > 1 ? ` for ${plural(runs, 'run')}` : ''}`;
  return isCeiling ? `Costs at most ${figure}.` : `Can cost ${figure}, or more.`;
}

/** What is left of the tightest limit that the job draws on. */
export function remainderText({ draws: [tightest] }: Cost): string | null {
  return tightest ? `${titleOf(tightest.allocation)} has ${leftText(tightest.allocation)}.` : null;
}

export function groupNotes({ isHidden, halfLifeDays }: GroupUse): string[] {
  return [
    ...(isHidden ? ['The site shows you only your own use.'] : []),
    ...(halfLifeDays === null
      ? []
      : ['Past use fades on this cluster, so these figures are less than the totals.']),
  ];
}
