/** Task indexes as sorted, disjoint, inclusive spans, so that 50,000 waiting tasks cost as much as one. */
export type Ranges = readonly Span[];
type Span = readonly [first: number, last: number];

/** Above every scheduler's array limit; keeps a stepped range from filling memory. */
const MAX_INDEX = 4_000_001;

export function unionOf(spans: readonly Span[]): Ranges {
  const merged: [number, number][] = [];
  for (const [first, last] of spans.toSorted((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

/** Reads `1-9:2,12`; null if the text is anything else. */
export function parseRanges(text: string): Ranges | null {
  const spans: Span[] = [];
  for (const part of text.split(',')) {
    const match = /^(\d+)(?:-(\d+)(?::(\d+))?)?$/.exec(part);
    if (!match) return null;
    const first = Number(match[1]);
    const last = Number(match[2] ?? first);
    const step = Number(match[3] ?? 1);
    if (last < first || last > MAX_INDEX || step < 1) return null;
    if (step === 1) spans.push([first, last]);
    else for (let index = first; index <= last; index += step) spans.push([index, index]);
  }
  return unionOf(spans);
}

export function formatRanges(ranges: Ranges): string {
  return ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)).join(',');
}

export function countOf(ranges: Ranges): number {
  return ranges.reduce((count, [first, last]) => count + last - first + 1, 0);
}

/** The index, if the ranges hold exactly one. */
export function soleIndex(ranges: Ranges | null): number | null {
  const span = ranges?.length === 1 ? ranges[0] : undefined;
  return span && span[0] === span[1] ? span[0] : null;
}

export function includesIndex(ranges: Ranges, index: number): boolean {
  let low = 0;
  let high = ranges.length - 1;
  while (low <= high) {
    const middle = (low + high) >> 1;
    const [first, last] = ranges[middle]!;
    if (index < first) high = middle - 1;
    else if (index > last) low = middle + 1;
    else return true;
  }
  return false;
}

export function subtract(ranges: Ranges, removed: Ranges): Ranges {
  const rest: Span[] = [];
  let cursor = 0;
  for (const [first, last] of ranges) {
    let next = first;
    for (let cut = removed[cursor]; cut && cut[0] <= last; cut = removed[++cursor]) {
      if (cut[0] > next) rest.push([next, cut[0] - 1]);
      next = Math.max(next, cut[1] + 1);
      if (cut[1] > last) break;
    }
    if (next <= last) rest.push([next, last]);
  }
  return rest;
}

/** `from` and `to` number the same tasks in the same order; gives the numbers in `to` of `some`. */
export function renumber(some: Ranges, from: Ranges, to: Ranges): Ranges {
  const spans: Span[] = [];
  let position = 0;
  for (const span of from) {
    const [first, last] = span;
    if (some.length > 0 && some[0]![0] <= last && some.at(-1)![1] >= first)
      for (const [low, high] of intersect([span], some))
        spans.push(...sliceRanges(to, position + low - first, high - low + 1));
    position += last - first + 1;
  }
  return unionOf(spans);
}

/** `count` of the indexes, after leaving out the first `skip`. */
export function sliceRanges(ranges: Ranges, skip: number, count: number): Ranges {
  const spans: Span[] = [];
  for (const [first, last] of ranges) {
    if (count <= 0) break;
    const taken = Math.min(count, last - first + 1 - skip);
    if (taken > 0) spans.push([first + skip, first + skip + taken - 1]);
    count -= Math.max(0, taken);
    skip = Math.max(0, skip - (last - first + 1));
  }
  return spans;
}

export function indexesIn(ranges: Ranges): number[] {
  return ranges.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, step) => first + step),
  );
}

export function intersect(left: Ranges, right: Ranges): Ranges {
  return subtract(left, subtract(left, right));
}
