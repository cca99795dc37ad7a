import { PART_LABELS } from '../parts.ts';
import type { Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { allocations } from './allocations.ts';
import { capacity } from './capacity.ts';
import { choices } from './choices.ts';
import { cancel, change, control } from './control.ts';
import { PREFIX } from './directives.ts';
import { dryRun } from './dry-run.ts';
import { enter } from './enter.ts';
import { fetchScript } from './fetch-script.ts';
import { endingInLog, expandLogPattern } from './logs.ts';
import { listOthers } from './others.ts';
import { plan } from './plan.ts';
import { probe } from './probe.ts';
import { listQueue, splitListing } from './queue.ts';
import { queueRules } from './queue-rules.ts';
import { readCommand } from './read-command.ts';
import { readScript } from './read-script.ts';
import { readSubmitReply } from './submit-reply.ts';
import { usage } from './usage.ts';
import whyStopped from './why-stopped.sh?raw';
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
      ...PART_LABELS,
    },
    ownOptions: { log: '--output="@"', array: '--array=@', gres: '--gres=@' },
    // Only an administrator may suspend a job.
    actions: ['hold', 'release', 'requeue'],
    changes: ['walltimeSeconds', 'throttle', 'queue'],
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
      {
        key: 'useComment',
        label: 'Mark jobs with --comment',
        hint: 'Enter no where the site’s sbatch needs that option for itself.',
      },
    ],
    hasQueue: true,
    lowersAccounts: true,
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
  dryRun,
  readScript,
  countsWholeMinutes: true,
  cancel,
  control,
  change,
  enter,
  expandLogPattern,
  endingInLog,
  whyStopped,
  fetchScript,
  readCommand,
  whyWaiting,
  usage,
  choices,
  capacity,
  allocations,
  queueRules,
  listOthers,
};
