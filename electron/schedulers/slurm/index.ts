import { formatRanges } from '../../../shared/ranges.ts';
import { commandLine } from '../../../shared/shell.ts';
import type { Handle, Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { choices } from './choices.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption } from './commands.ts';
import { expandLogPattern, verdictInLog } from './logs.ts';
import { plan } from './plan.ts';
import { listQueue } from './queue.ts';
import { readSubmitReply } from './submit-reply.ts';

const idsOf = (jobs: Handle[]): string[] =>
  jobs.flatMap(({ schedulerId, indexes }) =>
    schedulerId === null ? [] : indexes ? `${schedulerId}_[${formatRanges(indexes)}]` : schedulerId,
  );

export const slurm: Scheduler = {
  info: {
    kind: 'slurm',
    family: 'slurm',
    label: 'Slurm',
    fields: {
      queue: 'Partition',
      account: 'Account',
      walltimeSeconds: 'Walltime',
      cpus: 'CPUs',
      memoryMb: 'Memory',
      gpus: 'GPUs',
      apptainerImage: 'Apptainer image',
    },
    actions: ['hold', 'release'],
    changes: [],
    mpiLauncher: null,
    staging: [],
    directivePrefix: '#SBATCH',
    traits: [],
    hasQueue: true,
  },
  probe: () => ({
    purpose: 'Look for Slurm',
    script:
      'command -v squeue >/dev/null || exit 0\nsbatch --version && { scontrol show config | grep ^MaxArraySize; true; }',
    parse: (output) => {
      const version = /^slurm\S* (\d[\d.]*)/m.exec(requireAnswer('sbatch', output))?.[1];
      const maxArraySize = /^MaxArraySize\s*= (\d+)/m.exec(output.stdout)?.[1];
      return version ? { version, traits: { ...(maxArraySize && { maxArraySize }) } } : null;
    },
  }),
  listQueue,
  accounting,
  plan,
  arrays: {
    firstIndex: 1,
    takesLists: true,
    taskVariable: 'SLURM_ARRAY_TASK_ID',
    maxIndex: ({ traits }) => Number(traits.maxArraySize ?? 1001) - 1,
  },
  dependencies: 'strict',
  temporaryFiles: [],
  readSubmitReply,
  cancel: ({ server }, jobs) => ({
    purpose: 'Cancel jobs',
    script: `${CLEAN_ENVIRONMENT}\n${commandLine(['scancel', ...serverOption(server), ...idsOf(jobs)])}`,
    timeoutSeconds: 120,
    schedulerCalls: 1,
  }),
  control: ({ server }, action, jobs) => ({
    purpose: action === 'hold' ? 'Hold jobs' : 'Release jobs',
    script: `${CLEAN_ENVIRONMENT}\n${commandLine(['scontrol', ...serverOption(server), action === 'hold' ? 'uhold' : 'release', idsOf(jobs).join(',')])}`,
    schedulerCalls: 1,
  }),
  expandLogPattern,
  verdictInLog,
  choices,
};
