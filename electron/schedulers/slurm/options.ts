// Reads the sbatch options that Jobdeck needs to know of. All others pass through to sbatch unread.
import { splitWords } from '../directives.ts';

const SHORT_NAMES: Record<string, string> = {
  a: 'array',
  A: 'account',
  c: 'cpus-per-task',
  d: 'dependency',
  D: 'chdir',
  e: 'error',
  J: 'job-name',
  M: 'clusters',
  o: 'output',
  p: 'partition',
  q: 'qos',
  t: 'time',
  W: 'wait',
};

/** sbatch takes any unambiguous prefix; these are the shortest ones. */
const LONG_NAMES: [name: string, shortest: string][] = [
  ['array', 'ar'],
  ['account', 'acco'],
  ['chdir', 'ch'],
  ['clusters', 'cluster'],
  ['comment', 'com'],
  ['dependency', 'dep'],
  ['error', 'er'],
  ['job-name', 'job'],
  ['output', 'ou'],
  ['partition', 'part'],
];

const WITHOUT_VALUE = new Set(['wait', 'test-only']);

/** The common options that the script's name may follow directly. */
const SWITCH = /^(-[HQWv]|--(parsable|hold|quiet|wait|verbose|exclusive|(no-)?requeue))$/;

/** What sbatch makes of directives written for PBS and LSF, where it decides a job's name, logs or tasks. */
const FOREIGN_NAMES: Record<string, Record<string, string>> = {
  '#PBS': { '-N': 'job-name', '-o': 'output', '-e': 'error', '-t': 'array', '-J': 'array' },
  '#BSUB': { '-J': 'job-name', '-o': 'output', '-e': 'error', '-cwd': 'chdir' },
};

export function readOptions(words: string[]): Map<string, string> {
  const options = new Map<string, string>();
  words.forEach((word, position) => {
    const [, long, longValue, short = '', shortValue] =
      /^--([\w-]+)(?:=(.*))?$|^-(\w)(.+)?$/.exec(word) ?? [];
    const name = long
      ? (LONG_NAMES.find(([full, shortest]) => full.startsWith(long) && long.startsWith(shortest))?.[0] ??
        long)
      : SHORT_NAMES[short];
    if (name)
      options.set(
        name,
        WITHOUT_VALUE.has(name) ? '' : (longValue ?? shortValue ?? words[position + 1] ?? ''),
      );
  });
  return options;
}

/** Accounting keeps the command without its quotes; from the script or --wrap on, `-o` is another program's. */
export function optionsInSubmitLine(line: string): Map<string, string> {
  const words = line.split(' ').slice(1);
  const end = words.findIndex((word, position) => {
    const previous = words[position - 1] ?? '';
    const isValue = /^(-\w|--[\w-]+)$/.test(previous) && !SWITCH.test(previous);
    return word.startsWith('--wrap') || !(word.startsWith('-') || isValue);
  });
  return readOptions(end < 0 ? words : words.slice(0, end));
}

function foreignOptions(line: string): [string, string][] {
  const [prefix = ''] = /^#[A-Z]+/.exec(line) ?? [];
  const words = splitWords(line.slice(prefix.length));
  return words.flatMap((word, position): [string, string][] => {
    const name = word.startsWith('-') && FOREIGN_NAMES[prefix]?.[word];
    const value = words[position + 1];
    return name && value ? [[name, value]] : [];
  });
}

interface Directives {
  /** The lines that sbatch would obey, which include those written for PBS and LSF. */
  lines: string[];
  /** Of the first component, where the job is heterogeneous. */
  options: Map<string, string>;
  /** `#SBATCH` lines after the first command, which sbatch ignores. */
  ignoredLines: string[];
}

export function readDirectives(script: string): Directives {
  const all = script.split('\n');
  const firstCommand = all.findIndex((line) => !/^\s*(#|$)/.test(line));
  const headerLength = firstCommand < 0 ? all.length : firstCommand;
  const lines = all.slice(0, headerLength).filter((line) => /^#(SBATCH|PBS|BSUB|DW|BB)/.test(line));
  const words = lines.flatMap((line) =>
    line.startsWith('#SBATCH') ? splitWords(line.slice('#SBATCH'.length)) : [],
  );
  const nextComponent = words.findIndex((word) => word === 'hetjob' || word === 'packjob');
  const own = readOptions(nextComponent < 0 ? words : words.slice(0, nextComponent));
  return {
    lines,
    options: new Map([...(own.has('ignore-pbs') ? [] : lines.flatMap(foreignOptions)), ...own]),
    ignoredLines: all.slice(headerLength).filter((line) => line.startsWith('#SBATCH')),
  };
}
