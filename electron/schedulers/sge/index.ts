import { PART_LABELS } from '../parts.ts';
import type { Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { capacity } from './capacity.ts';
import { choices } from './choices.ts';
import { LABEL } from './commands.ts';
import { cancel, change, control, readCancelReply } from './control.ts';
import { PREFIX } from './directives.ts';
import { dryRun } from './dry-run.ts';
import { enter } from './enter.ts';
import { fetchScript } from './fetch-script.ts';
import { expandLogPattern } from './logs.ts';
import { listOthers } from './others.ts';
import { listedName, plan } from './plan.ts';
import { probe } from './probe.ts';
import { listQueue } from './queue.ts';
import { readScript } from './read-script.ts';
import { readSubmitReply } from './submit-reply.ts';
import { usage } from './usage.ts';
import { whyWaiting } from './why-waiting.ts';

const STOCK_MAX_TASKS = 75_000;

export const sge: Scheduler = {
  info: {
    kind: 'sge',
    family: 'sge',
    label: LABEL,
    fields: {
      queue: 'Queue',
      account: 'Project',
      walltimeSeconds: 'Run time (h_rt)',
      tasks: 'MPI ranks',
      cpus: 'Slots per rank',
      parallelEnvironment: 'Parallel environment',
      memoryMb: 'Memory per host',
      memoryPerCpuMb: 'Memory per slot',
      gpus: 'GPUs',
      constraint: 'More resources (-l)',
      reservation: 'Advance reservation',
      nice: 'Lower priority by',
      startAt: 'Start after',
      mail: 'Mail',
      apptainerImage: 'Apptainer image',
      options: 'More qsub options',
      ...PART_LABELS,
    },
    ownOptions: { log: '-j y -o "@"', array: '-t @' },
    actions: ['hold', 'release', 'suspend', 'resume', 'requeue', 'clear'],
    changes: ['walltimeSeconds', 'throttle', 'queue'],
    mpiLauncher: 'mpirun',
    staging: [],
    directivePrefix: PREFIX,
    // oxfmt-ignore
    traits: [
      { key: 'threadsEnvironment', label: 'Parallel environment for threads', hint: 'For several slots on one host, such as smp. Detected where left empty.' },
      { key: 'mpiEnvironment', label: 'Parallel environment for MPI', hint: 'For several ranks. Detected where left empty.' },
      { key: 'memoryResource', label: 'Memory resource', hint: 'Such as h_vmem or mem_free. Detected where left empty.' },
      { key: 'gpuResource', label: 'GPU resource', hint: 'Such as gpu or gpu_card. Detected where left empty.' },
      { key: 'accountingFile', label: 'Accounting file', hint: 'Its full path, if it is not where qacct looks by default.' },
      { key: 'tokenInAccount', label: 'Mark jobs with -A', hint: 'yes or no. Say no if the site charges by the account string.' },
    ],
    hasQueue: true,
  },
  probe,
  listQueue,
  accounting,
  plan,
  listedName,
  arrays: {
    firstIndex: 1,
    takesLists: false,
    taskVariable: 'SGE_TASK_ID',
    // 0 stands for no limit.
    maxIndex: ({ traits }) => Number(traits.maxArrayTasks) || STOCK_MAX_TASKS,
  },
  dependencies: 'loose',
  temporaryFiles: [],
  readSubmitReply,
  dryRun,
  readScript,
  cancel,
  readCancelReply,
  control,
  change,
  enter,
  expandLogPattern,
  fetchScript,
  whyWaiting,
  usage,
  choices,
  capacity,
  listOthers,
};
