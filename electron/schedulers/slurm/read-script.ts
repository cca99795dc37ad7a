import type { Directive, ScriptReading } from '../../../shared/model/script-reading.ts';
import { directiveLines } from '../directives.ts';
import { type Misspelling, TOO_LATE, unexpandedIn, withMisspelt } from '../ignored-lines.ts';
import type { Given } from '../scheduler.ts';
import { setBy } from '../set-by.ts';
import { optionsInLine, OWN_LINE, readHeader, startsComponent } from './directives.ts';
import { foreignInfluences, influencesOf } from './influences.ts';
import type { Option } from './options.ts';
import { fillIn, isInFolderOfJob, PATH_OPTIONS } from './paths.ts';
import { resourcesIn, rivalsOf } from './resources.ts';

/** Lines that were meant as directives. One behind a second `#` was switched off on purpose. */
const MISSPELT: Misspelling[] = [
  [/^\s+#SBATCH\s/, 'it is indented'],
  // In small letters, it is an example of how to submit the script.
  [/^\s*#\s+SBATCH\s+-/, 'it has a space after the #'],
  [/^\s*#(?!SBATCH)[Ss][Bb][Aa][Tt][Cc][Hh]\s+-/, 'SBATCH is not in capitals'],
];

function caveatOf({ name, value }: Option): string | undefined {
  const unexpanded = unexpandedIn(PATH_OPTIONS.includes(name) ? fillIn(value, '/home', 'user') : value);
  if (unexpanded) return `Slurm obeys this line, but ${unexpanded}.`;
  if ((name === 'output' || name === 'error') && isInFolderOfJob(value))
    return 'This log’s folder cannot be made beforehand, as its name depends on the job. Before Slurm 23.02, the job fails without it.';
  return undefined;
}

/** Without what the request takes out, and with the counts that other options depend on. */
function beside(options: Map<string, string>, { resources }: Given): Map<string, string> {
  const rivals = rivalsOf(resources).options;
  const kept = new Map([...options].filter(([name]) => !rivals.includes(name)));
  if (resources.nodes) kept.set('nodes', `${resources.nodes}`);
  if (resources.tasks) kept.set('ntasks', `${resources.tasks}`);
  return kept;
}

export function readScript(script: string, given?: Given): ScriptReading | null {
  const { options: all, lines } = readHeader(script);
  const header = given ? beside(all, given) : all;
  const asked = new Map([...header].filter(([, value]) => !unexpandedIn(value)));
  const { resources, mapped } = resourcesIn(asked);
  const foreign = header.has('ignore-pbs') ? [] : foreignInfluences(lines);
  // They beat the script's own.
  for (const field of foreign.flatMap(([, fields]) => fields)) delete resources[field];
  const known = new Set([...mapped, ...['job-name', 'chdir'].filter((name) => asked.has(name))]);
  let isFirstComponent = true;
  const written = directiveLines(script, '#')
    .filter(({ text }) => OWN_LINE.test(text))
    .map(({ line, text, isLate }): Directive => {
      isFirstComponent &&= !startsComponent(text);
      const options = optionsInLine(text);
      const caveat = options.map(caveatOf).find(Boolean);
      return {
        line,
        unmapped: options
          .filter(({ name }) => !isLate && !(isFirstComponent && known.has(name)))
          .map(({ words }) => words.join(' ')),
        ignoredBecause: isLate ? TOO_LATE : null,
        ...(caveat && { caveat }),
      };
    });
  const directives = withMisspelt(written, script, MISSPELT);
  if (directives.length === 0) return null;
  const name = asked.get('job-name');
  const workdir = asked.get('chdir');
  return {
    ...(name && { name }),
    ...(workdir && { workdir }),
    resources,
    ...setBy(resources, [...influencesOf(header), ...foreign]),
    directives,
  };
}
