import { formatRanges } from '../../../shared/ranges.ts';
import { commandLine } from '../../../shared/shell.ts';
import type { Handle, Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { capacity } from './capacity.ts';
import { choices } from './choices.ts';
import { CLEAN_ENVIRONMENT, serverOption } from './commands.ts';
import { PREFIX } from './header.ts';
import { expandLogPattern, verdictInLog } from './logs.ts';
import { plan } from './plan.ts';
import { probe } from './probe.ts';
import { listQueue } from './queue.ts';
import { readScript } from './read-script.ts';
import { readSubmitReply } from './submit-reply.ts';
import { trial } from './trial.ts';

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
      nodes: 'Nodes',
      tasks: 'Tasks',
      cpus: 'CPUs per task',
      memoryMb: 'Memory per node',
      memoryPerCpuMb: 'Memory per CPU',
      gpus: 'GPUs per node',
      constraint: 'Constraint',
      qos: 'QOS',
      reservation: 'Reservation',
      nice: 'Nice',
      startAt: 'Begin',
      mail: 'Mail',
      apptainerImage: 'Apptainer image',
      shifterImage: 'Shifter image',
      options: 'More sbatch options',
    },
    actions: ['hold', 'release'],
    changes: [],
    mpiLauncher: 'srun',
    staging: [],
    directivePrefix: PREFIX,
    traits: [
      {
        key: 'account',
        label: 'Account',
        hint: 'Charged for jobs that name none, instead of your default account.',
      },
      {
        key: 'maxArraySize',
        label: 'MaxArraySize',
        hint: 'One more than the highest array index. Read from Slurm where left empty.',
      },
    ],
    hasQueue: true,
  },
  probe,
  listQueue,
  accounting,
  plan,
  arrays: {
    firstIndex: 1,
    takesLists: true,
    taskVariable: 'SLURM_ARRAY_TASK_ID',
    maxIndex: ({ traits }) =>
      (/^\d+$/.test(traits.maxArraySize ?? '') ? Number(traits.maxArraySize) : 1001) - 1,
  },
  dependencies: 'strict',
  temporaryFiles: [],
  readSubmitReply,
  trial,
  readScript,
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
  capacity,
};
