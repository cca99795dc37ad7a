// Reads `#PBS` lines, and rewrites those that the request overrides.
import { quote } from '../../../shared/format/shell.ts';
import { type DirectiveLine, directiveLines, optionLines, splitWords } from '../directives.ts';
import type { Dialect } from './dialect.ts';

export const PREFIX = '#PBS';

/** One option, or one item of the list that -l or -W takes. */
export interface Setting {
  /** Such as `N`, `l walltime` or `W depend`. Empty for a word that is no option. */
  key: string;
  value: string;
  /** How to say just this to qsub. */
  words: string[];
}

export type Settings = ReadonlyMap<string, string>;

/** These add up when they are given twice. */
const LISTS = new Set(['v', 'W depend', 'W stagein', 'W stageout']);

function listed(flag: string, list: string): Setting[] {
  // A resource may have no value, as `wd` has none. The value of a -W attribute may be a list itself.
  const separator =
    flag === 'l' ? /,\s*(?=[\w.-]+(?:[=,]|$))(?=[^"']*(?:(?:"[^"]*"|'[^']*')[^"']*)*$)/ : /,\s*(?=[\w.-]+=)/;
  return list.split(separator).map((item) => {
    const [name = '', ...value] = item.split('=');
    return { key: `${flag} ${name.trim().toLowerCase()}`, value: value.join('='), words: [`-${flag}`, item] };
  });
}

export function settingsIn({ switches }: Dialect, words: string[]): Setting[] {
  const settings: Setting[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, flag, attached = ''] = /^-([A-Za-z])(.*)$/.exec(word) ?? [];
    if (!flag) settings.push({ key: '', value: word, words: [word] });
    else if (switches.includes(flag)) {
      settings.push({ key: flag, value: '', words: [`-${flag}`] });
      if (attached) rest.unshift(`-${attached}`);
    } else {
      const value = attached || (rest.shift() ?? '');
      if (flag === 'l' || flag === 'W') settings.push(...listed(flag, value));
      else settings.push({ key: flag, value, words: [`-${flag}`, value] });
    }
  }
  return settings;
}

/** As it would follow the prefix. */
export function textOf({ words }: Setting): string {
  return words.map((word) => (/^[^\s"'#\\]+$/.test(word) ? word : quote(word))).join(' ');
}

export function byKey(settings: Setting[]): Settings {
  const values = new Map<string, string>();
  for (const { key, value } of settings)
    values.set(key, LISTS.has(key) && values.has(key) ? `${values.get(key)},${value}` : value);
  return values;
}

/** qsub also obeys a line that is indented, or continued with a backslash. */
export function linesOf(script: string): DirectiveLine[] {
  const joined = script.replace(
    /^[ \t]*#PBS(?:.*\\\n)*.*/gm,
    (text) => text.trimStart().replaceAll('\\\n', '') + '\n'.repeat(text.split('\n').length - 1),
  );
  return directiveLines(joined, PREFIX);
}

export interface Header {
  /** The script's directives, then the request's further options. */
  settings: Settings;
  without(keys: string[]): string[];
}

export function readHeader(dialect: Dialect, script: string, options?: string): Header {
  const written = linesOf(script).flatMap(({ text, isLate }) => (isLate ? [] : text));
  const lines = [...written, ...optionLines(options, PREFIX)].map((text) => ({
    text,
    settings: settingsIn(dialect, splitWords(text.slice(PREFIX.length))),
  }));
  return {
    settings: byKey(lines.flatMap(({ settings }) => settings)),
    without: (keys) =>
      lines.flatMap(({ text, settings }) => {
        const kept = settings.filter(({ key }) => !keys.includes(key));
        // OpenPBS takes a comment at the end of the line for more options.
        if (kept.length === settings.length && !/\s#/.test(text)) return text;
        return kept.length === 0 ? [] : `${PREFIX} ${kept.map(textOf).join(' ')}`;
      }),
  };
}
