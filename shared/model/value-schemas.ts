// The kinds of value that requests and settings are made of.
import { z } from 'zod';

// oxlint-disable-next-line no-control-regex
const CONTROL_CHARACTER = /[\x00-\x1f\x7f]/;

export const singleLine = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(1024, 'must be at most 1,024 characters')
  .refine((text) => !CONTROL_CHARACTER.test(text), 'must be a single line of text');

export const anyText = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character');
export const shellLines = anyText.max(16_384, 'must be at most 16,384 characters');

export function wholeNumber(least: number, most: number): z.ZodInt {
  const rule = `must be a whole number from ${least} to ${most.toLocaleString('en')}`;
  return z.int(rule).min(least, rule).max(most, rule);
}

export const seconds = z
  .int()
  .min(1, 'must be at least one second')
  .max(366 * 86_400, 'must be at most a year');
export const megabytes = z
  .int()
  .min(1, 'must be at least 1 MB')
  .max(2 ** 30, 'must be at most 1,024 TB');
