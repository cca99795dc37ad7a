import type { JobAction } from '../../../shared/model/cluster.ts';
import { formatClock } from '../../../shared/format/duration.ts';
import type { JobChange } from '../../../shared/model/job.ts';
import { type Command, commandLine } from '../../../shared/format/shell.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { CLEAN_ENVIRONMENT, idsOf, serverOption } from './commands.ts';
import changeTemplate from './control-change.sh?raw';
import requeueTemplate from './control-requeue.sh?raw';
import controlTemplate from './control.sh?raw';

function scontrol({ server }: Target, words: string): string {
  return fillShell(controlTemplate, { scontrol: commandLine(['scontrol', ...serverOption(server)]), words });
}

export function cancel({ server }: Target, jobs: Handle[]): Command {
  return {
    purpose: 'Cancel jobs',
    script: `${CLEAN_ENVIRONMENT}\n${commandLine(['scancel', ...serverOption(server), ...idsOf(jobs)])}`,
    timeoutSeconds: 120,
    schedulerCalls: 1,
  };
}

/** Only what is running: given a whole array or a job that has just ended, scontrol would run finished work again. */
function requeue(target: Target, jobs: Handle[]): Command {
  const squeue = ['squeue', ...serverOption(target.server), '--me', '--all', '--noheader', '--states=R,S,ST'];
  return {
    purpose: 'Requeue jobs',
    script: fillShell(requeueTemplate, {
      environment: CLEAN_ENVIRONMENT,
      squeue: commandLine([...squeue, '--format=%i', `--jobs=${idsOf(jobs).join()}`]),
      requeueRunning: scontrol(target, 'requeue "$running"'),
    }),
    schedulerCalls: 2,
  };
}

export function control(target: Target, action: JobAction, jobs: Handle[]): Command {
  if (action === 'requeue') return requeue(target, jobs);
  // A plain `hold` by a user who is also an operator would be an administrator's hold.
  const words = commandLine([action === 'hold' ? 'uhold' : action, idsOf(jobs).join()]);
  return {
    purpose: action === 'hold' ? 'Hold jobs' : 'Release jobs',
    script: `${CLEAN_ENVIRONMENT}\n${scontrol(target, words)}`,
    schedulerCalls: 1,
  };
}

export function change(
  target: Target,
  job: Handle,
  { walltimeSeconds, throttle, queue }: JobChange,
): Command {
  const words = commandLine([
    'update',
    `JobId=${idsOf([job]).join()}`,
    ...(walltimeSeconds ? [`TimeLimit=${formatClock(walltimeSeconds)}`] : []),
    ...(throttle ? [`ArrayTaskThrottle=${throttle}`] : []),
    ...(queue ? [`Partition=${queue}`] : []),
  ]);
  return {
    purpose: 'Change a job',
    script: fillShell(changeTemplate, { environment: CLEAN_ENVIRONMENT, update: scontrol(target, words) }),
    schedulerCalls: 1,
  };
}
