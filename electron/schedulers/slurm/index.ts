import type { Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { capacity } from './capacity.ts';
import { choices } from './choices.ts';
import { cancel, change, control } from './control.ts';
import { fetchScript } from './fetch-script.ts';
import { PREFIX } from './header.ts';
import { expandLogPattern, verdictInLog } from './logs.ts';
import { listOthers } from './others.ts';
import { plan } from './plan.ts';
import { probe } from './probe.ts';
import { listQueue } from './queue.ts';
import { readScript } from './read-script.ts';
import { readSubmitReply } from './submit-reply.ts';
import { splitListing } from './table.ts';
import { trial } from './trial.ts';
import { whyWaiting } from './why-waiting.ts';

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
    // Only an administrator may suspend a job.
    actions: ['hold', 'release', 'requeue'],
    changes: ['walltimeSeconds', 'throttle'],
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
  splitListing,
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
  cancel,
  control,
  change,
  expandLogPattern,
  verdictInLog,
  fetchScript,
  whyWaiting,
  choices,
  capacity,
  listOthers,
};
