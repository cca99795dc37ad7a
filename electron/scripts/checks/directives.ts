// Directives that would have no effect, or another than was meant.
import { describeResource, OWN_WORDED } from '../../../shared/model/carry-over.ts';
import type { Resources } from '../../../shared/model/request.ts';
import { RESOURCE_NAMES } from '../../../shared/model/resource-fields.ts';
import type { Problem } from '../../../shared/model/script-check.ts';
import type { Scheduler } from '../../schedulers/scheduler.ts';
import { isDescription } from '../script.ts';
import type { ScriptLine } from '../shell-lines.ts';
import { lineOf, type Reading } from './readings.ts';

export function directiveWarnings({ directives, scheduler }: Reading): Problem[] {
  return directives.flatMap(({ line, ignoredBecause, caveat }) => {
    const message = ignoredBecause
      ? `${scheduler.info.label} ignores this line: ${ignoredBecause.replace(/\.$/, '')}.`
      : caveat;
    return message ? { line, severity: 'warning', message, topic: 'directive' } : [];
  });
}

/** The same letters in another case or order, or with one of a long word missing or added. */
function resembles(word: string, meant: string): boolean {
  const sorted = (text: string): string => text.toUpperCase().split('').toSorted().join('');
  const lacksOne = (short: string, long: string): boolean =>
    long.split('').some((_, at) => long.slice(0, at) + long.slice(at + 1) === short);
  const upper = word.toUpperCase();
  return (
    sorted(word) === sorted(meant) || (meant.length > 4 && (lacksOne(upper, meant) || lacksOne(meant, upper)))
  );
}

/** Lines that were meant as directives, and that no scheduler takes for one. `##` is how people switch one off. */
export function misspeltDirectives(
  lines: ScriptLine[],
  schedulers: readonly Scheduler[],
  readings: Reading[],
): Problem[] {
  const known = new Set(readings.flatMap(({ directives }) => directives.map(({ line }) => line)));
  const prefixes = [...new Set(schedulers.flatMap(({ info }) => info.directivePrefix ?? []))];
  return lines.flatMap(({ number, text, code, isComment }) => {
    if (known.has(number) || !(isComment || code.startsWith(text.slice(0, 3)))) return [];
    const [, start = '', word = '', options] =
      /^(\s*(?:#!?\s*)?([A-Za-z]{3,8}|\$))(\s+--?[A-Za-z].*)/.exec(text) ?? [];
    const prefix = options && prefixes.find((candidate) => resembles(word, candidate.slice(1)));
    if (!prefix || start === prefix) return [];
    // A lower-case word is the scheduler's own command, or after `# ` an example of its use.
    if (
      isComment
        ? start.endsWith(` ${prefix.slice(1).toLowerCase()}`) && word !== '$'
        : word !== prefix.slice(1)
    )
      return [];
    return {
      line: number,
      severity: isComment ? 'warning' : 'error',
      message: `This line is ${isComment ? 'ignored' : 'run as a command'}: a directive starts with exactly ${prefix}, in the first column.`,
      topic: 'directive',
      fix: prefix + options,
    };
  });
}

/** What a script written for another scheduler asks for, and the request does not. */
export function notCarriedOver(
  text: string,
  reading: Reading,
  resources: Resources,
  cluster: string,
): Problem[] {
  const { label } = reading.scheduler.info;
  const obeyed = reading.directives.filter(({ ignoredBecause }) => ignoredBecause === null);
  if (isDescription(text, reading))
    return [
      {
        line: null,
        severity: 'error',
        message: `This is a submit description for ${label}, which ${cluster} cannot run. Replace it with the script that it names.`,
        topic: 'directive',
      },
    ];
  const lost = (line: number | null, what: string): Problem => ({
    line,
    severity: 'warning',
    message: `Not carried over from ${label} to ${cluster}: ${what}.`,
    topic: 'carry-over',
  });
  return [
    ...RESOURCE_NAMES.flatMap((field) => {
      const value = reading.resources[field];
      if (!value || (resources[field] !== undefined && !OWN_WORDED.includes(field))) return [];
      return lost(
        lineOf(text, reading, (read) => read.resources[field]),
        describeResource(field, value),
      );
    }),
    ...obeyed.flatMap(({ line, unmapped }) =>
      unmapped.length > 0 ? lost(line, `\`${unmapped.join(' ')}\``) : [],
    ),
  ];
}

/** Commands that lean on the scheduler that the script was written for: its variables, and its own launcher. */
export function foreignCommands(lines: ScriptLine[], from: Scheduler, to: Scheduler): Problem[] {
  const prefixOf = ({ arrays }: Scheduler): string | undefined => arrays?.taskVariable.split('_')[0];
  const launcherOf = ({ info }: Scheduler): string | undefined => info.mpiLauncher?.split(' ')[0];
  const [prefix, launcher] = [prefixOf(from), launcherOf(from)];
  // A variable with a fallback, as in ${NAME:-1}, was written with this in mind.
  const variable = prefix && prefix !== prefixOf(to) && new RegExp(`\\$\\{?(${prefix}_\\w+)\\b(?!:?[-+=])`);
  const isOwnLauncher = launcher && launcher !== launcherOf(to) && !launcher.startsWith('mpi');
  return lines.flatMap(({ number, text, code, isComment }): Problem[] => {
    const name = variable && !isComment && variable.exec(text)?.[1];
    const found = name ? `$${name}` : isOwnLauncher && code.split(/\s+/).includes(launcher) && launcher;
    if (!found) return [];
    const message = `\`${found}\` belongs to ${from.info.label}, and may not be there on this cluster.`;
    return [{ line: number, severity: 'warning', message, topic: 'carry-over' }];
  });
}
