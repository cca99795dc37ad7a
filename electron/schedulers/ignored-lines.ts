// Lines that were meant as directives, and that the scheduler would not obey as meant.
import type { Directive } from '../../shared/model/script-reading.ts';
import type { DirectiveLine } from './directives.ts';

export type Misspelling = [pattern: RegExp, ignoredBecause: string];

export const TOO_LATE = 'it comes after the first command';

/** The written directives and the misspelt ones, in the script's order. */
export function withMisspelt(written: Directive[], script: string, misspellings: Misspelling[]): Directive[] {
  const misspelt = script.split('\n').flatMap((text, position) => {
    const [, ignoredBecause] = misspellings.find(([pattern]) => pattern.test(text)) ?? [];
    return ignoredBecause ? { line: position + 1, unmapped: [], ignoredBecause } : [];
  });
  return [...written, ...misspelt].toSorted((a, b) => a.line - b.line);
}

/** Why a value that holds a shell variable would not work; null if it holds none. */
export function unexpandedIn(value: string): string | null {
  const variable = /\$(\w+|\{[^}]*\}|\([^)]*\))/.exec(value)?.[0];
  return variable
    ? `it expands no variables in directives, and would take ${variable} letter for letter`
    : null;
}

export function lateNotes(scheduler: string, lines: DirectiveLine[]): string[] {
  return lines
    .filter(({ isLate }) => isLate)
    .map(({ text }) => `${scheduler} ignores “${text.trim()}”, as ${TOO_LATE}.`);
}
