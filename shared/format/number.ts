/** Four significant digits, but whole numbers in full. Null is a NaN or an infinity. */
export function formatNumber(value: number | null): string {
  if (value === null) return 'NaN';
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return Number(value.toPrecision(4)).toExponential();
  return String(size >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}
