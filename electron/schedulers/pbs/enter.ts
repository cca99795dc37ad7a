import { enterBySsh } from '../node-shell.ts';
import type { Entrance, Entry, Target } from '../scheduler.ts';

/** The id may name its server in several ways, and Torque writes a task as `12-3`. */
export function enter(_target: Target, entry: Entry): Entrance {
  const { schedulerId, index } = entry;
  const task = index === null ? '' : `(\\[${index}]|-${index})`;
  return enterBySsh(entry, [`PBS_JOBID=${Number.parseInt(schedulerId)}${task}(\\..*)?`]);
}
