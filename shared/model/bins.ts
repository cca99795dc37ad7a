import type { Bin } from './history.ts';

const MOST_BINS = 24;
const ROUND_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 21_600, 43_200];
const DAY_SECONDS = 86_400;

/** A round number of seconds that cuts this span into few enough bins. */
export function binSecondsFor(shortest: number, longest: number): number {
  const least = (longest - shortest) / MOST_BINS;
  return ROUND_SECONDS.find((width) => width >= least) ?? Math.ceil(least / DAY_SECONDS) * DAY_SECONDS;
}

export interface Tally {
  bin: number;
  count: number;
  id: string | null;
}

/** Every bin from `first` to `last`, so that the empty ones keep their place on an axis. */
export function binsOf(tallies: Tally[], width: number, first: number, last: number): Bin[] {
  const byBin = new Map(tallies.map((tally) => [tally.bin, tally]));
  return Array.from({ length: last - first + 1 }, (_, position) => {
    const bin = first + position;
    const { count = 0, id = null } = byBin.get(bin) ?? {};
    return { range: { from: bin * width, below: (bin + 1) * width }, count, id };
  });
}
