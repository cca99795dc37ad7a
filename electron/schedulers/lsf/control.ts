import type { JobAction } from '../../../shared/model/cluster.ts';
import type { JobChange } from '../../../shared/model/job.ts';
import { formatRanges } from '../../../shared/format/ranges.ts';
import { type Command, commandLine } from '../../../shared/format/shell.ts';
import type { Handle } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { CLEAN_ENVIRONMENT } from './commands.ts';
import cancelTemplate from './control-cancel.sh?raw';
import controlTemplate from './control.sh?raw';
import { writeRunLimit } from './values.ts';

/** Keeps a list of indexes within what the commands can read. */
const SPANS_PER_WORD = 15;

/** The id 0 would mean all of the user's jobs. */
function idsOf(jobs: Handle[]): string[] {
  return jobs.flatMap(({ schedulerId, indexes }) => {
    if (!Number(schedulerId)) return [];
    if (!indexes) return [schedulerId!];
    const groups = Map.groupBy(indexes, (_, position) => Math.floor(position / SPANS_PER_WORD));
    return Array.from(groups.values(), (spans) => `${schedulerId}[${formatRanges(spans)}]`);
  });
}

export function cancel(jobs: Handle[]): Command {
  return {
    purpose: 'Cancel jobs',
    script: fillShell(cancelTemplate, {
      environment: CLEAN_ENVIRONMENT,
      bkill: commandLine(['bkill', ...idsOf(jobs)]),
    }),
    timeoutSeconds: 120,
    schedulerCalls: 1,
  };
}

type Action = Exclude<JobAction, 'clear'>;

const CONTROLS: Record<Action, [verb: string, program: string, states: string, inWords: string]> = {
  hold: ['Hold', 'bstop', 'PEND', 'pending'],
  release: ['Release', 'bresume', 'PSUSP', 'held'],
  suspend: ['Suspend', 'bstop', 'RUN|SSUSP', 'running'],
  resume: ['Resume', 'bresume', 'USUSP', 'suspended by its owner'],
  requeue: ['Requeue', 'brequeue', 'RUN|USUSP|SSUSP', 'running'],
};

export const ACTIONS = Object.keys(CONTROLS) as Action[];

/** bstop both holds and suspends, so each action goes only to the tasks in the state that it is meant for. */
export function control(action: JobAction, jobs: Handle[]): Command {
  const [verb, program, states, inWords] = CONTROLS[action as Action];
  return {
    purpose: `${verb} jobs`,
    script: fillShell(controlTemplate, {
      environment: CLEAN_ENVIRONMENT,
      bjobs: commandLine(['bjobs', '-UF', ...idsOf(jobs)]),
      states,
      inWords,
      program,
    }),
    timeoutSeconds: 120,
    schedulerCalls: 2,
  };
}

export function change(job: Handle, { walltimeSeconds, throttle, queue }: JobChange): Command {
  // bmod takes a new throttle only on its own.
  const calls = [
    ...(walltimeSeconds ? [['-W', writeRunLimit(walltimeSeconds)]] : []),
    ...(queue ? [['-q', queue]] : []),
    ...(throttle ? [['-J', `%${throttle}`]] : []),
  ].map((words) => commandLine(['bmod', ...words, job.schedulerId ?? '']));
  return {
    purpose: 'Change a job',
    script: `${CLEAN_ENVIRONMENT}\n${calls.join(' && ')}`,
    schedulerCalls: calls.length,
  };
}
