import { commandLine, withoutComments } from '../../../shared/format/shell.ts';
import type { Handle } from '../scheduler.ts';
import processes from './processes.sh?raw';

const FUNCTIONS = withoutComments(processes);

/** Calls a function of processes.sh for each job, and waits for what those calls leave in the background. */
export function forEachJob(shellFunction: string, jobs: Handle[]): string {
  const calls = jobs.flatMap(({ directory, token }) =>
    directory && token ? [commandLine([shellFunction, directory, token])] : [],
  );
  return `${FUNCTIONS}${calls.join('\n')}\nwait`;
}
