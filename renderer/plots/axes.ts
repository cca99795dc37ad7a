export const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--muted)', fontSize: 11 } };

const MOST_TICKS = 6;
// oxfmt-ignore
const SECONDS = [5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 172_800, 604_800];

/** The multiples of `step` from `least` to `most`. */
function multiples(least: number, most: number, step: number): number[] {
  const first = Math.ceil(least / step - 1e-9);
  const length = Math.floor(most / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(12)));
}

export function roundTicks(least: number, most: number): number[] {
  const rough = (most - least) / (MOST_TICKS - 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  return multiples(least, most, [1, 2, 5, 10].find((factor) => factor * power >= rough)! * power);
}

export function timeTicks(least: number, most: number): number[] {
  return multiples(
    least,
    most,
    SECONDS.find((step) => most - least <= step * (MOST_TICKS - 1)) ?? SECONDS.at(-1)!,
  );
}

/** Powers of two from a gigabyte on, as sizes are written in units of 1024. */
export function megabyteTicks(least: number, most: number): number[] {
  return most < 1024
    ? roundTicks(least, most)
    : multiples(least, most, 2 ** Math.ceil(Math.log2(most / (MOST_TICKS - 1))));
}

export function logTicks(least: number, most: number): number[] {
  const decades = Math.log10(most / least);
  if (decades < 0.7) return roundTicks(least, most);
  const powers = multiples(Math.floor(Math.log10(least)), Math.log10(most), Math.ceil(decades / MOST_TICKS));
  return powers
    .flatMap((power) => (decades < 2 ? [1, 2, 5] : [1]).map((factor) => Number(`${factor}e${power}`)))
    .filter((tick) => tick >= least && tick <= most);
}
