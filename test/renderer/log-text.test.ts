import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { appendLog, displayable, MAX_LOG_CHARACTERS } from '../../renderer/job-details/log-text.ts';

const shown = (...pieces) => displayable(pieces.reduce((text, piece) => appendLog(text, piece).text, ''));

test('a carriage return redraws its line, and CRLF is a line end', () => {
  expect(shown('one\r\n 10%\r', ' 50%\r', '100%\r', '\ntwo')).toBe('one\n100%\ntwo');
});

test('where the chunks were cut makes no difference', async () => {
  const piece = fc.string({ unit: fc.constantFrom('a', 'b', '\r', '\n'), maxLength: 5 });
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => shown(...pieces) === shown(pieces.join(''))),
    { seed: 7, numRuns: 2000 },
  );
});

test('old lines fall off the top, whole', () => {
  const { text, dropped } = appendLog('', `${'0123456789abc\n'.repeat(MAX_LOG_CHARACTERS / 10)}last`);
  expect(dropped).toBe(true);
  expect(text.length).toBeLessThanOrEqual(MAX_LOG_CHARACTERS);
  expect([text.slice(0, 3), text.slice(-4)]).toEqual(['012', 'last']);
});
