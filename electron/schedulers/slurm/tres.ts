// Slurm's trackable resources, such as `cpu`, `mem` and `gres/gpu`.

/** By name in lower case. Memory is in MB. */
export type Tres = Map<string, number>;

/** The resource's name in Jobdeck, and how many of Slurm's units make one of ours. */
export function resourceOf(tres: string): { resource: string; units: number } {
  return tres === 'mem'
    ? { resource: 'memory', units: 1024 }
    : { resource: tres.replace(/^gres\//, ''), units: 1 };
}

export interface Counter {
  tres: string;
  resource: string;
  limitHours: number | null;
  usedHours: number;
}

/** Reads `cpu=600(12),mem=N(0)`: each limit in minutes, or N for none, and what is used. */
export function countersIn(text = ''): Counter[] {
  return Array.from(text.toLowerCase().matchAll(/([^,=]+)=(n|\d+)\((\d+)\)/g), ([, tres, limit, used]) => {
    const { resource, units } = resourceOf(tres!);
    const hours = (minutes?: string): number => Number(minutes) / 60 / units;
    return { tres: tres!, resource, limitHours: limit === 'n' ? null : hours(limit), usedHours: hours(used) };
  });
}

/** Reads `CPU=1,Mem=0.25G`, where a unit makes it the weight of so much. */
function weightsIn(text: string): Tres {
  return new Map(
    Array.from(text.toLowerCase().matchAll(/([^,="]+)=([\d.]+(?:e-?\d+)?)([kmgtp]?)/g), (match) => {
      const [, tres = '', weight, unit] = match;
      const power = unit ? 'kmgtp'.indexOf(unit) + (/^(mem$|bb\/)/.test(tres) ? -1 : 1) : 0;
      return [tres, Number(weight) / 1024 ** Math.max(0, power)];
    }),
  );
}

/** As Slurm's `assoc_mgr_tres_weighted`. The job is charged the whole part of it. */
export function billingOf(held: Tres, weights: string | undefined, priorityFlags: string[]): number {
  if (!weights) return held.get('cpu') ?? 0;
  const isRival = (tres: string): boolean =>
    priorityFlags.includes('MAX_TRES_GRES')
      ? /^(cpu|mem|node)$/.test(tres)
      : priorityFlags.includes('MAX_TRES') && /^(cpu$|mem$|node$|gres\/)/.test(tres);
  let [largest, sum] = [0, 0];
  for (const [tres, weight] of weightsIn(weights)) {
    const amount = weight * (held.get(tres) ?? 0);
    if (isRival(tres)) largest = Math.max(largest, amount);
    else sum += amount;
  }
  return Math.floor(largest + sum);
}
