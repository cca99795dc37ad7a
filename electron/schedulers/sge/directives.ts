// Splits `#$` lines into qsub's options. Unlike other schedulers, Grid Engine reads them anywhere in a script.
import { directiveLines, optionLines, splitWords } from '../directives.ts';
import { requestsIn, type Settings } from './values.ts';

export const PREFIX = '#$';

export interface Option {
  /** With its dash; anything else is a word that belongs to no option. */
  name: string;
  values: string[];
  /** It follows -soft. */
  isSoft: boolean;
  /** Null for one of the request's own options. */
  line: number | null;
}

const WITHOUT_VALUE = /^-(cwd|V|h|hard|soft|notify|clear|terse|verify|help)$/;
const WITH_ONE_VALUE = /^-([aACeijlmMNopPqrRStvw]|wd|tc|ar|ac|js|sync|now|hold_jid(_ad)?)$/;

function optionsIn(words: string[]): Pick<Option, 'name' | 'values'>[] {
  const options: Pick<Option, 'name' | 'values'>[] = [];
  for (const word of words) {
    const last = options.at(-1);
    const room = !last || WITHOUT_VALUE.test(last.name) ? 0 : WITH_ONE_VALUE.test(last.name) ? 1 : Infinity;
    // A list may go on after a comma and a space.
    if (last?.values.at(-1)?.endsWith(',') && !word.startsWith('-'))
      last.values.push(last.values.pop() + word);
    else if (last && last.values.length < room && !/^-[A-Za-z@]/.test(word)) last.values.push(word);
    else options.push({ name: word, values: [] });
  }
  return options;
}

/** The script's options, then the request's. */
export function readOptions(script: string, more?: string): Option[] {
  const lines = [
    ...directiveLines(script, PREFIX),
    ...optionLines(more, PREFIX).map((text) => ({
      line: null,
      words: splitWords(text.slice(PREFIX.length)),
    })),
  ];
  let isSoft = false;
  return lines.flatMap(({ line, words }, position) => {
    if (line === null && lines[position - 1]?.line) isSoft = false;
    return optionsIn(words).flatMap(({ name, values }) => {
      if (name !== '-soft' && name !== '-hard') return { name, values, isSoft, line };
      isSoft = name === '-soft';
      return [];
    });
  });
}

/** Only requests for resources and queues can be soft. */
export function isWish({ name, isSoft }: Option): boolean {
  return isSoft && (name === '-l' || name === '-q');
}

export function valuesOf(options: Option[], name: string): string[] {
  return options
    .filter((option) => option.name === name && !isWish(option))
    .map(({ values }) => values.join(' '));
}

export function lastValue(options: Option[], name: string): string | undefined {
  return valuesOf(options, name).at(-1);
}

export function hardRequests(options: Option[]): Settings {
  return requestsIn(valuesOf(options, '-l').join());
}

/** Of a range of slots, the least. */
export function environmentIn(options: Option[]): { name: string; slots: number } | null {
  const [name, range = ''] = lastValue(options, '-pe')?.split(' ') ?? [];
  return name ? { name, slots: Number(/^\d+/.exec(range)?.[0] ?? 1) } : null;
}

export function optionText(option: Option): string {
  const words = [option.name, ...option.values].map((word) =>
    /^[^\s"'#]+$/.test(word) ? word : word.includes('"') ? `'${word}'` : `"${word}"`,
  );
  return (isWish(option) ? ['-soft', ...words, '-hard'] : words).join(' ');
}
