// How a Slurm job starts its next part: it requeues itself, and so keeps its id, its log and its dependents.
import { quote } from '../../../shared/format/shell.ts';
import type { Continuation } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { CLEAN_ENVIRONMENT } from './commands.ts';
import template from './continuation.sh?raw';

/** Slurm's nodes run Linux. */
const SIGNAL_NAMES: Partial<Record<string, string>> = {
  1: 'HUP',
  2: 'INT',
  10: 'USR1',
  12: 'USR2',
  15: 'TERM',
};
/** A process that does not handle it ignores it. */
const RELAY_SIGNAL = 'URG';

/**
 * `signal` is the script's --signal. Without B:, it would pass the wrapper by, and a program that stops for it would
 * seem to be done. So the wrapper gets another signal at that time, and sends the script's to its steps.
 */
export function continuation(isArray: boolean, signal = ''): { flags: string[]; continuation: Continuation } {
  const [, prefix = '', name = '', time = ''] =
    /^(?:([RB]+):)?(?:SIG)?(\w+)(@\d+)?$/.exec(signal.toUpperCase()) ?? [];
  const isRelayed = name !== '' && !prefix.includes('B');
  const functions = fillShell(template, {
    environment: CLEAN_ENVIRONMENT,
    // One task has the array's own id, by which all of them would be requeued.
    id: isArray ? '${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}' : '$SLURM_JOB_ID',
    warning: quote(isRelayed ? RELAY_SIGNAL : (SIGNAL_NAMES[name] ?? name)),
    forSteps: isRelayed ? name : null,
  });
  // A requeue would otherwise empty the log.
  const flags = ['--requeue', '--open-mode=append'];
  return {
    flags: isRelayed ? [...flags, `--signal=${prefix}B:${RELAY_SIGNAL}${time}`] : flags,
    continuation: { functions },
  };
}
