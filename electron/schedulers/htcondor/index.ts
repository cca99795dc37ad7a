import { PART_LABELS } from '../parts.ts';
import type { Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { capacity } from './capacity.ts';
import { LABEL } from './commands.ts';
import { cancel, change, control, OFFERED_ACTIONS } from './control.ts';
import { dryRun } from './dry-run.ts';
import { enter } from './enter.ts';
import { fetchScript } from './fetch-script.ts';
import { expandLogPattern, peekLog } from './logs.ts';
import { listOthers } from './others.ts';
import { plan, TEMPORARY_FILES } from './plan.ts';
import { probe } from './probe.ts';
import { listQueue } from './queue.ts';
import { readScript } from './read-script.ts';
import { readSubmitReply } from './submit-reply.ts';
import { usage } from './usage.ts';
import { whyWaiting } from './why-waiting.ts';

const DEFAULT_JOBS_PER_SUBMISSION = 20_000;

export const htcondor: Scheduler = {
  info: {
    kind: 'htcondor',
    family: 'htcondor',
    label: LABEL,
    fields: {
      account: 'Accounting group',
      walltimeSeconds: 'Time limit',
      cpus: 'CPUs',
      memoryMb: 'Memory',
      memoryPerCpuMb: 'Memory per CPU',
      gpus: 'GPUs',
      constraint: 'Requirements',
      nice: 'Lower priority by',
      startAt: 'Start after',
      mail: 'Notify user',
      apptainerImage: 'Apptainer image',
      options: 'More submit commands',
      ...PART_LABELS,
    },
    ownOptions: { log: 'output = @\nerror = @' },
    actions: OFFERED_ACTIONS,
    changes: ['walltimeSeconds', 'memoryMb', 'throttle'],
    mpiLauncher: null,
    staging: ['inputs', 'outputs'],
    directivePrefix: null,
    traits: [
      {
        key: 'sharedFileSystem',
        label: 'Shared file system',
        hint: 'Type no if the nodes do not see the login node’s files. Every job then uses file transfer.',
      },
      {
        key: 'maxArraySize',
        label: 'Jobs per submission',
        hint: 'Larger sweeps are split. Read from HTCondor where left empty.',
      },
    ],
    hasQueue: true,
  },
  probe,
  listQueue,
  accounting,
  plan,
  arrays: {
    firstIndex: 0,
    takesLists: false,
    taskVariable: 'JOBDECK_TASK',
    maxIndex: ({ traits }) =>
      (/^[1-9]\d*$/.test(traits.maxArraySize ?? '')
        ? Number(traits.maxArraySize)
        : DEFAULT_JOBS_PER_SUBMISSION) - 1,
  },
  dependencies: 'strict',
  temporaryFiles: TEMPORARY_FILES,
  readSubmitReply,
  dryRun,
  readScript,
  cancel,
  control,
  change,
  enter,
  expandLogPattern,
  peekLog,
  fetchScript,
  whyWaiting,
  usage,
  capacity,
  listOthers,
};
