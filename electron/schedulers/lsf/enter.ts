import { enterBySsh } from '../node-shell.ts';
import type { Entrance, Entry, Target } from '../scheduler.ts';

export function enter(_target: Target, entry: Entry): Entrance {
  const { schedulerId, index } = entry;
  return enterBySsh(entry, [
    `LSB_JOBID=${schedulerId}`,
    ...(index === null ? [] : [`LSB_JOBINDEX=${index}`]),
  ]);
}
