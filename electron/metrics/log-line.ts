// Finds the counters and the named numbers in one line of a log.
import stripAnsi from 'strip-ansi';
import { parseClock } from '../../shared/format/duration.ts';
import { rankOfName } from '../../shared/model/curves.ts';

/** Such as `step 300/1000`, or a progress bar. */
export interface Counter {
  /** `step`, `epoch` or `time`; a thing that is counted, such as `frame`; or empty for a bar. */
  unit: string;
  done: number;
  total: number | null;
  /** An epoch such as 2.5, which tells how far it has got by itself. */
  isFractional?: boolean;
  secondsLeft?: number | null;
}

export type Pair = [name: string, value: number | null];

export interface LogLine {
  counters: Counter[];
  pairs: Pair[];
}

export const MAX_LINE_LENGTH = 4000;
const MAX_NAME_LENGTH = 60;

const WHOLE = String.raw`\d{1,3}(?:,\d{3})+(?!\d)|\d+`;
/** Fortran writes D for the exponent. */
export const NUMBER = String.raw`[-+]?(?:(?:${WHOLE})(?:\.\d+)?|\.\d+)(?:[ed][-+]?\d+)?|[-+]?(?:nan|inf(?:inity)?)\b`;

const TQDM = /(?:\d+%\|[^|]*\| *)?\b([\d.]+[kMG]?)\/([\d.]+[kMG]?) \[[\d:]+<([\d:?]+)(?:, *[^,\]]*)?/;
/** Keras and Snakemake start a line with it, and PyTorch's examples put it in brackets. */
const BARE_COUNT = /^\s*(\d+)(?:\/| of )(\d+) (?:[[━]|steps)|\[ *(\d+) *\/ *(\d+)(?: \( *\d+%\))?\]/;
/** Of XGBoost and LightGBM. */
const ROUND = /^\[(\d+)\]\t/;
const NAMED_COUNT = new RegExp(
  String.raw`(?<!per |s\/)\b(global[_ ]step|step|iter|iteration|epoch|batch|frame|generation|round|cycle)["']?\s*[:=]?\s*\[?\s*((?:${WHOLE})(?:\.\d+)?)(?![\d%]|\.\d)(?:\s*(?:\/|of)\s*(${WHOLE}))?`,
  'gi',
);
/** A row of a box with one value in each, as Stable-Baselines prints. */
const BOXED = /^\| +([\w/]+) +\| +(\S+) +\|$/;
const SIMULATED_TIME = new RegExp(String.raw`^\s*Time = (${NUMBER})s?\s*$`, 'i');
const DATES_AND_CLOCKS = /\d{4}-\d\d-\d\dT?|(?<![a-z\d.])\d{1,2}:\d\d:\d\d(?:[.,]\d+)?/gi;
/** Not the start of a time, a version or a word. */
const VALUE = new RegExp(
  String.raw`(["']?\s*[:=]\s*["']?| +)(?:tensor\(|np\.\w+\()?(${NUMBER})(?:\/(\d+))?(?!\.?\d|[:/-]\d|[a-z]*[\d_])[a-z%/]*`,
  'gi',
);
const NAME_BREAKS = /[,;|:=[\]{}\t<>"']| {2,}| - /;
const NAME = /[a-z_][\w@./-]*(?: [a-z_(][\w@./%()-]*){0,4}$/i;
const LOG_LEVEL = /^(?:INFO|DEBUG|WARNING) /;
/** These are numbers worth having even without a colon or a counter, as in `val loss 0.31`. */
const WELL_KNOWN = /(?:^|[ _/])(?:loss|acc(?:uracy|@\d)?|ppl|perplexity|reward|residual|energy)$/i;
/** OpenFOAM has a residual for each field. */
const PHASE = /(?<![\w/.-])(train|training|val|valid|validation|eval|test)(?![\w/-])|Solving for (\w+),/gi;
const NAMES_PHASE = /(^|[^a-z])(train|e?val(id|\b|_)|test)/i;

export function numberIn(text: string): number | null {
  const value = Number(text.replaceAll(',', '').replace(/d/i, 'e'));
  return Number.isFinite(value) ? value : null;
}

/** The counter that a word such as `iter` stands for. */
export function unitOf(word: string): string {
  return /^(global[_ ])?(step|iter)/i.test(word) ? 'step' : word.toLowerCase();
}

function scaled(text: string): number {
  return Number.parseFloat(text) * 1000 ** ('kMG'.indexOf(text.at(-1)!) + 1);
}

/** Returns the rest of the line too. */
function takeCounters(line: string): [Counter[], string] {
  const counters: Counter[] = [];
  const take = (counter: Counter): string => (counters.push(counter), ', ');
  const rest = line
    .replace(SIMULATED_TIME, (_, time: string) => take({ unit: 'time', done: Number(time), total: null }))
    .replace(TQDM, (_, done: string, total: string, left: string) =>
      take({ unit: '', done: scaled(done), total: scaled(total), secondsLeft: parseClock(left) }),
    )
    .replace(NAMED_COUNT, (whole, word: string, done: string, total?: string) => {
      const [unit, isFractional] = [unitOf(word), done.includes('.')];
      if (isFractional && unit !== 'epoch') return whole;
      return take({ unit, done: numberIn(done)!, total: total ? numberIn(total) : null, isFractional });
    })
    .replace(ROUND, (_, done: string) => take({ unit: 'step', done: Number(done), total: null }))
    .replace(BARE_COUNT, (_, ...found: (string | undefined)[]) =>
      take({ unit: '', done: Number(found[0] ?? found[2]), total: Number(found[1] ?? found[3]) }),
    );
  return [counters, rest];
}

function nameBefore(text: string, separator: string): string | null {
  const words = NAME.exec(text.slice(-MAX_NAME_LENGTH).trimEnd().split(NAME_BREAKS).at(-1)!)?.[0]
    .replace(LOG_LEVEL, '')
    .split(' ');
  const most = separator === '=' ? 1 : separator.trim() === '' ? 2 : Infinity;
  const name = words?.slice(-most).join(' ');
  // As in `train.py:12`.
  return name && !(separator === ':' && /\.[a-z]{1,4}$/.test(name)) ? name : null;
}

interface Phase {
  word: string;
  /** It stands by itself, as in `[val] loss 2`, and not in a name, as in `val loss 2`. */
  isLabel: boolean;
}

function lastPhaseIn(text: string, name: string | null): Phase | undefined {
  const [, word, field] = [...text.matchAll(PHASE)].at(-1) ?? [];
  const found = word?.toLowerCase() ?? field;
  return found ? { word: found, isLabel: !NAMES_PHASE.test(name ?? '') } : undefined;
}

/** The `acc` after `val loss` is not the training's, but the learning rate after it is nobody's. */
function inPhase(name: string, phase: Phase | undefined): string {
  const applies = phase && !phase.word.startsWith('train') && (phase.isLabel || rankOfName(name) < 3);
  return applies && !NAMES_PHASE.test(name) ? `${phase.word} ${name}` : name;
}

function pairsIn(text: string, isCounted: boolean): Pair[] {
  const pairs: Pair[] = [];
  let from = 0;
  let phase: Phase | undefined;
  for (const { 0: whole, 1: separator = '', 2: number = '', 3: outOf, index } of text.matchAll(VALUE)) {
    const before = text.slice(from, index);
    const name = nameBefore(before, separator);
    phase = lastPhaseIn(before, name) ?? phase;
    from = index + whole.length;
    const isNamed = separator.trim() !== '' || (isCounted && /[.e]/i.test(number));
    if (!name || !(isNamed || WELL_KNOWN.test(name))) continue;
    if (outOf === undefined) pairs.push([inPhase(name, phase), numberIn(number)]);
    else if (/acc/i.test(name) && Number(outOf) > 0)
      pairs.push([inPhase(name, phase), Number(number) / Number(outOf)]);
  }
  return pairs;
}

/** Two numbers of one name on a line are two things. */
function toldApart(pairs: Pair[]): Pair[] {
  const counts = new Map<string, number>();
  return pairs.map(([name, value]) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return [count > 1 ? `${name} (${count})` : name, value];
  });
}

/** A line that was cut must not end in the first digits of a number. */
export function plainText(line: string): string {
  return stripAnsi(
    line.length < MAX_LINE_LENGTH ? line : line.slice(0, MAX_LINE_LENGTH).replace(/\S{0,40}$/, ''),
  );
}

export function readLine(line: string): LogLine {
  const [counters, rest] = takeCounters(line.replace(BOXED, '$1=$2').replace(DATES_AND_CLOCKS, ', '));
  // Long runs of spaces would make the search for values quadratic, and a quote would end a name.
  const text = rest.replace(/\s{3,}/g, '  ').replaceAll("'s ", ' ');
  return { counters, pairs: toldApart(pairsIn(text, counters.length > 0)) };
}

/** Makes counters of the pairs that are named like one. */
export function withCounters(named: Pair[]): LogLine {
  const isCounter = ([name, value]: Pair): boolean =>
    value !== null && /^(step|epoch|time)$/.test(unitOf(name));
  return {
    counters: named
      .filter(isCounter)
      .map(([name, done]) => ({ unit: unitOf(name), done: done!, total: null })),
    pairs: named.filter((pair) => !isCounter(pair)),
  };
}
