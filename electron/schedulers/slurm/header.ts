// The directives at the top of a script, as sbatch reads them.
import { directiveLines, optionLines, splitWords } from '../directives.ts';
import { lookUp } from '../rows.ts';
import { NEXT_COMPONENT, type Option, parseOptions, valuesOf } from './options.ts';

export const PREFIX = '#SBATCH';

/** What sbatch makes of directives written for PBS and LSF, where it decides a job's name, logs or tasks. */
const FOREIGN_NAMES: Record<string, Record<string, string>> = {
  '#PBS': {
    '-N': 'job-name',
    '-o': 'output',
    '-e': 'error',
    '-t': 'array',
    '-J': 'array',
    '-A': 'account',
    '-q': 'partition',
  },
  '#BSUB': { '-J': 'job-name', '-o': 'output', '-e': 'error', '-cwd': 'chdir', '-q': 'partition' },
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

function foreignOptions(line: string): [string, string][] {
  const [prefix = ''] = /^#[A-Z]+/.exec(line) ?? [];
  const words = splitWords(line.slice(prefix.length));
  return words.flatMap((word, position): [string, string][] => {
    const name = lookUp(FOREIGN_NAMES[prefix] ?? {}, word);
    const value = words[position + 1];
    return name && value ? [[name, value]] : [];
  });
}

export function optionsInLine(line: string): Option[] {
  return line.startsWith(PREFIX) ? parseOptions(splitWords(line.slice(PREFIX.length))) : [];
}

export function startsComponent(line: string): boolean {
  return optionsInLine(line).some(({ name }) => NEXT_COMPONENT.test(name));
}

/** `extraOptions` are the request's own, which come after the script's and so beat them. */
export function readHeader(script: string, extraOptions?: string): Header {
  const all = directiveLines(script, '#')
    .filter(({ text, isLate }) => !isLate && /^#(SBATCH|PBS|BSUB|DW|BB)/.test(text))
    .map(({ text }) => text);
  const laterLines = all.some(startsComponent) ? all.splice(all.findIndex(startsComponent)) : [];
  const lines = [...all, ...optionLines(extraOptions, PREFIX)];
  const own = valuesOf(lines.flatMap(optionsInLine));
  return {
    lines,
    laterLines,
    components: 1 + laterLines.filter(startsComponent).length,
    options: new Map([...(own.has('ignore-pbs') ? [] : lines.flatMap(foreignOptions)), ...own]),
  };
}

/** sbatch reads its lines much as a shell does, but knows no `'\''`. */
function quoteWord(word: string): string {
  if (!/[\s"'#\\]/.test(word)) return word;
  return word.includes('"') ? `'${word}'` : `"${word}"`;
}

export function withoutOptions(line: string, names: string[]): string {
  const options = optionsInLine(line);
  const kept = options.filter(({ name }) => !names.includes(name));
  return kept.length === options.length
    ? line
    : [PREFIX, ...kept.flatMap(({ words }) => words.map(quoteWord))].join(' ');
}
