import { MAX_SCRIPT_BYTES } from '../../../shared/model/request.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { commandFailed } from '../command-errors.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import { CLEAN_ENVIRONMENT, COMMUNICATION_FAULT, serverOption } from './commands.ts';
import template from './fetch-script.sh?raw';

/** sacct puts this before the script, once for each task of an array. */
const HEADING = /^Batch Script for \S+\n-{20,}\n/m;

/** The controller has it until it forgets the job, and accounting after that if the site stores scripts. */
export function fetchScript({ server }: Target, { schedulerId }: Handle): Query<string | null> {
  const id = schedulerId ?? '';
  const write = commandLine(['scontrol', ...serverOption(server), 'write', 'batch_script', id, '-']);
  const sacct = commandLine([
    'jd_briefly',
    'sacct',
    ...serverOption(server),
    '--batch-script',
    `--jobs=${id}`,
  ]);
  return {
    purpose: 'Fetch a job’s script',
    script: fillShell(template, { environment: CLEAN_ENVIRONMENT, withTimeout: WITH_TIMEOUT, write, sacct }),
    maxBytes: 4 * MAX_SCRIPT_BYTES,
    schedulerCalls: 2,
    parse: (output) => {
      const { stdout, stderr } = output;
      const script = stdout.startsWith('#!') ? stdout : stdout.split(HEADING)[1]?.replace(/\n+$/, '\n');
      if (script?.startsWith('#!')) return script;
      if (output.status !== 0 || COMMUNICATION_FAULT.test(stderr))
        throw commandFailed('Slurm', 'scontrol', output);
      return null;
    },
  };
}
