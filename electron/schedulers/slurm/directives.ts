// The directives at the top of a script, as sbatch reads them.
import { directiveLines, optionLines } from '../directives.ts';
import { NEXT_COMPONENT, type Option, parseOptions, valuesOf } from './options.ts';

export const PREFIX = '#SBATCH';
/** With the older spelling, which sbatch still takes. */
export const OWN_LINE = /^#(SBATCH|SLURM(?=\s+-))/;

/**
 * What sbatch makes of directives written for PBS and LSF, where it decides a job's name, logs or tasks.
 * It reads only the first of these kinds that a script has, and they beat its own.
 */
const FOREIGN_NAMES: Record<string, Record<string, string>> = {
  '#BSUB': { '-J': 'job-name', '-o': 'output', '-e': 'error', '-cwd': 'chdir', '-q': 'partition' },
  '#PBS': {
    '-N': 'job-name',
    '-o': 'output',
    '-e': 'error',
    '-t': 'array',
    '-J': 'array',
    '-A': 'account',
    '-q': 'partition',
  },
};

export interface Header {
  /** The lines that sbatch would obey, which include those written for PBS and LSF, up to any `hetjob`. */
  lines: string[];
  /** The lines of a heterogeneous job's further components. */
  laterLines: string[];
  components: number;
  /** Of the first component. */
  options: Map<string, string>;
}

/** Unlike in a shell, a backslash also escapes within quotes. A comment ends the line. */
function splitWords(text: string): string[] {
  const parts = /"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|(\\.|[^\s"'#\\])/g;
  const words: string[] = [];
  for (const [word] of text.matchAll(new RegExp(`(?:${parts.source})+|#.*`, 'g'))) {
    if (word.startsWith('#')) break;
    words.push(word.replace(parts, '$1$2$3').replace(/\\(.)/g, '$1'));
  }
  return words;
}

function foreignOptions(lines: string[]): [string, string][] {
  const prefix = Object.keys(FOREIGN_NAMES).find((known) => lines.some((line) => line.startsWith(known)));
  if (!prefix) return [];
  const names = Object.entries(FOREIGN_NAMES[prefix]!);
  const words = lines.flatMap((line) =>
    line.startsWith(prefix) ? splitWords(line.slice(prefix.length)) : [],
  );
  return words.flatMap((word, position): [string, string][] => {
    const [flag = '', name] = names.find(([known]) => word.startsWith(known)) ?? [];
    const value = word.slice(flag.length) || words[position + 1];
    return name && value ? [[name, value]] : [];
  });
}

export function optionsInLine(line: string): Option[] {
  return OWN_LINE.test(line) ? parseOptions(splitWords(line.replace(OWN_LINE, ''))) : [];
}

export function startsComponent(line: string): boolean {
  return optionsInLine(line).some(({ name }) => NEXT_COMPONENT.test(name));
}

/** `extraOptions` are the request's own, which come after the script's and so beat them. */
export function readHeader(script: string, extraOptions?: string): Header {
  const all = directiveLines(script, '#')
    .filter(({ text, isLate }) => !isLate && (OWN_LINE.test(text) || /^#(PBS|BSUB|DW|BB)/.test(text)))
    .map(({ text }) => text);
  const laterLines = all.some(startsComponent) ? all.splice(all.findIndex(startsComponent)) : [];
  const extra = optionLines(extraOptions, PREFIX);
  const lines = [...all, ...extra];
  const own = valuesOf(lines.flatMap(optionsInLine));
  const foreign = own.has('ignore-pbs') ? [] : foreignOptions(lines);
  return {
    lines,
    laterLines,
    components: 1 + laterLines.filter(startsComponent).length,
    options: new Map([...own, ...foreign, ...valuesOf(extra.flatMap(optionsInLine))]),
  };
}

export function quoteWord(word: string): string {
  if (!/[\s"'#\\]/.test(word)) return word;
  return `"${word.replace(/["\\]/g, '\\$&')}"`;
}

export function withoutOptions(line: string, names: string[]): string {
  const options = optionsInLine(line);
  const kept = options.filter(({ name }) => !names.includes(name));
  return kept.length === options.length
    ? line
    : [PREFIX, ...kept.flatMap(({ words }) => words.map(quoteWord))].join(' ');
}
