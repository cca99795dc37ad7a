import { parseMegabytes } from '../../../shared/format/size.ts';

export interface Limits {
  seconds: number | null;
  memoryMb: number | null;
  slots: number | null;
}

const VALUE = /[\d.]+ min(?: of \S+)?|[\d.]+ [KMGTPE]\b|\d+(?: \d+\b(?![.\d]| min| [KMGTPE]\b))*/g;

/** Jobs and queues both show limits as a line of names over a line of values. A later limit replaces an earlier. */
export function limitsIn(text: string): Limits {
  const found = new Map<string, string | undefined>();
  for (const [, names = '', line = ''] of text.matchAll(/^ *((?:[A-Z]+LIMIT *)+)\n?(.*)/gm)) {
    const values = line.match(VALUE) ?? [];
    for (const [position, name] of names.trim().split(/ +/).entries()) found.set(name, values[position]);
  }
  return {
    seconds: Math.round(parseFloat(found.get('RUNLIMIT') ?? '') * 60) || null,
    memoryMb: parseMegabytes(found.get('MEMLIMIT') ?? ''),
    // The least, the default and the most.
    slots: Number((found.get('TASKLIMIT') ?? found.get('PROCLIMIT'))?.split(' ').at(-1)) || null,
  };
}
