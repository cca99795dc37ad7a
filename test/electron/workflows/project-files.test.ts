import { expect, test } from 'vitest';
import { insidePath, isOnAnotherShare } from '../../../electron/workflows/project-files.ts';

test.each(['..\\..\\.ssh\\id_rsa', 'C:/Users/me/.ssh', '\\\\host\\share\\a.sh', '../a', '/etc/passwd'])(
  'on Windows, %s is not inside the project',
  (path) => expect(insidePath(path, 'win32')).toBeNull(),
);

test('a path inside is given in its plain form', () => {
  expect(insidePath('./bin//a.sh', 'win32')).toBe('bin/a.sh');
  expect(insidePath('run:1/a.sh', 'linux')).toBe('run:1/a.sh');
});

test.each([
  ['C:\\work', '//host/share/x.csv', true],
  ['C:\\work', '\\\\?\\UNC\\host\\share\\x.csv', true],
  ['\\\\lab\\home\\work', '\\\\host\\share\\x.csv', true],
  ['\\\\lab\\home\\work', 'x.csv', false],
  ['C:\\work', 'D:/data/x.csv', false],
])('from %s, %s is on another share: %s', (folder, path, expected) => {
  expect(isOnAnotherShare(folder, path, 'win32')).toBe(expected);
});
