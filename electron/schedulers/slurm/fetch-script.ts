import { MAX_SCRIPT_BYTES } from '../../../shared/request.ts';
import { commandLine, type Query } from '../../../shared/shell.ts';
import { BRIEFLY } from '../briefly.ts';
import { commandFailed } from '../replies.ts';
import type { Handle, Target } from '../scheduler.ts';
import { CLEAN_ENVIRONMENT, COMMUNICATION_FAULT, serverOption } from './commands.ts';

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
    script: [
      CLEAN_ENVIRONMENT,
      BRIEFLY,
      // scontrol exits with 0 whether or not it found the script. grep passes on all that it printed.
      `${write} | grep -a '' || ${sacct} --user="$(id -u)" | awk '/^Batch Script for / && n++ { exit } 1'`,
    ].join('\n'),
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
