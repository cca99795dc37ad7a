import type { Directive, ScriptReading } from '../../../shared/script-reading.ts';
import { directiveLines } from '../directives.ts';
import { optionsInLine, PREFIX, readHeader, startsComponent } from './header.ts';
import type { Option } from './options.ts';
import { resourcesIn } from './resources.ts';

/** Lines that were meant as directives. One behind a second `#` was switched off on purpose. */
const MISSPELT: [RegExp, string][] = [
  [/^\s+#SBATCH\s/, 'it is indented'],
  [/^\s*#\s+SBATCH\s+-/i, 'it has a space after the #'],
  [/^\s*#(?!SBATCH)[Ss][Bb][Aa][Tt][Cc][Hh]\s+-/, 'SBATCH is not in capitals'],
];

const VARIABLE = /\$(\w+|\{[^}]*\}|\([^)]*\))/;

function unexpanded(options: Option[]): string | null {
  const variable = VARIABLE.exec(options.map(({ value }) => value).join(' '))?.[0];
  return variable
    ? `it expands no variables in directives, and would take ${variable} letter for letter`
    : null;
}

function misspeltDirectives(script: string): Directive[] {
  return script.split('\n').flatMap((text, position) => {
    const [, ignoredBecause] = MISSPELT.find(([pattern]) => pattern.test(text)) ?? [];
    return ignoredBecause ? { line: position + 1, unmapped: [], ignoredBecause } : [];
  });
}

export function readScript(script: string): ScriptReading | null {
  const header = readHeader(script).options;
  const asked = new Map([...header].filter(([, value]) => !VARIABLE.test(value)));
  const { resources, mapped } = resourcesIn(asked);
  const known = new Set([...mapped, ...['job-name', 'chdir'].filter((name) => asked.has(name))]);
  let isFirstComponent = true;
  const written = directiveLines(script, PREFIX).map(({ line, text, isLate }): Directive => {
    isFirstComponent &&= !startsComponent(text);
    const options = optionsInLine(text);
    return {
      line,
      unmapped: options
        .filter(({ name }) => !isLate && !(isFirstComponent && known.has(name)))
        .map(({ words }) => words.join(' ')),
      ignoredBecause: isLate ? 'it comes after the first command' : unexpanded(options),
    };
  });
  const directives = [...written, ...misspeltDirectives(script)].toSorted((a, b) => a.line - b.line);
  if (directives.length === 0) return null;
  const name = asked.get('job-name');
  const workdir = asked.get('chdir');
  return { ...(name && { name }), ...(workdir && { workdir }), resources, directives };
}
