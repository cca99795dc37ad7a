import { commandLine } from '../../../shared/shell.ts';
import type { Handle, Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { choices } from './choices.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption } from './commands.ts';
import { expandLogPattern, verdictInLog } from './logs.ts';
import { plan } from './plan.ts';
import { listQueue } from './queue.ts';
import { readSubmitReply } from './submit-reply.ts';

const idsOf = (jobs: Handle[]): string[] => jobs.flatMap(({ schedulerId }) => schedulerId ?? []);

export const slurm: Scheduler = {
  info: {
    kind: 'slurm',
    label: 'Slurm',
    fields: {
      queue: 'Partition',
      account: 'Account',
      walltimeSeconds: 'Walltime',
      cpus: 'CPUs',
      memoryMb: 'Memory',
      gpus: 'GPUs',
    },
    canHold: true,
    hasQueue: true,
  },
  probe: () => ({
    purpose: 'Look for Slurm',
    script: 'command -v squeue >/dev/null || exit 0\nsbatch --version',
    parse: (output) => /^slurm\S* (\d[\d.]*)/m.exec(requireAnswer('sbatch', output))?.[1] ?? null,
  }),
  listQueue,
  accounting,
  plan,
  temporaryFiles: [],
  readSubmitReply,
  cancel: (server, jobs) => ({
    purpose: 'Cancel jobs',
    script: `${CLEAN_ENVIRONMENT}\n${commandLine(['scancel', ...serverOption(server), ...idsOf(jobs)])}`,
    timeoutSeconds: 120,
    schedulerCalls: 1,
  }),
  hold: (server, jobs, held) => ({
    purpose: held ? 'Hold jobs' : 'Release jobs',
    script: `${CLEAN_ENVIRONMENT}\n${commandLine(['scontrol', ...serverOption(server), held ? 'uhold' : 'release', idsOf(jobs).join(',')])}`,
    schedulerCalls: 1,
  }),
  expandLogPattern,
  verdictInLog,
  choices,
};
