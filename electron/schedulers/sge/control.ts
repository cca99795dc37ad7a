// These programs print errors on stdout, and their exit status tells little: `qmod -cj` succeeds with 1.
import type { JobAction } from '../../../shared/model/cluster.ts';
import type { SchedulerRow } from '../../../shared/model/scheduler-status.ts';
import type { JobChange } from '../../../shared/model/job.ts';
import { intersect, parseRanges, type Ranges, subtract, unionOf } from '../../../shared/format/ranges.ts';
import { type Command, commandLine, type Output, quote } from '../../../shared/format/shell.ts';
import { newStatus } from '../rows.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { idsOf, listCommand, PLAIN_OUTPUT, sectionOf } from './commands.ts';
import cancelTemplate from './control-cancel.sh?raw';
import limitTemplate from './control-change-limit.sh?raw';
import controlTemplate from './control.sh?raw';
import { isListing, readListing } from './records.ts';
import { BEING_DELETED } from './states.ts';

const ACTIONS: Record<JobAction, { words: string[]; done: string }> = {
  hold: { words: ['qhold'], done: 'modified hold' },
  release: { words: ['qrls'], done: 'modified hold' },
  suspend: { words: ['qmod', '-sj'], done: ' suspended job|already suspended' },
  resume: { words: ['qmod', '-usj'], done: 'unsuspended' },
  requeue: { words: ['qmod', '-rj'], done: 'Pushed rescheduling' },
  clear: { words: ['qmod', '-cj'], done: 'cleared error' },
};

/** A job deleted while it waits leaves no record, and qdel does not say which tasks those were. So they are listed first. */
export function cancel({ user }: Target, jobs: Handle[]): Command {
  return {
    purpose: 'Cancel jobs',
    script: fillShell(cancelTemplate, {
      environment: PLAIN_OUTPUT,
      list: listCommand(user),
      qdel: commandLine(['qdel', ...idsOf(jobs)]),
    }),
    timeoutSeconds: 150,
    maxBytes: 128 * 1024 * 1024,
    schedulerCalls: 2,
  };
}

const EVERY_TASK: Ranges = [[1, Infinity]];

/** The tasks of each job that qdel names with this verb. */
function tasksNamed(said: string, verb: string): Map<string, Ranges> {
  const pattern = new RegExp(
    `has ${verb} job(?:-array tasks (\\S+) of job|-array task)? (\\d+)(?:\\.(\\d+))?`,
    'g',
  );
  const byJob = Map.groupBy(said.matchAll(pattern), ([, , id]) => id!);
  const tasksIn = ([, list, , index]: RegExpExecArray): Ranges =>
    (list ?? index) ? (parseRanges(list ?? index!) ?? []) : EVERY_TASK;
  return new Map(Array.from(byJob, ([id, lines]) => [id, unionOf(lines.flatMap(tasksIn))]));
}

export function readCancelReply({ stdout }: Output): SchedulerRow[] {
  const said = sectionOf(stdout, 'qdel');
  if (!said || !isListing(stdout)) return [];
  const deleted = tasksNamed(said, 'deleted');
  const killed = tasksNamed(said, 'registered the');
  return readListing(stdout).jobs.flatMap(({ id, indexes, submittedAt, startedAt, host }): SchedulerRow[] => {
    const row = (tasks: Ranges, known: Parameters<typeof newStatus>[1]): SchedulerRow[] => {
      const status = newStatus('queue', { queuedAt: submittedAt, startedAt, hosts: host, ...known });
      return tasks.length > 0
        ? [{ schedulerId: id, token: null, indexes: indexes && tasks, status, description: null }]
        : [];
    };
    const listed = indexes ?? [[1, 1]];
    const dying = intersect(listed, killed.get(id) ?? []);
    const gone = startedAt ? [] : subtract(intersect(listed, deleted.get(id) ?? []), dying);
    return [
      ...row(dying, BEING_DELETED),
      ...row(gone, { state: 'cancelled', reason: 'Deleted while it waited' }),
    ];
  });
}

/** Succeeds if any job or task was reached, as those of an array are seldom all in one state. */
export function control(_: Target, action: JobAction, jobs: Handle[]): Command {
  const { words, done } = ACTIONS[action];
  const ids = idsOf(jobs);
  return {
    purpose: `${action[0]!.toUpperCase()}${action.slice(1)} jobs`,
    script: fillShell(controlTemplate, {
      environment: PLAIN_OUTPUT,
      markRerunnable: action === 'requeue' ? commandLine(['qalter', '-r', 'y', ids.join()]) : null,
      command: commandLine([...words, ...ids]),
      done,
    }),
    schedulerCalls: action === 'requeue' ? 2 : 1,
  };
}

export function change(
  target: Target,
  job: Handle,
  { walltimeSeconds, throttle, queue }: JobChange,
): Command {
  const id = quote(job.schedulerId ?? '');
  return {
    purpose: 'Change a job',
    script: [
      PLAIN_OUTPUT,
      ...(walltimeSeconds
        ? [fillShell(limitTemplate, { user: quote(target.user), id, seconds: walltimeSeconds })]
        : []),
      ...(queue ? [`qalter -q ${quote(queue)} ${id} || exit`] : []),
      ...(throttle ? [`qalter -tc ${throttle} ${id}`] : []),
    ].join('\n'),
    schedulerCalls: (walltimeSeconds ? 3 : 0) + (queue ? 1 : 0) + (throttle ? 1 : 0),
  };
}
