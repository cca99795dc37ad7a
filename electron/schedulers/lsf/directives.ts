// Reads #BSUB lines as bsub does: anywhere in the script.
import { splitWords } from '../directives.ts';

export interface Option {
  /** Without its dash. */
  name: string;
  values: string[];
}

export interface OptionLine {
  /** From 1. */
  line: number;
  text: string;
  options: Option[];
}

const words = (list: string): Set<string> => new Set(list.split(' '));

/** OpenLava reads these as a shorter option and its value: `-env all` becomes `-e nv`, and the job runs `all`. */
export const IBM_ONLY = words(
  'alloc_flags app ar clusters cn_cu cn_mem core_isolation csm cwd data datachk datagrp env eo eptl ext extsched freq gpu hl hostfile jobaff jsdl jsm json ln_mem ln_slots Lp mig Ne network nnodes notify oo outdir ptl rn rnc sla smt stage step_cgroup ti tty ul wa We wt XF yaml',
);
const LONG_NAMES = new Set([...IBM_ONLY, ...words('Ep Ip Is IS ISp ISs IX is Jd pack sp Zs')]);
const SHORT_WITH_VALUE = 'abcCDeEfFgGiJkLmMnoOpPqQRsStTuUvwW';
const MAY_REPEAT = words('R f a data');
/** Of the slots and the limits bsub keeps the first that it reads; of any other option, the last. */
const FIRST_COUNTS = words('n c C D F M p S T v W');

const DIRECTIVE = /^\s*#\s*BSUB\s*(?=-)/;

function optionsIn(text: string): Option[] {
  const options: Option[] = [];
  for (const word of splitWords(text)) {
    const last = options.at(-1);
    const name = word.slice(1);
    const needsValue =
      last?.values.length === 0 && last.name.length === 1 && SHORT_WITH_VALUE.includes(last.name);
    if (last && (needsValue || !/^-[A-Za-z]/.test(word))) last.values.push(word);
    else if (name.length > 1 && !LONG_NAMES.has(name) && SHORT_WITH_VALUE.includes(name.charAt(0)))
      options.push({ name: name.charAt(0), values: [name.slice(1)] });
    else options.push({ name, values: [] });
  }
  return options;
}

export function optionLinesIn(script: string): OptionLine[] {
  const lines = script.split('\n');
  const found: OptionLine[] = [];
  for (let position = 0; position < lines.length; position++) {
    const line = position + 1;
    let text = lines[position]!;
    if (!DIRECTIVE.test(text)) continue;
    while (text.endsWith('\\')) text = text.slice(0, -1) + (lines[++position] ?? '');
    found.push({ line, text: text.trim(), options: optionsIn(text.replace(DIRECTIVE, '')) });
  }
  return found;
}

/** The options that count: one of each name, and all of those that may be repeated. An earlier source beats a later. */
export function obeyedOptions(...sources: OptionLine[][]): Option[] {
  const groups = sources.map((lines) => lines.flatMap(({ options }) => options));
  const winners = new Map<string, Option | undefined>();
  for (const group of groups.toReversed()) {
    for (const [name, alike] of Map.groupBy(group, (option) => option.name))
      winners.set(name, alike.at(FIRST_COUNTS.has(name) ? 0 : -1));
  }
  return groups.flat().filter((option) => MAY_REPEAT.has(option.name) || winners.get(option.name) === option);
}

export function valueOf(options: Option[], ...names: string[]): string | undefined {
  return options.find(({ name }) => names.includes(name))?.values[0];
}

export function requirementsOf(options: Option[]): string[] {
  return options.flatMap(({ name, values }) => (name === 'R' ? values.slice(0, 1) : []));
}

export function formatOption({ name, values }: Option): string {
  const quoted = values.map((value) =>
    /^[\w@%+=:,./-]+$/.test(value) ? value : value.includes('"') ? `'${value}'` : `"${value}"`,
  );
  return [`-${name}`, ...quoted].join(' ');
}

/** The lines with only these options left in them. A line that loses none stays as it was written. */
export function linesWith(lines: OptionLine[], kept: Option[]): string[] {
  const isKept = new Set(kept);
  return lines.flatMap(({ text, options }) => {
    const left = options.filter((option) => isKept.has(option));
    if (left.length === 0) return [];
    return left.length === options.length ? text : `#BSUB ${left.map(formatOption).join(' ')}`;
  });
}

/** `name[1-9:2]%3`. */
export function splitJobName(text: string): { name: string; list: string | null; throttle: number | null } {
  const [, name = text, list = null, throttle] = /^(.*?)\[([\d\s,:-]*)\](?:%(\d+))?$/.exec(text) ?? [];
  return { name, list: list?.replace(/\s/g, '') ?? null, throttle: Number(throttle) || null };
}
