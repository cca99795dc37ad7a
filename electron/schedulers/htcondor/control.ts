import type { JobAction } from '../../../shared/cluster.ts';
import type { JobChange } from '../../../shared/job.ts';
import { type Command, commandLine, quote } from '../../../shared/shell.ts';
import type { Handle, Target } from '../scheduler.ts';
import { amongClusters, isWhole } from './ads.ts';
import { amongTasks } from './dropped.ts';

const idsOf = (jobs: Handle[]): string[] =>
  jobs.flatMap(({ schedulerId }) => (schedulerId !== null && isWhole(schedulerId) ? schedulerId : []));

/** condor_rm also fails where every job had ended already. */
const REMOVE = `jd_remove() {
  said=$(condor_rm -constraint "$1" 2>&1) || ! echo "$said" | grep -v -e "^Couldn't find/remove all jobs" -e '^$' >&2
}`;

/** Only our own throttled arrays have the note that ends a task as soon as it is made. */
const DROP = `jd_drop() {
  dropped=$(condor_q -factory "$1" -af:r JobdeckDropped) || return
  [ -z "$dropped" ] || [ "$dropped" = undefined ] || condor_qedit "$1" JobdeckDropped "$dropped || $2" >/dev/null
}`;

export function cancel(_: Target, jobs: Handle[]): Command {
  const whole = idsOf(jobs.filter(({ indexes }) => !indexes));
  const partly = jobs.flatMap((job) =>
    job.indexes ? idsOf([job]).map((id) => ({ id, tasks: amongTasks(job.indexes!) })) : [],
  );
  const constraints = [
    ...(whole.length > 0 ? [amongClusters(whole), amongClusters(whole, 'JobdeckGateFor')] : []),
    ...partly.map(({ id, tasks }) => `(ClusterId == ${id} && (${tasks}))`),
  ];
  return {
    purpose: 'Cancel jobs',
    script: [
      REMOVE,
      ...(partly.length > 0 ? [DROP] : []),
      ...partly.map(({ id, tasks }) => `${commandLine(['jd_drop', id, tasks])} || exit`),
      `jd_remove ${quote(constraints.join(' || ') || 'false')}`,
    ].join('\n'),
    timeoutSeconds: 120,
    schedulerCalls: 1 + 2 * partly.length,
  };
}

/** Holding a running job would kill it, so that is left to requeue and cancel. A cluster's own ad has no status. */
const ACTIONS: Partial<Record<JobAction, [purpose: string, program: string, applies: string]>> = {
  hold: ['Hold jobs', 'condor_hold', '(JobStatus ?: 1) == 1'],
  release: ['Release jobs', 'condor_release', '(JobStatus ?: 5) == 5'],
  suspend: ['Suspend jobs', 'condor_suspend', 'JobStatus == 2'],
  resume: ['Resume jobs', 'condor_continue', 'JobStatus == 7'],
  requeue: ['Requeue jobs', 'condor_vacate_job', 'JobStatus == 2'],
};

export const OFFERED_ACTIONS = Object.keys(ACTIONS) as JobAction[];

export function control(_: Target, action: JobAction, jobs: Handle[]): Command {
  const [purpose, program, applies] = ACTIONS[action]!;
  return {
    purpose,
    script: commandLine([program, '-constraint', `${amongClusters(idsOf(jobs))} && ${applies}`]),
    schedulerCalls: 1,
  };
}

export function change(_: Target, job: Handle, { walltimeSeconds, memoryMb, throttle }: JobChange): Command {
  const [id = '0'] = idsOf([job]);
  const edits = [
    // Only our own jobs have the policy that reads JobdeckWalltime.
    ...(walltimeSeconds ? [job.token ? 'JobdeckWalltime' : 'AllowedJobDuration', walltimeSeconds] : []),
    ...(memoryMb ? ['RequestMemory', memoryMb] : []),
    ...(throttle ? ['JobMaterializeLimit', throttle] : []),
  ];
  const requireThrottle = [
    `paused=$(condor_q -factory ${id} -af JobMaterializePaused) || exit`,
    `[ -n "$paused" ] || { echo 'Only an array that was submitted with a throttle can have it changed.' >&2; exit 1; }`,
  ];
  // HTCondor would look at a raised throttle only when a task ends, or when the making of tasks is released.
  const making = quote(`ClusterId == ${id} && ProcId =?= undefined`);
  const wake = `[ "$paused" = 1 ] || { condor_hold -constraint ${making} && condor_release -constraint ${making}; }`;
  // Without -forward, the process that watches a running job keeps the old limit.
  const edit = commandLine(['condor_qedit', '-forward', id, ...edits]);
  return {
    purpose: 'Change a job',
    script: throttle ? [...requireThrottle, `${edit} || exit`, wake].join('\n') : edit,
    schedulerCalls: throttle ? 4 : 1,
  };
}
