import type { JobAction } from '../../../shared/cluster.ts';
import { formatClock } from '../../../shared/duration.ts';
import type { JobChange } from '../../../shared/job.ts';
import { type Command, commandLine } from '../../../shared/shell.ts';
import type { Handle, Target } from '../scheduler.ts';
import { CLEAN_ENVIRONMENT, idsOf, serverOption } from './commands.ts';

/** scontrol fails for an array of which some tasks have ended, though it has done the rest. */
function scontrol({ server }: Target, words: string): string {
  return [
    `said=$(${commandLine(['scontrol', ...serverOption(server)])} ${words} 2>&1) && exit`,
    `! echo "$said" | grep -vE '^[0-9]+_[^ ]+: (No error|Job has already finished)$' >&2`,
  ].join('\n');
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
    script: [
      CLEAN_ENVIRONMENT,
      `running=$(${commandLine([...squeue, '--format=%i', `--jobs=${idsOf(jobs).join()}`])}) || exit`,
      // The first component stands for a heterogeneous job.
      `running=$(echo "$running" | sed 's/+0$//' | grep -E '^[0-9_]+$' | paste -s -d , -)`,
      `[ -n "$running" ] || { echo 'Only a running job can be requeued.' >&2; exit 1; }`,
      scontrol(target, 'requeue "$running"'),
    ].join('\n'),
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

export function change(target: Target, job: Handle, { walltimeSeconds, throttle }: JobChange): Command {
  const words = commandLine([
    'update',
    `JobId=${idsOf([job]).join()}`,
    ...(walltimeSeconds ? [`TimeLimit=${formatClock(walltimeSeconds)}`] : []),
    ...(throttle ? [`ArrayTaskThrottle=${throttle}`] : []),
  ]);
  const why = 'only an administrator may give a running job more time';
  return {
    purpose: 'Change a job',
    script: [
      CLEAN_ENVIRONMENT,
      `(${scontrol(target, words)}) 2>&1 | sed 's/permission denied/& (${why})/' >&2`,
      'exit ${PIPESTATUS[0]}',
    ].join('\n'),
    schedulerCalls: 1,
  };
}
