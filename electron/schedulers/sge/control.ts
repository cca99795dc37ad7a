// These programs print errors on stdout, and their exit status tells little: `qmod -cj` succeeds with 1.
import type { JobAction } from '../../../shared/cluster.ts';
import type { SchedulerRow } from '../../../shared/evidence.ts';
import type { JobChange } from '../../../shared/job.ts';
import { intersect, parseRanges, type Ranges, subtract, unionOf } from '../../../shared/ranges.ts';
import { type Command, commandLine, type Output, quote } from '../../../shared/shell.ts';
import { newSighting } from '../rows.ts';
import type { Handle, Target } from '../scheduler.ts';
import { idsOf, PLAIN_OUTPUT, section, sectionOf } from './commands.ts';
import { isListing, listCommand, readListing } from './listing.ts';
import { BEING_DELETED } from './states.ts';

const HARMLESS = 'has deleted|has registered|already in deletion|does not exist';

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
    script: [
      PLAIN_OUTPUT,
      `${listCommand(user)} || exit`,
      section('qdel'),
      `said=$(${commandLine(['qdel', ...idsOf(jobs)])} 2>&1); status=$?`,
      'echo "$said"',
      `[ $status = 0 ] || ! echo "$said" | grep -vE '${HARMLESS}' >&2`,
    ].join('\n'),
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
    const row = (tasks: Ranges, known: Parameters<typeof newSighting>[1]): SchedulerRow[] => {
      const sighting = newSighting('queue', { queuedAt: submittedAt, startedAt, hosts: host, ...known });
      return tasks.length > 0
        ? [{ schedulerId: id, token: null, indexes: indexes && tasks, sighting, description: null }]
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
    script: [
      PLAIN_OUTPUT,
      // Only a job marked as rerunnable can be requeued.
      ...(action === 'requeue' ? [`${commandLine(['qalter', '-r', 'y', ids.join()])} >/dev/null`] : []),
      `said=$(${commandLine([...words, ...ids])} 2>&1)`,
      `echo "$said" | grep -E '${done}' || { echo "\${said:-No job is in a state that allows this.}" >&2; exit 1; }`,
    ].join('\n'),
    schedulerCalls: action === 'requeue' ? 2 : 1,
  };
}

/** `qalter -l` replaces every request, so the others are repeated. For a running job it would change only what qstat shows. */
function changeLimit({ user }: Target, id: string, seconds: number): string[] {
  return [
    `running=$(${commandLine(['qstat', '-s', 'rs', '-u', user])}) && job=$(qstat -j ${id}) || exit`,
    `! echo "$running" | grep -q "^ *"${id}" " || { echo 'The time limit of a job that has started cannot be changed.' >&2; exit 1; }`,
    `others=$(echo "$job" | sed -n 's/^hard.resource_list: *//p' | tr , '\\n' | grep -v '^h_rt=' | tr '\\n' ,)`,
    `qalter -l "\${others}h_rt=${seconds}" ${id} || exit`,
  ];
}

export function change(target: Target, job: Handle, { walltimeSeconds, throttle }: JobChange): Command {
  const id = quote(job.schedulerId ?? '');
  return {
    purpose: 'Change a job',
    script: [
      PLAIN_OUTPUT,
      ...(walltimeSeconds ? changeLimit(target, id, walltimeSeconds) : []),
      ...(throttle ? [`qalter -tc ${throttle} ${id}`] : []),
    ].join('\n'),
    schedulerCalls: walltimeSeconds ? 3 : 1,
  };
}
