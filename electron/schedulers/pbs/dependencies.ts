import { commandLine, quote } from '../../../shared/format/shell.ts';
import type { Parent, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import checkTwice from './check-parents-twice.sh?raw';
import checkOnce from './check-parents.sh?raw';
import { atServer, GONE } from './commands.ts';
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
 * The words that start qsub. Given a parent that has ended since the last poll, the server may drop the child or hold
 * it for ever, so each parent is looked at first, and again if qsub fails. OpenPBS does so in silence, so there the
 * child goes in held, and is released only if its parents have outlasted qsub. `isHeld` if the script asks for a hold.
 */
export function checkedQsub({ kind }: Dialect, target: Target, after: Parent[], isHeld: boolean): string[] {
  if (after.length === 0) return ['qsub'];
  const values = {
    ids: commandLine(after.map(({ schedulerId }) => atServer(target, schedulerId))),
    parentGone: PARENT_GONE,
    childGone: quote(GONE),
    atServer: target.server === null ? '' : quote(atServer(target, '')),
    holds: isHeld ? null : 'u',
  };
  return kind === 'torque'
    ? ['bash', '-c', fillShell(checkOnce, values), 'check-parents', 'qsub']
    : ['bash', '-c', fillShell(checkTwice, values), 'check-parents', 'qsub', '-h'];
}

/** The jobs that the script's own directive needs to have succeeded, under the ids that qsub would print. */
export function requiredParents(depend: string | undefined, serverName: string | undefined): string[] {
  return parentsIn(depend)
    .filter(({ condition }) => /^afterok(array)?$/.test(condition))
    .map(({ id }) => (id.includes('.') || !serverName ? id : `${id}.${serverName}`));
}
