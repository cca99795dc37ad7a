// How a Slurm job starts its next part: it requeues itself, and so keeps its id, its log and its dependents.
import type { Continuation } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { CLEAN_ENVIRONMENT } from './commands.ts';
import template from './continuation.sh?raw';

/** A requeue would otherwise empty the log. */
export const CONTINUATION_FLAGS = ['--requeue', '--open-mode=append'];

/** Slurm's nodes run Linux. */
const SIGNAL_NAMES: Partial<Record<string, string>> = {
  1: 'HUP',
  2: 'INT',
  10: 'USR1',
  12: 'USR2',
  15: 'TERM',
};

/** `signal` is the script's --signal. Only with B: does that reach the wrapper. */
export function continuation(isArray: boolean, signal = ''): Continuation {
  const name = /^R?BR?:(?:SIG)?(\w+)/.exec(signal.toUpperCase())?.[1];
  return {
    functions: fillShell(template, {
      environment: CLEAN_ENVIRONMENT,
      // One task has the array's own id, by which all of them would be requeued.
      id: isArray ? '${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}' : '$SLURM_JOB_ID',
    }),
    ownWarning: name && (SIGNAL_NAMES[name] ?? name),
  };
}
