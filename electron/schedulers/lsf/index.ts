import { PART_LABELS } from '../parts.ts';
import type { Scheduler } from '../scheduler.ts';
import { accounting } from './accounting.ts';
import { arrayRules } from './arrays.ts';
import { capacity } from './capacity.ts';
import { choices } from './choices.ts';
import { ACTIONS, cancel, change, control } from './control.ts';
import { type Dialect, IBM, OPENLAVA } from './dialect.ts';
import { enter } from './enter.ts';
import { fetchScript } from './fetch-script.ts';
import { endingInLog, expandLogPattern, peekLog } from './logs.ts';
import { MEMORY_TRAITS } from './memory.ts';
import { listOthers } from './others.ts';
import { plan } from './plan.ts';
import { probe } from './probe.ts';
import { listQueue } from './queue.ts';
import { readScript } from './read-script.ts';
import { readSubmitReply } from './submit-reply.ts';
import { usage } from './usage.ts';
import { whyWaiting } from './why-waiting.ts';

function driver(dialect: Dialect): Scheduler {
  const { kind, isIbm } = dialect;
  return {
    info: {
      kind,
      family: 'lsf',
      label: isIbm ? 'IBM Spectrum LSF' : 'OpenLava / volclava',
      fields: {
        queue: 'Queue',
        account: 'Project',
        walltimeSeconds: 'Run limit',
        nodes: 'Hosts',
        tasks: 'Tasks',
        cpus: 'Slots per task',
        memoryMb: 'Memory per host',
        memoryPerCpuMb: 'Memory per slot',
        ...(isIbm && { gpus: 'GPUs per host', qos: 'Service class', reservation: 'Advance reservation' }),
        constraint: 'Host selection',
        startAt: 'Begin time',
        mail: 'Mail to',
        apptainerImage: 'Apptainer image',
        options: 'More bsub options',
        ...(isIbm && PART_LABELS),
      },
      ownOptions: { log: '-o "@"' },
      actions: ACTIONS,
      changes: ['walltimeSeconds', 'throttle', 'queue'],
      mpiLauncher: 'mpirun',
      staging: [],
      directivePrefix: '#BSUB',
      traits: [
        ...MEMORY_TRAITS,
        {
          key: 'mpiLauncher',
          label: 'MPI launcher',
          hint: 'Replaces mpirun and its options, such as “jsrun -n $JOBDECK_TASKS”. $JOBDECK_HOSTFILE lists each task’s host.',
        },
      ],
      hasQueue: true,
    },
    probe: () => probe(dialect),
    listQueue: (target) => listQueue(dialect, target),
    accounting: (target, selection) => accounting(dialect, target, selection),
    plan: (input) => plan(dialect, input),
    arrays: arrayRules(dialect),
    dependencies: isIbm ? 'strict' : 'loose',
    temporaryFiles: [],
    readSubmitReply: (reply) => readSubmitReply(dialect, reply),
    readScript: (script, given) => readScript(dialect, script, given),
    countsWholeMinutes: true,
    cancel: (_, jobs) => cancel(jobs),
    control: (_, action, jobs) => control(action, jobs),
    change: (_, job, changes) => change(job, changes),
    enter,
    expandLogPattern,
    peekLog,
    endingInLog,
    endingStream: 'stdout',
    ...(isIbm && { fetchScript: (_, job) => fetchScript(job) }),
    whyWaiting: (_, job) => whyWaiting(dialect, job),
    usage: (_, run) => usage(dialect, run),
    choices: (target) => choices(dialect, target),
    capacity: (target) => capacity(dialect, target),
    listOthers: (target, queue) => listOthers(dialect, target, queue),
  };
}

/** Written from IBM's manuals; it has never run against IBM's LSF. */
export const lsf = driver(IBM);
export const openlava = driver(OPENLAVA);
