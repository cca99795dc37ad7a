// Splits accounting's SubmitLine, which holds a command's words without their quotes.
import { type Option, parseOptions, valuesOf } from './options.ts';

/** The options whose values often hold spaces. */
const FREE_TEXT = new Set(['job-name', 'comment', 'export', 'extra']);
const SCRIPT_NAME = /\.(sh|bash|slurm|sbatch|sl|job|sub)$/;
const MAX_READINGS = 10;

export interface SubmitLine {
  program: string;
  options: Option[];
  /** The script and its arguments, or from `--wrap` on. */
  rest: string[];
}

/** From the script or --wrap on, `-o` is another program's. */
function split([program = '', ...words]: string[]): SubmitLine {
  const all = parseOptions(words);
  const end = all.findIndex(({ name, words: [first] }) => name === 'wrap' || !first!.startsWith('-'));
  const options = end < 0 ? all : all.slice(0, end);
  return {
    program: program.replace(/.*\//, ''),
    options,
    rest: words.slice(options.flatMap((option) => option.words).length),
  };
}

/** Takes the word that stands where the script would as part of the value before it, or joins it to the next word. */
function nextReading({ program, options, rest }: SubmitLine): SubmitLine | null {
  const [word, ...later] = rest;
  if (word === undefined || word === ':' || word.startsWith('-') || SCRIPT_NAME.test(word)) return null;
  const words = options.flatMap((option) => option.words);
  if (FREE_TEXT.has(options.at(-1)?.name ?? ''))
    return split([program, ...words.with(-1, `${words.at(-1)} ${word}`), ...later]);
  return later.length > 0 ? { program, options, rest: later.with(0, `${word} ${later[0]}`) } : null;
}

/** The ways in which the line may have been quoted, the likeliest first. */
export function readingsOf(line: string): [SubmitLine, ...SubmitLine[]] {
  const readings: [SubmitLine, ...SubmitLine[]] = [split(line.split(' '))];
  // What follows the options of srun and salloc is a program, of which no file tells.
  while (readings.length < MAX_READINGS && !isInteractive(readings[0])) {
    const next = nextReading(readings.at(-1)!);
    if (!next) break;
    readings.push(next);
  }
  return readings;
}

export function isInteractive({ program }: SubmitLine): boolean {
  return program === 'salloc' || program === 'srun';
}

export function optionsInSubmitLine(line: string): Map<string, string> {
  return valuesOf(split(line.split(' ')).options);
}
