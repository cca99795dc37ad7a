const UNITS = ['K', 'M', 'G', 'T'];

/** Reads `4G`, `4000 MB` or `1.5 GiB` as megabytes. Units are powers of 1024, as schedulers count; a bare number is MB. */
export function parseMegabytes(input: string): number | null {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([KMGT])(?:I?B)?)?$/.exec(input.trim().toUpperCase());
  if (!match) return null;
  return Math.ceil(Number(match[1]) * 1024 ** (UNITS.indexOf(match[2] ?? 'M') - 1));
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  // What would round to 1024 of one unit is 1 of the next.
  const power = Math.min(UNITS.length, Math.floor(Math.log2(bytes * (1024 / 1023.95)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power - 1]}B`;
}

export function formatMegabytes(megabytes: number): string {
  return formatBytes(megabytes * 1024 ** 2);
}
