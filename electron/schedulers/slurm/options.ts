// Reads the sbatch options that Jobdeck needs to know of. All others pass through to sbatch unread.
import { lookUp } from '../rows.ts';

const SHORT_NAMES: Record<string, string> = {
  a: 'array',
  A: 'account',
  b: 'begin',
  c: 'cpus-per-task',
  C: 'constraint',
  d: 'dependency',
  D: 'chdir',
  e: 'error',
  F: 'nodefile',
  G: 'gpus',
  H: 'hold',
  J: 'job-name',
  M: 'clusters',
  n: 'ntasks',
  N: 'nodes',
  o: 'output',
  O: 'overcommit',
  p: 'partition',
  q: 'qos',
  Q: 'quiet',
  t: 'time',
  v: 'verbose',
  w: 'nodelist',
  W: 'wait',
};

/** sbatch takes any unambiguous prefix; these are the shortest ones. */
const LONG_NAMES: [name: string, shortest: string][] = [
  ['array', 'ar'],
  ['account', 'acco'],
  ['begin', 'be'],
  ['chdir', 'ch'],
  ['clusters', 'cluster'],
  ['comment', 'com'],
  ['constraint', 'constr'],
  ['cpus-per-gpu', 'cpus-per-g'],
  ['cpus-per-task', 'cpus-per-t'],
  ['dependency', 'dep'],
  ['error', 'er'],
  ['gpus-per-node', 'gpus-per-n'],
  ['gpus-per-socket', 'gpus-per-s'],
  ['gpus-per-task', 'gpus-per-t'],
  ['job-name', 'j'],
  ['mail-type', 'mail-t'],
  ['mail-user', 'mail-u'],
  ['mem-per-cpu', 'mem-per-c'],
  ['mem-per-gpu', 'mem-per-g'],
  ['nodelist', 'nodel'],
  ['ntasks-per-node', 'ntasks-per-n'],
  ['output', 'ou'],
  ['partition', 'part'],
  ['qos', 'qo'],
  ['reservation', 'reser'],
  ['tasks-per-node', 'tas'],
];

/** The common options that never take the next word as their value. */
const SWITCH =
  /^(-[HkOQsWv]|--(parsable|hold|quiet|wait|test-only|verbose|exclusive|nice|ignore-pbs|(no-)?requeue|no-kill|overcommit|oversubscribe|contiguous|spread-job|use-min-nodes|reboot|get-user-env|propagate))$/;

/** Starts the next component of a heterogeneous job. */
export const NEXT_COMPONENT = /^(hetjob|packjob)$/i;

export interface Option {
  /** The long name; for a word that is no option, that word. */
  name: string;
  value: string;
  /** As written. */
  words: string[];
}

/** Short switches may stand in one word with the option after them, as in `-Oo log`. */
const JOINED_SWITCHES = /^-([HOQsWv])(\w.*)$/s;

export function parseOptions(written: string[]): Option[] {
  const words = [...written];
  const options: Option[] = [];
  for (let position = 0; position < words.length; position++) {
    const [, first, rest] = JOINED_SWITCHES.exec(words[position]!) ?? [];
    if (first) words.splice(position, 1, `-${first}`, `-${rest}`);
    const word = words[position]!;
    const [, long, longValue, short, shortValue] = /^--([\w-]+)(?:=(.*))?$|^-(\w)(.+)?$/s.exec(word) ?? [];
    const name = long
      ? (LONG_NAMES.find(([full, shortest]) => full.startsWith(long) && long.startsWith(shortest))?.[0] ??
        long)
      : (lookUp(SHORT_NAMES, short ?? '') ?? word);
    const value = longValue ?? shortValue;
    const next = words[position + 1];
    const takesNext =
      Boolean(long ?? short) &&
      value === undefined &&
      !SWITCH.test(word) &&
      next !== undefined &&
      (!next.startsWith('-') || LONG_NAMES.some(([full]) => full === name));
    options.push(
      takesNext ? { name, value: next, words: [word, next] } : { name, value: value ?? '', words: [word] },
    );
    if (takesNext) position++;
  }
  return options;
}

/** The last of each wins. */
export function valuesOf(options: Option[]): Map<string, string> {
  return new Map(options.map(({ name, value }) => [name, value]));
}
