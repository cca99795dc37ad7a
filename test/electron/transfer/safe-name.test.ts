import { win32 } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { safeName } from '../../../electron/transfer/safe-name.ts';
import { inputFrom } from '../../../shared/model/files.ts';

test.for([
  ['out/..\\..\\evil.exe', 'out/..%5C..%5Cevil.exe'],
  ['C:\\Windows\\x', 'C%3A%5CWindows%5Cx'],
  ['log:stream', 'log%3Astream'],
  ['out/.. /x', 'out/..%20/x'],
  ['dots...', 'dots..%2E'],
  ['NUL', '%4EUL'],
  ['a/com1.txt', 'a/%63om1.txt'],
  ['console.log', 'console.log'],
  ['é 日本.txt', 'é 日本.txt'],
])('on Windows %j is received as %j, and elsewhere as it is', ([name, received]) => {
  expect(safeName(name, 'win32')).toBe(received);
  expect(safeName(name, 'linux')).toBe(name);
});

test.for(['..', '../x', 'a/../../x', '/etc/x', '', 'a//b', '.'])('%j is no name inside a folder', (name) => {
  expect([safeName(name, 'linux'), safeName(name, 'win32')]).toEqual([null, null]);
});

test('no name leaves a Windows folder', async () => {
  const piece = fc.constantFrom('..', '.', '/', '\\', ' ', 'C:', 'a', '?', 'nul');
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const name = safeName(pieces.join(''), 'win32');
      fc.pre(name !== null);
      expect(win32.resolve('D:\\chosen', name)).toBe(`D:\\chosen\\${name.replaceAll('/', '\\')}`);
    }),
    { numRuns: 1000 },
  );
});

test.for([
  ['/p/data/a.csv', '/p', 'data/a.csv'],
  ['/p2/data/a.csv', '/p', 'a.csv'],
  ['/p/a\\b', undefined, 'a\\b'],
  ['C:\\p\\data\\a.csv', 'C:\\p', 'data/a.csv'],
])('the input %s seen from %s goes to %s', ([from, base, to]) => {
  expect(inputFrom(from, base)).toEqual({ from, to });
});

test('the folder that an input is seen from stands for its files', () => {
  expect(inputFrom('/p', '/p')).toEqual({ from: '/p', contents: true });
});
