// The most that a job can cost, against what is left. No I/O.
import { countOf } from '../../shared/format/ranges.ts';
import type { Allocation, Amounts, Cost } from '../../shared/model/allocation.ts';
import { amountText, hoursText, summaryOf, titleOf } from '../../shared/model/allocation-words.ts';
import { accountOn } from '../../shared/model/cluster.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import type { Description } from '../../shared/model/scheduler-status.ts';
import type { ArrayChunk } from '../jobs/submit-events.ts';
import type { Charge, PlanInput, Scheduler, SubmitPlan } from '../schedulers/scheduler.ts';

/** A request as `prepareFirst` resolves it. */
export interface PlannedJob {
  input: PlanInput;
  plan: SubmitPlan;
  chunk: ArrayChunk;
  /** Where the request holds only a few of a sweep's rows: how many are to run. */
  tasks?: number;
}

export interface Prices {
  charge(input: PlanInput): Charge;
  allocations: Allocation[];
  /** Jobdeck's own limit on a run. */
  maxRunSeconds: number | undefined;
  checkedAt: string | null;
}

/** For a scheduler that tells no prices, or has not told them yet. */
export function plainCharge(
  { cpus, gpus, limitSeconds, account }: Description,
  { info, allocations }: Pick<Scheduler, 'info' | 'allocations'>,
): Charge {
  const held = { cpu: cpus ?? 1, gpu: gpus ?? 0 };
  const note = allocations
    ? 'The site’s billing weights and limits have not been read.'
    : 'That is for what it asks. The site may charge more.';
  return {
    held,
    seconds: limitSeconds,
    factor: 1,
    checkedFactor: 1,
    isCeiling: !info.hasQueue,
    accounts: account === null ? [] : [accountOn(info, account)],
    limitIds: [],
    notes: info.hasQueue ? [note] : [],
  };
}

/** The first attempt and each retry, where all grow as far as they may. */
function attemptsOf({ input, plan }: PlannedJob, first: Charge, prices: Prices): Charge[] {
  const { retry } = input.request;
  if (!retry) return [first];
  const timeFactor = retry.on.includes('timed_out') ? retry.timeFactor : 1;
  const memoryFactor = retry.on.includes('out_of_memory') ? retry.memoryFactor : 1;
  const { memoryMb } = plan.description;
  return Array.from({ length: retry.times + 1 }, (_, before) => {
    const grown =
      memoryMb && memoryFactor > 1 ? { memoryMb: Math.ceil(memoryMb * memoryFactor ** before) } : null;
    const charge = grown
      ? prices.charge({ ...input, resources: overrideResources(input.resources, grown) })
      : first;
    return { ...charge, seconds: charge.seconds && charge.seconds * timeFactor ** before };
  });
}

function hoursOf(attempts: Charge[], times: number, maxRunSeconds = Infinity): Amounts | null {
  const hours: Amounts = {};
  for (const { held, seconds, factor } of attempts) {
    const longest = Math.min(seconds ?? Infinity, maxRunSeconds);
    if (!held || longest === Infinity) return null;
    for (const [resource, amount = 0] of Object.entries(held))
      hours[resource] = (hours[resource] ?? 0) + (amount * longest * factor * times) / 3600;
  }
  return hours;
}

/** Null if it is covered. `hours` is null for a job without an end. */
function warningOf(allocation: Allocation, hours: number | null, charge: Charge): string | null {
  const { resource, leftHours, reservedHours, limitHours, enforcement } = allocation;
  const amount = charge.held?.[resource] ?? 0;
  // A free job is checked as if nothing had been used.
  const free = charge.factor === 0 ? limitHours : Math.max(0, leftHours - reservedHours);
  const needed = (amount * (charge.seconds ?? Infinity) * charge.checkedFactor) / 3600;
  // Limits are whole minutes, which a sum of hours may miss by a rounding error.
  const exceeds = (wanted: number): boolean => amount > 0 && wanted > free + 1e-9;
  const isHeld = enforcement === 'hold' && exceeds(needed);
  if (!isHeld && !exceeds(hours ?? (leftHours === 0 ? Infinity : 0))) return null;

  const booked = reservedHours > 0 ? `, of which running jobs may take ${hoursText(reservedHours)}` : '';
  const left = `${titleOf(allocation)} has ${amountText(leftHours, resource)} left${booked}`;
  const wanted = Math.max(hours ?? 0, isHeld ? needed : 0);
  const cost = wanted > 0 && wanted < Infinity ? `, and this can take ${hoursText(wanted)}` : '';
  const consequence = {
    hold: isHeld
      ? ' The scheduler holds a job until what is left covers its whole time limit.'
      : ' The scheduler holds further jobs and tasks once what is left does not cover them.',
    stop: ' At the limit, the scheduler ends running jobs and starts no more.',
    none: '',
  }[enforcement];
  return `${left}${cost}.${consequence}`;
}

export function costOf(job: PlannedJob, prices: Prices): Cost {
  const { input, plan, chunk } = job;
  const charge = prices.charge(input);
  const attempts = attemptsOf(job, charge, prices);
  const tasks = job.tasks ?? (chunk.indexes ? countOf(chunk.indexes) + countOf(chunk.rest) : 1);
  const times = tasks * (input.resources.maxParts ?? 1);
  const hours = hoursOf(attempts, times, prices.maxRunSeconds);

  const isCharged = ({ id, period, account: its }: Allocation): boolean =>
    period
      ? period.state === 'current' && (its === null || charge.accounts.includes(its))
      : charge.limitIds.includes(id);
  const share = ({ resource, leftHours }: Allocation): number =>
    (hours?.[resource] ?? 1) / (leftHours || 1e-9);
  const draws = prices.allocations
    .filter((allocation) => isCharged(allocation) && charge.held?.[allocation.resource])
    .toSorted((a, b) => share(b) - share(a))
    .map((allocation) => {
      const drawn = hours?.[allocation.resource] ?? null;
      return { allocation, hours: drawn, warning: warningOf(allocation, drawn, charge) };
    });
  const isUncounted = ({ period, account: its }: Allocation): boolean =>
    charge.accounts.length === 0 && its !== null && period?.state === 'current';
  const isUnpriced =
    !charge.held && prices.allocations.some(({ period }) => !period || period.state === 'current');
  return {
    hours,
    isCeiling: attempts.every(({ isCeiling }) => isCeiling),
    summary: hours && summaryOf(hours),
    runs: times * attempts.length,
    account: charge.accounts[0] ?? plan.description.account,
    draws: draws.map(({ warning, ...draw }) => ({ ...draw, isTooMuch: warning !== null })),
    warnings: draws.flatMap(({ warning }) => warning ?? []),
    notes: [
      ...(charge.held && !hours ? [`It names no time limit. Each hour costs ${hourly(charge, times)}.`] : []),
      ...charge.notes,
      ...(isUnpriced ? ['So it is not compared with your limits and grants.'] : []),
      ...(charge.held && prices.allocations.some(isUncounted)
        ? ['Name its account to compare it with your grant.']
        : []),
    ],
    checkedAt: prices.checkedAt,
  };
}

function hourly(charge: Charge, times: number): string {
  return summaryOf(hoursOf([{ ...charge, seconds: 3600 }], times)!);
}
