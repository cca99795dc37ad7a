import type { JobAction } from '../../../shared/model/cluster.ts';
import type { JobChange } from '../../../shared/model/job.ts';
import { formatRanges, indexesIn } from '../../../shared/format/ranges.ts';
import { type Command, commandLine, quote } from '../../../shared/format/shell.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { atServer, exceptFor, GONE, qstat } from './commands.ts';
import holdTemplate from './control-hold.sh?raw';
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
    script: fillShell(holdTemplate, {
      qstat: qstat(dialect, '-t', ...ids),
      atServer: quote(atServer(target, '')),
    }),
    schedulerCalls: 2,
  };
}

export function change(
  dialect: Dialect,
  target: Target,
  job: Handle,
  { walltimeSeconds, throttle, queue }: JobChange,
): Command {
  const changes = [
    ...(walltimeSeconds ? [['qalter', '-l', `walltime=${formatWalltime(walltimeSeconds)}`]] : []),
    ...(throttle
      ? [
          [
            'qalter',
            ...(dialect.kind === 'torque' ? ['-t', `%${throttle}`] : ['-W', `max_run_subjobs=${throttle}`]),
          ],
        ]
      : []),
    // Last, as the new queue may take the job only with its new limit.
    ...(queue ? [['qmove', atServer(target, queue)]] : []),
  ];
  return {
    purpose: 'Change a job',
    script: changes.map((words) => commandLine([...words, ...idsOf(dialect, target, [job])])).join(' && '),
    schedulerCalls: changes.length,
  };
}
