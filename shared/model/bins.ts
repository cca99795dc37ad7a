import type { Bin, RunTimes } from './history.ts';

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

/** Moves the value of this rank to its place, with none higher before it. This is quickselect, which is far quicker than sorting. */
function place(values: Float64Array, rank: number): void {
  for (let [first, last] = [0, values.length - 1]; first < last;) {
    const pivot = values[first + Math.floor(Math.random() * (last - first + 1))]!;
    let [low, high] = [first, last];
    while (low <= high) {
      while (values[low]! < pivot) low++;
      while (values[high]! > pivot) high--;
      if (low > high) break;
      const swapped = values[low]!;
      values[low++] = values[high]!;
      values[high--] = swapped;
    }
    if (high < rank) first = low;
    if (rank < low) last = high;
  }
}

/** Between the two nearest values where it falls on none. It reorders `values`, which must not be empty. */
export function percentileOf(values: Float64Array, percent: number): number {
  const position = ((values.length - 1) * percent) / 100;
  const rank = Math.floor(position);
  place(values, rank);
  if (rank === position) return values[rank]!;
  place(values.subarray(rank + 1), 0);
  return values[rank]! + (values[rank + 1]! - values[rank]!) * (position - rank);
}

/** `jobAt` gives the number of the job that ran for each of `seconds`. */
export function spreadOf(
  seconds: Float64Array,
  jobAt: (position: number) => number,
): Pick<RunTimes, 'bins' | 'medianSeconds'> {
  if (seconds.length === 0) return { bins: [], medianSeconds: null };
  const [shortest, longest] = [
    seconds.reduce((a, b) => Math.min(a, b)),
    seconds.reduce((a, b) => Math.max(a, b)),
  ];
  const width = binSecondsFor(shortest, longest);
  const [first, last] = [Math.floor(shortest / width), Math.floor(longest / width)];
  const sums = Array.from({ length: last - first + 1 }, () => ({ count: 0, job: 0 }));
  seconds.forEach((value, position) => {
    const sum = sums[Math.floor(value / width) - first]!;
    sum.count++;
    sum.job = Math.max(sum.job, jobAt(position));
  });
  const tallies = sums.map(({ count, job }, at) => ({
    bin: first + at,
    count,
    id: count > 0 ? `j${job}` : null,
  }));
  return { bins: binsOf(tallies, width, first, last), medianSeconds: percentileOf(seconds, 50) };
}
