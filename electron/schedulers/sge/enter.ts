import { enterBySsh } from '../node-shell.ts';
import type { Entrance, Entry, Target } from '../scheduler.ts';

export function enter(_target: Target, entry: Entry): Entrance {
  const { schedulerId, index } = entry;
  return enterBySsh(entry, [`JOB_ID=${schedulerId}`, ...(index === null ? [] : [`SGE_TASK_ID=${index}`])]);
}
