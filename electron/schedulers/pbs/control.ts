import type { JobAction } from '../../../shared/cluster.ts';
import type { JobChange } from '../../../shared/job.ts';
import { formatRanges, indexesIn } from '../../../shared/ranges.ts';
import { type Command, commandLine } from '../../../shared/shell.ts';
import type { Handle, Target } from '../scheduler.ts';
import { atServer, exceptFor, GONE, qstat } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { formatWalltime, taskIdOf } from './values.ts';

/** Also said of a job that is delivering its output. */
const ENDED = `${GONE}|invalid for state of job|invalid for finished array subjob`;

function idsOf(dialect: Dialect, target: Target, jobs: Handle[]): string[] {
  return jobs
    .flatMap(({ schedulerId, indexes }) => {
      if (schedulerId === null || !indexes) return schedulerId ?? [];
      const tasks =
        dialect.kind === 'torque' ? indexesIn(indexes) : indexes.map((span) => formatRanges([span]));
      return tasks.map((task) => taskIdOf(schedulerId, task));
    })
    .map((id) => atServer(target, id));
}

export function cancel(dialect: Dialect, target: Target, jobs: Handle[]): Command {
  return {
    purpose: 'Cancel jobs',
    script: exceptFor(ENDED, commandLine(['qdel', ...idsOf(dialect, target, jobs)])),
    timeoutSeconds: target.server === null ? 120 : 20,
    schedulerCalls: 1,
  };
}

export function control(dialect: Dialect, target: Target, action: JobAction, jobs: Handle[]): Command {
  const ids = idsOf(dialect, target, jobs);
  if (action === 'release')
    return { purpose: 'Release jobs', script: commandLine(['qrls', ...ids]), schedulerCalls: 1 };
  return {
    purpose: 'Hold jobs',
    // qhold says nothing of a running job, which then goes on running.
    script: [
      `listed=$(${qstat(dialect, '-t', ...ids)}) || exit`,
      `ids=$(echo "$listed" | awk -v at=${commandLine([atServer(target, '')])} '/^Job Id: / { id = $3; sub(/\\[[0-9]+\\]/, "[]", id) } /^    job_state = [QWH]$/ && !seen[id]++ { print id at }')`,
      `[ -n "$ids" ] || { echo 'Only a job that has not started can be held.' >&2; exit 1; }`,
      'set -f; qhold $ids',
    ].join('\n'),
    schedulerCalls: 2,
  };
}

export function change(
  dialect: Dialect,
  target: Target,
  job: Handle,
  { walltimeSeconds, throttle }: JobChange,
): Command {
  const changes = [
    ...(walltimeSeconds ? [['-l', `walltime=${formatWalltime(walltimeSeconds)}`]] : []),
    ...(throttle
      ? [dialect.kind === 'torque' ? ['-t', `%${throttle}`] : ['-W', `max_run_subjobs=${throttle}`]]
      : []),
  ];
  return {
    purpose: 'Change a job',
    script: changes
      .map((words) => commandLine(['qalter', ...words, ...idsOf(dialect, target, [job])]))
      .join(' && '),
    schedulerCalls: changes.length,
  };
}
