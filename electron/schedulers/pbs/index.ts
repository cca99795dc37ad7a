import type { SchedulerInfo } from '../../../shared/model/cluster.ts';
import type { Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { capacity } from './capacity.ts';
import { choices } from './choices.ts';
import { cancel, change, control } from './control.ts';
import { type Dialect, OPENPBS, TORQUE } from './dialect.ts';
import { PREFIX } from './directives.ts';
import { enter } from './enter.ts';
import { endingInLog, expandLogPattern, peekLog } from './logs.ts';
import { listOthers } from './others.ts';
import { plan } from './plan.ts';
import { probe } from './probe.ts';
import { listQueue } from './queue.ts';
import { readDestination, readScript } from './read-script.ts';
import { readSubmitReply } from './submit-reply.ts';
import { numberOf } from './values.ts';
import { usage } from './usage.ts';
import { whyWaiting } from './why-waiting.ts';

/** OpenPBS's default. Torque has none, but makes a whole job of each task. */
const USUAL_ARRAY_SIZE = 10_000;

function driver(dialect: Dialect, own: Pick<SchedulerInfo, 'label' | 'fields' | 'traits'>): Scheduler {
  return {
    info: {
      kind: dialect.kind,
      family: 'pbs',
      label: own.label,
      fields: {
        queue: 'Queue, or queue@server',
        account: 'Account',
        walltimeSeconds: 'Walltime',
        nice: 'Lower priority by',
        startAt: 'Execution time',
        mail: 'Mail',
        apptainerImage: 'Apptainer image',
        options: 'More qsub options',
        ...own.fields,
      },
      ownOptions: { log: '-j oe -o "@"', array: `-${dialect.arrayFlag} @` },
      // Only an operator may suspend a job or run it again.
      actions: ['hold', 'release'],
      changes: ['walltimeSeconds', 'throttle', 'queue'],
      mpiLauncher: 'mpiexec',
      staging: ['inputs', 'outputs', 'host', 'folder'],
      directivePrefix: PREFIX,
      traits: [
        { key: 'account', label: 'Account', hint: 'Charged for jobs that name none.' },
        ...own.traits,
        {
          key: 'maxArraySize',
          label: 'Largest array',
          hint: 'In tasks. Read from the server where left empty.',
        },
        { key: 'mpiLauncher', label: 'MPI launcher', hint: 'The command before the script, if not mpiexec.' },
        {
          key: 'dataHost',
          label: 'Data host',
          hint: 'Holds staged files and receives their logs. The login node where left empty.',
        },
        {
          key: 'spool',
          label: 'Spool folder',
          hint: `Holds the logs of running jobs on a node, if not ${dialect.spool}.`,
        },
      ],
      hasQueue: true,
    },
    probe: () => probe(dialect),
    listQueue: (target, live) => listQueue(dialect, target, live),
    plan: (input) => plan(dialect, input),
    arrays: {
      firstIndex: 1,
      takesLists: dialect.kind === 'torque',
      taskVariable: dialect.taskVariable,
      maxIndex: ({ traits }) => numberOf(traits.maxArraySize) ?? USUAL_ARRAY_SIZE,
    },
    // OpenPBS judges an array by the task that ended last, and Torque frees a failed job's children when it restarts.
    dependencies: 'loose',
    temporaryFiles: [],
    readSubmitReply: (reply) => readSubmitReply(dialect, reply),
    readScript: (script, given) => readScript(dialect, script, given),
    readDestination: (text) => readDestination(dialect, text),
    cancel: (target, jobs) => cancel(dialect, target, jobs),
    control: (target, action, jobs) => control(dialect, target, action, jobs),
    change: (target, job, wanted) => change(dialect, target, job, wanted),
    enter,
    expandLogPattern,
    peekLog: (target, context, stream) => peekLog(dialect, target, context, stream),
    endingInLog,
    whyWaiting: (target, job) => whyWaiting(dialect, target, job),
    usage: (target, run) => usage(dialect, target, run),
    choices: (target) => choices(dialect, target),
    capacity: (target) => capacity(dialect, target),
    listOthers: (target, queue) => listOthers(dialect, target, queue),
  };
}

export const openpbs: Scheduler = {
  ...driver(OPENPBS, {
    label: 'OpenPBS / PBS Pro',
    fields: {
      nodes: 'Nodes (select)',
      tasks: 'MPI ranks in all',
      cpus: 'CPUs per rank (ncpus)',
      memoryMb: 'Memory per node (mem)',
      memoryPerCpuMb: 'Memory per CPU',
      gpus: 'GPUs per node (ngpus)',
      constraint: 'More chunk resources',
      reservation: 'Reservation',
    },
    traits: [
      {
        key: 'accountOption',
        label: 'Account option',
        hint: 'Enter -P where the site charges projects. Otherwise it is -A.',
      },
      {
        key: 'cacheZone',
        label: 'Zone of the qstat cache',
        hint: 'Such as America/Denver, where the site’s qstat answers from a cache.',
      },
    ],
  }),
  accounting,
};

export const torque: Scheduler = driver(TORQUE, {
  label: 'Torque',
  fields: {
    nodes: 'Nodes',
    tasks: 'Tasks in all',
    cpus: 'Processors per task (ppn)',
    memoryMb: 'Memory per node',
    memoryPerCpuMb: 'Memory per process (pmem)',
    gpus: 'GPUs per node',
    constraint: 'Node properties',
    qos: 'QOS (Moab or Maui)',
    reservation: 'Reservation (Moab or Maui)',
  },
  traits: [],
});
