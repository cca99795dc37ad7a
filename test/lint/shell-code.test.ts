// Keeps shell code in .sh files, where ShellCheck reads it.
import { globSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseSync, Visitor } from 'vite';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/checkout.ts';

const filesLike = (pattern) => globSync(pattern, { cwd: PROJECT });
const read = (file) => readFileSync(join(PROJECT, file), 'utf8');
const sources = filesLike('{electron,shared}/**/*.ts');

function stringsIn(file) {
  const strings = [];
  new Visitor({
    Literal: ({ value }) => typeof value === 'string' && strings.push(value),
    TemplateLiteral: ({ quasis }) => strings.push(quasis.map(({ value }) => value.cooked).join('VALUE')),
  }).visit(parseSync(file, read(file)).program);
  return strings;
}

test('no string holds a shell function, loop or conditional, but for the one that wraps commands in a function', () => {
  const shell = /\w\(\) [{(]|[;\n] *(then|do|done|fi)\b(?!:)|\besac\b/;
  const found = sources.flatMap((file) =>
    stringsIn(file).flatMap((text) => (shell.test(text) ? [[basename(file), text]] : [])),
  );
  expect(found).toEqual([['shell.ts', 'VALUE() {']]);
});

test('every .sh file is imported by the code beside it', () => {
  const isImported = (file) =>
    sources.some(
      (source) => dirname(source) === dirname(file) && read(source).includes(`'./${basename(file)}?raw'`),
    );
  expect(filesLike('electron/**/*.sh').filter((file) => !isImported(file))).toEqual([]);
});
