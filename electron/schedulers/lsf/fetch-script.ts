import { commandLine, type Query } from '../../../shared/format/shell.ts';
import type { Handle } from '../scheduler.ts';
import { CLEAN_ENVIRONMENT, NO_JOBS } from './commands.ts';

/** Only recent fix packs of LSF 10 have -script; elsewhere it fails, which means there is none to be had. */
export function fetchScript({ schedulerId }: Handle): Query<string | null> {
  return {
    purpose: 'Fetch a job’s script',
    script: `${CLEAN_ENVIRONMENT}\n${commandLine(['bjobs', '-script', schedulerId ?? ''])}`,
    schedulerCalls: 1,
    parse: ({ status, stdout }) =>
      status === 0 && stdout.trim() !== '' && !NO_JOBS.test(stdout) ? stdout : null,
  };
}
