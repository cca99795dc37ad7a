import type { JobAction } from '../../../shared/model/cluster.ts';
import type { JobChange } from '../../../shared/model/job.ts';
import { type Command, commandLine, quote } from '../../../shared/format/shell.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { amongClusters } from './commands.ts';
import cancelTemplate from './control-cancel.sh?raw';
import throttleTemplate from './control-change-throttle.sh?raw';
import dropTemplate from './control-drop.sh?raw';
import { amongTasks } from './dropped.ts';
import { isWhole } from './values.ts';

const idsOf = (jobs: Handle[]): string[] =>
  jobs.flatMap(({ schedulerId }) => (schedulerId !== null && isWhole(schedulerId) ? schedulerId : []));

export function cancel(_: Target, jobs: Handle[]): Command {
  const whole = idsOf(jobs.filter(({ indexes }) => !indexes));
  const partly = jobs.flatMap((job) =>
    job.indexes ? idsOf([job]).map((id) => ({ id, tasks: amongTasks(job.indexes!) })) : [],
  );
  const constraints = [
    ...(whole.length > 0 ? [amongClusters(whole), amongClusters(whole, 'JobdeckGateFor')] : []),
    ...partly.map(({ id, tasks }) => `(ClusterId == ${id} && (${tasks}))`),
  ];
  const drops = partly.map(({ id, tasks }) => `${commandLine(['jd_drop', id, tasks])} || exit`);
  return {
    purpose: 'Cancel jobs',
    script: fillShell(cancelTemplate, {
      dropTasks: drops.length > 0 ? fillShell(dropTemplate, { calls: drops.join('\n') }) : null,
      constraint: quote(constraints.join(' || ') || 'false'),
    }),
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
  const factory = quote(`ClusterId == ${id} && ProcId =?= undefined`);
  // Without -forward, the process that watches a running job keeps the old limit.
  const edit = commandLine(['condor_qedit', '-forward', id, ...edits]);
  return {
    purpose: 'Change a job',
    script: throttle ? fillShell(throttleTemplate, { id, edit, factory }) : edit,
    schedulerCalls: throttle ? 4 : 1,
  };
}
