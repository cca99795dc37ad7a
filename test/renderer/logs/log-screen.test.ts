import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { LogScreen, plainText } from '../../../renderer/logs/log-screen.ts';

/** A string stands for bytes, one to a character, so that it can hold invalid UTF-8. */
const bytesOf = (text) => Buffer.from(text).toString('latin1');
const linesOf = (...chunks) =>
  chunks.reduce((screen, chunk) => screen.feed(Buffer.from(chunk, 'latin1')), new LogScreen(0)).lines;
const textOf = (bytes) =>
  linesOf(bytes)
    .map(({ spans }) => spans.map(({ text }) => text).join(''))
    .join('\n');

test.for([
  ['a progress bar', 'one\r\n 10%\r 50%\r100%\r\r\ntwo', 'one\n100%\ntwo'],
  ['nested bars', '\rout 0\n\rin 0\x1b[A\n\rin 9\x1b[A\rout 1\n\nend', 'out 1\nin 9\nend'],
  ['an erased line', 'wait\x1b[2K\x1b[1Gdone\x1b[K\n', 'done\n'],
  ['backspaces', '1/9\b\b\b\b\r2/9 |\b/', '2/9 /'],
  ['a cleared screen', 'kept\n\x1b[H\x1b[2J\x1b[?25lmore\x1b(B', 'kept\nmore'],
  ['a link and a title', '\x1b]0;title\x07\x1b]8;;https://example.org\x1b\\text\x1b]8;;\x1b\\', 'text'],
  ['binary bytes', `a\0b\x01\xff${'\0'.repeat(5000)}c\x1bz`, 'a^@b^A\uFFFD[5,000 zero bytes]c^[z'],
  ['a character cut short', 'a\xe6\x97\nb', 'a\uFFFD\nb'],
  ['a long run of wide characters', bytesOf('日'.repeat(3000)), '日'.repeat(3000)],
])('%s', ([, bytes, shown]) => {
  expect(textOf(bytes)).toBe(shown);
});

test.for([
  ['1;31', 'log-red log-bold'],
  ['92;44', 'log-green log-on-blue'],
  ['38;5;196', 'log-red'],
  ['38;5;244;4', 'log-underline'],
  ['38;2;0;170;200', 'log-cyan'],
  ['38:2::200:0:180', 'log-magenta'],
  ['1;33;22;39', ''],
  ['31;', ''],
  ['30', ''],
])('the style %s is “%s”, also on the next line', ([codes, className]) => {
  expect(linesOf(`\x1b[${codes}m\nx`)[1].spans).toEqual([{ text: 'x', className }]);
});

test('where the chunks were cut makes no difference', async () => {
  const unit = fc.constantFrom(
    ...'a é 日 😀 \r \n \0 \b \x1b[31m \x1b[0m \x1b[A \x1b[K \x1b]0;t\x07'.split(' '),
  );
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 20 }), fc.nat(), (text, at) => {
      const bytes = bytesOf(text);
      const cut = at % (bytes.length + 1);
      expect(linesOf(bytes.slice(0, cut), bytes.slice(cut))).toEqual(linesOf(bytes));
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test('a line too long to draw is broken between characters, at the offsets it claims', () => {
  const file = Buffer.from(`x${'日😀'.repeat(20_000)}`);
  const lines = linesOf(...file.toString('latin1').match(/[^]{1,4099}/g));
  expect(lines.length).toBeGreaterThan(2);
  for (const [at, { offset, spans }] of lines.entries())
    expect(spans[0].text === file.subarray(offset, lines[at + 1]?.offset).toString()).toBe(true);
});

test('an excerpt loses its colours, links and control characters', () => {
  expect(plainText('\x1b[1;31mred\x1b[0m\t\x1b]8;;https://example.org\x07link\r\x1b[3')).toBe('red link');
});
