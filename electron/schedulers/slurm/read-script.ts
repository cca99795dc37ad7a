import type { Directive, ScriptReading } from '../../../shared/script-reading.ts';
import { directiveLines } from '../directives.ts';
import { optionsInLine, PREFIX, readHeader, startsComponent } from './header.ts';
import { resourcesIn } from './resources.ts';

/** Lines that were meant as directives. One behind a second `#` was switched off on purpose. */
const MISSPELT: [RegExp, string][] = [
  [/^\s+#SBATCH\s/, 'It is indented'],
  [/^\s*#\s+SBATCH\s+-/i, 'It has a space after the #'],
  [/^\s*#(?!SBATCH)[Ss][Bb][Aa][Tt][Cc][Hh]\s+-/, 'SBATCH is not in capitals'],
];

function misspeltDirectives(script: string): Directive[] {
  return script.split('\n').flatMap((text, position) => {
    const [, ignoredBecause] = MISSPELT.find(([pattern]) => pattern.test(text)) ?? [];
    return ignoredBecause ? { line: position + 1, unmapped: [], ignoredBecause } : [];
  });
}

export function readScript(script: string): ScriptReading | null {
  const { options } = readHeader(script);
  const { resources, mapped } = resourcesIn(options);
  const known = new Set([...mapped, 'job-name', 'chdir']);
  let isFirstComponent = true;
  const written = directiveLines(script, PREFIX).map(({ line, text, isLate }): Directive => {
    isFirstComponent &&= !startsComponent(text);
    return {
      line,
      unmapped: optionsInLine(text)
        .filter(({ name }) => !isLate && !(isFirstComponent && known.has(name)))
        .map(({ words }) => words.join(' ')),
      ignoredBecause: isLate ? 'It comes after the first command' : null,
    };
  });
  const directives = [...written, ...misspeltDirectives(script)].toSorted((a, b) => a.line - b.line);
  if (directives.length === 0) return null;
  const name = options.get('job-name');
  const workdir = options.get('chdir');
  return { ...(name && { name }), ...(workdir && { workdir }), resources, directives };
}
