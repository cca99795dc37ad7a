// What a change does to a waiting job's cost, and which change its budget calls for.
import type { Cost } from '../../shared/model/allocation.ts';
import { type Offer, priceText } from '../../shared/model/places.ts';

const priceIn = (cost: Cost | null): number | undefined => cost?.hours?.billing ?? cost?.hours?.cpu;

/** A higher cost speaks against the offer. `before` and `after` are null where they are not known. */
export function withCostTold(offer: Offer, before: Cost | null, after: Cost | null): Offer {
  const [was, is] = [priceIn(before), priceIn(after)];
  if (was === is) return offer;
  const old = was === undefined ? '' : `, in place of ${priceText(before!.hours!)}`;
  const told =
    is === undefined
      ? 'Its cost there is not known.'
      : `It then costs at most ${priceText(after!.hours!)}${old}.`;
  return (is ?? Infinity) > (was ?? Infinity)
    ? { ...offer, risks: [told, ...offer.risks] }
    : { ...offer, grounds: [...offer.grounds, told] };
}

/** A round limit with which one run fits into what is left. Null if the present one fits, or none would. */
export function affordableSeconds({ draws, runs }: Cost, limitSeconds: number): number | null {
  const shares = draws.flatMap(({ hours, allocation: { enforcement, leftHours, reservedHours } }) =>
    hours && enforcement === 'hold' ? ((leftHours - reservedHours) * runs) / hours : [],
  );
  const minutes = Math.floor((Math.min(1, ...shares) * limitSeconds) / 60);
  const rounded = minutes - (minutes % (minutes > 600 ? 60 : minutes > 120 ? 15 : 1));
  return rounded > 0 && shares.some((share) => share < 1) ? rounded * 60 : null;
}
