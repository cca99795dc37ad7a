// Sites differ in what a bare number means, and in whether it counts for each slot or for the job.
import type { SchedulerInfo } from '../../../shared/model/cluster.ts';
import { problem } from '../../../shared/model/failure.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import type { Installation } from '../scheduler.ts';
import type { Dialect } from './dialect.ts';

export const MEMORY_TRAITS: SchedulerInfo['traits'] = [
  {
    key: 'memoryUnit',
    label: 'Memory unit',
    hint: 'What a bare number means in -M and rusage[mem=]: KB, MB, GB or TB (LSF_UNIT_FOR_LIMITS).',
  },
  {
    key: 'memoryReservedPer',
    label: 'Memory is reserved per',
    hint: '“slot” if rusage[mem=] is multiplied by the slots on a host, else “job” (RESOURCE_RESERVE_PER_TASK).',
  },
  {
    key: 'memoryLimitPer',
    label: 'Memory is limited per',
    hint: '“slot” if the site multiplies -M by the number of slots, else “job”.',
  },
];

type Traits = Installation['traits'];
type Use = 'limit' | 'reservation';

const UNIT = /^[KMGT]B?$/i;

function unitOf({ memoryUnit = '' }: Traits, use: Use): string {
  if (UNIT.test(memoryUnit)) return memoryUnit.charAt(0).toUpperCase();
  return use === 'limit' ? 'K' : 'M';
}

export function isPerSlot(traits: Traits, use: Use): boolean {
  return traits[use === 'limit' ? 'memoryLimitPer' : 'memoryReservedPer']?.toLowerCase() === 'slot';
}

/** A mistyped setting would ask for a thousand times too much or too little. */
function checkTraits(traits: Traits): void {
  for (const { key, label, hint } of MEMORY_TRAITS) {
    const value = traits[key];
    if (value !== undefined && !(key === 'memoryUnit' ? UNIT : /^(slot|job)$/i).test(value))
      throw problem(
        'invalid',
        `The cluster’s setting “${label}” cannot be “${value}”.`,
        `Correct it. ${hint}`,
      );
  }
}

export function readMemory(text: string, traits: Traits, use: Use): number | null {
  return parseMegabytes(/^[\d.]+$/.test(text) ? text + unitOf(traits, use) : text);
}

export function writeMemory(dialect: Dialect, site: Installation, megabytes: number, use: Use): string {
  checkTraits(site.traits);
  if (dialect.isIbm && parseInt(site.version) >= 10) return `${Math.ceil(megabytes)}MB`;
  const amount = megabytes / 1024 ** ('KMGT'.indexOf(unitOf(site.traits, use)) - 1);
  // Only a reservation may be a fraction.
  return String(use === 'limit' ? Math.ceil(amount) : Math.ceil(amount * 1000) / 1000);
}
