import { cannotExpress } from '../refusals.ts';
import { lookUp } from '../rows.ts';
import type { Parent } from '../scheduler.ts';
import type { Flags } from './resources.ts';

const CONDITIONS: Record<string, string> = {
  after: 'start',
  afterany: 'end',
  afterok: 'succeed',
  afternotok: 'fail',
  aftercorr: 'succeed, task by task',
  afterburstbuffer: 'end and stage out its files',
};

/** Reads what squeue prints, such as `afterok:5(unfulfilled)`. */
export function conditionsIn(dependency: string): { id: string; event: string; hasFailed: boolean }[] {
  return Array.from(
    dependency.matchAll(/(after\w*):(\d+(?:_\d+)?)[^(,?]*(?:\((\w+)\))?/g),
    ([, kind = '', id = '', state]) => ({
      id,
      event: lookUp(CONDITIONS, kind) ?? kind,
      hasFailed: state === 'failed',
    }),
  );
}

/** The ids in `afterok:1:2,afterany:3` that must succeed. With `?`, any one condition is enough, so none must. */
export function requiredParents(dependency: string): string[] {
  if (dependency.includes('?')) return [];
  return dependency
    .split(',')
    .flatMap((condition) => (condition.startsWith('afterok:') ? condition.split(':') : []))
    .filter((id) => /^\d+$/.test(id));
}

/** A flag replaces the script's own --dependency, so it repeats that. */
export function dependencyFlags(after: Parent[], written: string): Flags {
  if (after.length === 0) return {};
  if (written.includes('?'))
    throw cannotExpress(
      'Slurm',
      `waiting for other jobs on top of “--dependency=${written}”, where any one condition is enough`,
      'Join the script’s conditions with commas, or remove that line.',
      'after',
    );
  const conditions = after.map(
    ({ needs, schedulerId }) => `${needs === 'ended' ? 'afterany' : 'afterok'}:${schedulerId}`,
  );
  return {
    dependency: [written, ...conditions].filter(Boolean).join(','),
    // By default the child of a failed job stays in the queue for ever.
    'kill-on-invalid-dep': 'yes',
  };
}
