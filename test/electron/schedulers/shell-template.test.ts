import { expect, test } from 'vitest';
import { fillShell } from '../../../electron/schedulers/shell-template.ts';
import { quote } from '../../../shared/format/shell.ts';

test('fills each placeholder, and drops comments and empty lines', () => {
  const template =
    '# shellcheck shell=bash\n\nqstat -j @id@\n  # Why, with @unknown@.\nqalter -tc @most@ @id@ "$@"\n';
  expect(fillShell(template, { id: '7', most: 0 })).toBe('qstat -j 7\nqalter -tc 0 7 "$@"');
});

test('null leaves its line out, and empty text does not', () => {
  expect(fillShell('a @x@\nb @y@\nc\n', { x: null, y: '' })).toBe('b \nc');
});

test('a user’s text stays as it is, whatever it looks like', () => {
  const text = quote("@other@ $& $1\n# not a comment\n\n'");
  expect(fillShell('echo @text@ @other@\n', { text, other: 'x' })).toBe(`echo ${text} x`);
});

test.for(['id', 'constructor'])('@%s@ without a value is an error, and is never sent', (name) => {
  expect(() => fillShell(`qdel @${name}@\n`)).toThrow(`no value for @${name}@`);
});
