// The resource requirement string of -R, such as `select[avx2] rusage[mem=4000] span[hosts=1]`.
import type { Installation } from '../scheduler.ts';
import { isPerSlot, readMemory } from './memory.ts';

export type Sections = Map<string, string>;

const SECTION = /\b([a-z]+)\s*\[([^\]]*)\]/g;
const MEMORY = /(?<![\w])mem\s*=\s*([\d.]+[A-Za-z]*)(?:\/(task|job|host))?/;

/** Null for a compound or alternative requirement, which has several of each section. */
export function sectionsOf(strings: string[]): Sections | null {
  if (strings.some((text) => text.includes('{'))) return null;
  const found = strings.flatMap((text): [string, string][] => [
    // What stands outside any section is a selection.
    ['select', text.replace(SECTION, '').trim()],
    ...Array.from(text.matchAll(SECTION), ([, name = '', body = '']): [string, string] => [
      name,
      body.trim(),
    ]),
  ]);
  const byName = Map.groupBy(
    found.filter(([, body]) => body !== ''),
    ([name]) => name,
  );
  return new Map(
    Array.from(byName, ([name, group]) => {
      const bodies = group.map(([, body]) => body);
      const isConjunction = name === 'select' && bodies.length > 1;
      return [
        name,
        isConjunction
          ? bodies.map((body) => `(${body})`).join(' && ')
          : bodies.join(name === 'rusage' ? ',' : ':'),
      ];
    }),
  );
}

export function formatSections(sections: Sections): string {
  return Array.from(sections, ([name, body]) => `${name}[${body}]`).join(' ');
}

export function reservedMemoryIn(
  requirement: string,
  traits: Installation['traits'],
): { megabytes: number; isPerSlot: boolean } | null {
  const [, amount = '', per] = MEMORY.exec(sectionsOf([requirement])?.get('rusage') ?? '') ?? [];
  const megabytes = readMemory(amount, traits, 'reservation');
  return megabytes ? { megabytes, isPerSlot: per ? per === 'task' : isPerSlot(traits, 'reservation') } : null;
}

/** Keeps whatever else the section reserves, such as licences. */
export function withMemory(rusage: string | undefined, amount: string): string {
  if (!rusage) return `mem=${amount}`;
  return MEMORY.test(rusage)
    ? rusage.replace(new RegExp(MEMORY, 'g'), `mem=${amount}`)
    : `mem=${amount}:${rusage}`;
}

/** How many hosts `span[…]` spreads these slots over; null if it leaves that open. */
export function hostsIn(span: string | undefined, slots: number): number | null {
  const [, rule, count] = /^(hosts|ptile)\s*=\s*([1-9]\d*)$/.exec(span ?? '') ?? [];
  if (!rule) return null;
  return rule === 'hosts' ? Number(count) : Math.ceil(slots / Number(count));
}
