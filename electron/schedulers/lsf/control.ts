import type { JobAction } from '../../../shared/cluster.ts';
import type { JobChange } from '../../../shared/job.ts';
import { formatRanges } from '../../../shared/ranges.ts';
import { type Command, commandLine, quote } from '../../../shared/shell.ts';
import type { Handle } from '../scheduler.ts';
import { CLEAN_ENVIRONMENT } from './commands.ts';
import { writeRunLimit } from './times.ts';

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

/** bkill fails if any of the jobs has ended, though it kills the rest. */
export function cancel(jobs: Handle[]): Command {
  const harmless =
    '^Job <[^>]*>(: (Job has already finished|No matching job found|Operation is in progress)| is being)';
  return {
    purpose: 'Cancel jobs',
    script: [
      CLEAN_ENVIRONMENT,
      `said=$(${commandLine(['bkill', ...idsOf(jobs)])} 2>&1) && exit`,
      `! echo "$said" | grep -Ev ${quote(harmless)} >&2`,
    ].join('\n'),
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
  const choose = `/^Job (Id )?<[0-9]/ && />, Status <(${states})>, Queue </ { print $2 }`;
  return {
    purpose: `${verb} jobs`,
    script: [
      CLEAN_ENVIRONMENT,
      `chosen=$(${commandLine(['bjobs', '-UF', ...idsOf(jobs)])} | awk -F '[<>]' ${quote(choose)})`,
      `[ -n "$chosen" ] || { echo 'No such job is ${inWords}.' >&2; exit 1; }`,
      `echo "$chosen" | xargs ${program}`,
    ].join('\n'),
    timeoutSeconds: 120,
    schedulerCalls: 2,
  };
}

export function change(job: Handle, { walltimeSeconds, throttle }: JobChange): Command {
  // bmod takes a new throttle only on its own.
  const calls = [
    ...(walltimeSeconds ? [['-W', writeRunLimit(walltimeSeconds)]] : []),
    ...(throttle ? [['-J', `%${throttle}`]] : []),
  ].map((words) => commandLine(['bmod', ...words, job.schedulerId ?? '']));
  return {
    purpose: 'Change a job',
    script: `${CLEAN_ENVIRONMENT}\n${calls.join(' && ')}`,
    schedulerCalls: calls.length,
  };
}
