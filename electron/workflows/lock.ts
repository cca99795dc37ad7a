// Keeps the runs of other computers, data folders and cluster entries out of a workflow's folder while a run is at work there.
import { hostname } from 'node:os';
import { posix } from 'node:path';
import { problem } from '../../shared/model/failure.ts';
import { commandLine, complaint, withoutComments } from '../../shared/format/shell.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import functions from './lock.sh?raw';
import { type Plan, stateFolder } from './model.ts';
import type { Shell } from './working-folder.ts';

const FUNCTIONS = withoutComments(functions);

interface Holder {
  key: string;
  publicId: string;
  plan: Plan;
}

type Home = Pick<Plan, 'name' | 'cluster'>;

function lockFile(plan: Home): string {
  return posix.join(plan.cluster.folder, stateFolder(plan), 'run.lock');
}

/** Stands for the last run that ended in the folder, and is empty if none has. */
export async function lastRunIn(link: Shell, plan: Home): Promise<string> {
  const { stdout } = await link.run({
    purpose: 'Look for the last run in a workflow’s folder',
    script: FUNCTIONS + commandLine(['jd_last_run', lockFile(plan)]),
  });
  return stdout;
}

/** Throws if another run has it, or has had it since the plan was made. */
export async function lockFolder(
  { link, record }: ClusterContext,
  { key, publicId, plan }: Holder,
): Promise<void> {
  const description = `${publicId} of the computer ${hostname()}, begun at ${new Date(plan.mark).toISOString()}`;
  const output = await link.run({
    purpose: 'Lock a workflow’s folder',
    script: FUNCTIONS + commandLine(['jd_lock', lockFile(plan), record.key, key, description]),
  });
  if (output.status !== 0)
    throw problem(
      'refused',
      `${lockFile(plan)} could not be written: ${complaint(output)}`,
      'Check your quota and the folder’s permissions.',
    );
  if (output.stdout.trim())
    throw problem(
      'refused',
      `Another run is at work there: ${output.stdout.trim()}.`,
      `Wait for it, or choose another working folder. If you know that it has ended, remove ${lockFile(plan)}.`,
    );
  if (plan.lastRun !== undefined && plan.lastRun !== (await lastRunIn(link, plan)))
    throw problem(
      'refused',
      'Another run has worked there since this one was planned.',
      'Run it again, which reuses what that run has done.',
    );
}

export async function unlockFolder({ link }: ClusterContext, { key, plan }: Holder): Promise<void> {
  await link.run({
    purpose: 'Unlock a workflow’s folder',
    script: FUNCTIONS + commandLine(['jd_unlock', lockFile(plan), key]),
  });
}
