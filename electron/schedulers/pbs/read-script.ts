import { problem } from '../../../shared/model/failure.ts';
import type { Resources } from '../../../shared/model/request.ts';
import type { Directive, ScriptReading } from '../../../shared/model/script-reading.ts';
import { splitWords } from '../directives.ts';
import { type Misspelling, TOO_LATE, unexpandedIn, withMisspelt } from '../ignored-lines.ts';
import type { Given } from '../scheduler.ts';
import { setBy } from '../set-by.ts';
import type { Dialect } from './dialect.ts';
import { byKey, linesOf, type Setting, settingsIn, textOf } from './directives.ts';
import { influencesOf, resourcesIn, shapeOf } from './resources.ts';
import { mergeShapes } from './shape.ts';

/** Lines that were meant as directives. One behind a second `#` was switched off on purpose. */
const MISSPELT: Misspelling[] = [
  [/^\s*#\s+PBS\s+-/i, 'it has a space after the #'],
  [/^\s*#(?!PBS)[Pp][Bb][Ss]\s+-/, 'PBS is not in capitals'],
];

function unexpanded(dialect: Dialect, { key, value }: Setting): string | null {
  // Torque's nodes fill in a few variables in the paths that they copy to.
  if (dialect.kind === 'torque' && /^(o|e|W stage.*)$/.test(key)) return null;
  return unexpandedIn(value);
}

function unmappedOf(settings: Setting[], mapped: string[]): string[] {
  return settings.filter(({ key }) => !mapped.includes(key)).map(textOf);
}

export function readScript(dialect: Dialect, script: string, given?: Given): ScriptReading | null {
  const lines = linesOf(script).map((line) => ({ ...line, settings: settingsIn(dialect, line.words) }));
  const obeyed = lines.flatMap(({ isLate, settings }) => (isLate ? [] : settings));
  const asked = byKey(obeyed.filter((setting) => !unexpanded(dialect, setting)));
  const { resources: own, mapped } = resourcesIn(asked);
  // The script's tasks follow a changed number of nodes.
  const resources = given ? { ...own, ...mergeShapes(shapeOf(own), shapeOf(given.resources)) } : own;
  const name = asked.get('N');
  const workdir = dialect.kind === 'torque' ? asked.get('d') : undefined;
  const known = [...mapped, ...(name ? ['N'] : []), ...(workdir ? ['d'] : [])];

  const written = lines.map(({ line, isLate, settings }): Directive => {
    if (isLate) return { line, unmapped: [], ignoredBecause: TOO_LATE };
    const literal = settings.map((setting) => unexpanded(dialect, setting)).find(Boolean);
    return {
      line,
      unmapped: unmappedOf(settings, known),
      ignoredBecause: null,
      ...(literal && { caveat: `PBS obeys this line, but ${literal}.` }),
    };
  });
  const directives = withMisspelt(written, script, MISSPELT);
  if (directives.length === 0) return null;
  return {
    ...(name && { name }),
    ...(workdir && { workdir }),
    resources,
    ...setBy(resources, influencesOf(obeyed)),
    directives,
  };
}

/** `pbs://server/queue/options of qsub`, of which each part may be empty. */
export function readDestination(dialect: Dialect, text: string): Resources | null {
  if (!/^\s*pbs:\/\//i.test(text)) return null;
  const parts = /^pbs:\/\/([\w.:-]*)(?:\/([\w.-]*)(?:\/(.*?)\/?)?)?$/i.exec(text.trim());
  const settings = settingsIn(dialect, splitWords(parts?.[3]?.replaceAll('%20', ' ') ?? ''));
  if (!parts || settings.some(({ key }) => key === ''))
    throw problem(
      'invalid',
      `“${text.trim()}” is not a PBS destination.`,
      'Write it like pbs://server/queue/-l nodes=1:ppn=4,walltime=01:00:00.',
      'queue',
    );
  const [, server, queue = ''] = parts;
  const { resources, mapped } = resourcesIn(byKey(settings));
  const destination = server ? `${queue}@${server}` : queue;
  const options = unmappedOf(settings, mapped).join('\n');
  return { ...resources, ...(destination && { queue: destination }), ...(options && { options }) };
}
