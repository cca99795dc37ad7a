import { expect, test } from 'vitest';
import { formatBytes, formatMegabytes, parseMegabytes } from '../../../shared/format/size.ts';

test.for([
  ['4G', 4096],
  ['4000 MB', 4000],
  [' 1.5 gib ', 1536],
  ['256', 256],
  ['9T', 9 * 1024 ** 2],
  ['1K', 1],
])('%j is %i MB', ([text, megabytes]) => {
  expect(parseMegabytes(text)).toBe(megabytes);
});

test.for(['', 'G', '-1G', '4B', '4 GG', '1,5G'])('%j is not a size', (text) => {
  expect(parseMegabytes(text)).toBeNull();
});

test.for([
  [0, '0 B'],
  [1023, '1023 B'],
  [1536, '1.5 KB'],
  [1024 ** 2 - 1, '1 MB'],
  [1024 ** 5, '1024 TB'],
])('%i bytes are %s', ([bytes, text]) => {
  expect(formatBytes(bytes)).toBe(text);
});

test('megabytes are shown in the unit that fits', () => {
  expect([256, 4096].map(formatMegabytes)).toEqual(['256 MB', '4 GB']);
});
