import type { Directive, ScriptReading } from '../../../shared/script-reading.ts';
import { directiveLines } from '../directives.ts';
import { type Misspelling, TOO_LATE, unexpandedIn, withMisspelt } from '../ignored-lines.ts';
import { optionsInLine, PREFIX, readHeader, startsComponent } from './header.ts';
import { resourcesIn } from './resources.ts';

/** Lines that were meant as directives. One behind a second `#` was switched off on purpose. */
const MISSPELT: Misspelling[] = [
  [/^\s+#SBATCH\s/, 'it is indented'],
  [/^\s*#\s+SBATCH\s+-/i, 'it has a space after the #'],
  [/^\s*#(?!SBATCH)[Ss][Bb][Aa][Tt][Cc][Hh]\s+-/, 'SBATCH is not in capitals'],
];

export function readScript(script: string): ScriptReading | null {
  const header = readHeader(script).options;
  const asked = new Map([...header].filter(([, value]) => !unexpandedIn(value)));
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
      ignoredBecause: isLate ? TOO_LATE : unexpandedIn(options.map(({ value }) => value).join(' ')),
    };
  });
  const directives = withMisspelt(written, script, MISSPELT);
  if (directives.length === 0) return null;
  const name = asked.get('job-name');
  const workdir = asked.get('chdir');
  return { ...(name && { name }), ...(workdir && { workdir }), resources, directives };
}
