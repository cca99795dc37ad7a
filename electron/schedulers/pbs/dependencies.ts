import { commandLine } from '../../../shared/shell.ts';
import type { Parent, Target } from '../scheduler.ts';
import { atServer } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { parentsIn } from './states.ts';
import { isArrayId } from './values.ts';

export const PARENT_GONE = 'is no longer waiting or running';

/** For `-W depend=`. */
export function dependencies(dialect: Dialect, after: Parent[]): string[] {
  const groups = Map.groupBy(after, ({ needs, schedulerId }) => {
    const condition = needs === 'succeeded' ? 'afterok' : 'afterany';
    return dialect.kind === 'torque' && isArrayId(schedulerId) ? `${condition}array` : condition;
  });
  return Array.from(groups, ([condition, parents]) =>
    [condition, ...parents.map(({ schedulerId }) => schedulerId)].join(':'),
  );
}

/**
 * Words to put before qsub. Given a parent that has ended since the last poll, OpenPBS may drop the child and Torque
 * may hold it for ever, so each parent is looked at first, and again if qsub fails.
 */
export function parentCheck(target: Target, after: Parent[]): string[] {
  if (after.length === 0) return [];
  const ids = commandLine(after.map(({ schedulerId }) => atServer(target, schedulerId)));
  const isLive = `qstat -f -t "$id" 2>/dev/null | grep -q "job_state = [QHWRBSUT]"`;
  const check = `for id in ${ids}; do ${isLive} || { echo "Job $id ${PARENT_GONE}" >&2; exit 1; }; done`;
  return [
    'bash',
    '-c',
    `check() { ${check}; }; check; "$@" || { status=$?; check; exit $status; }`,
    'check-parents',
  ];
}

/** The jobs that the script's own directive needs to have succeeded, under the ids that qsub would print. */
export function requiredParents(depend: string | undefined, serverName: string | undefined): string[] {
  return parentsIn(depend)
    .filter(({ condition }) => /^afterok(array)?$/.test(condition))
    .map(({ id }) => (id.includes('.') || !serverName ? id : `${id}.${serverName}`));
}
