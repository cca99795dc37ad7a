import { isFinal } from '../../shared/model/job.ts';
import type { AccountingReader } from '../monitor/accounting-reader.ts';
import type { Tracked } from '../jobs/repository.ts';
import { hasPassed } from '../jobs/clock.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { partsOfSubmission, summarize } from '../jobs/summary.ts';
import type { SubmitPlan } from '../schedulers/scheduler.ts';

/** A job that was live this recently is still known to the scheduler: by default Slurm forgets after 300 s. */
const STILL_KNOWN_MS = 240_000;

/** `delayed` lasts until the next poll. */
export interface Obstacle {
  kind: 'blocked' | 'delayed';
  reason: string;
}

export function isLastPollOld({ record }: ClusterContext): boolean {
  return hasPassed(STILL_KNOWN_MS, record.checkedAt ?? 0);
}

/** Ids get reused, and the one that is meant is the latest. */
function latestWithId(cluster: ClusterContext, id: string, server: string | null): Tracked | undefined {
  const submittedAt = ({ submission }: Tracked): number => submission.notBefore ?? submission.sent?.at ?? 0;
  return cluster.repository
    .withSchedulerId(cluster.record.name, id)
    .filter(({ submission }) => submission.server === server)
    .toSorted((a, b) => submittedAt(b) - submittedAt(a))[0];
}

function obstacleIn(cluster: ClusterContext, { job, submission }: Tracked): Obstacle | null {
  const parent = `job ${submission.schedulerId} (${summarize(job).name})`;
  const parts = partsOfSubmission(job, submission);
  const failed = parts.find(({ status }) => isFinal(status.state) && status.state !== 'succeeded');
  if (failed) {
    const outcome = failed.status.state.replaceAll('_', ' ');
    return {
      kind: 'blocked',
      reason: `It needs ${parent} to succeed, but that job’s outcome is: ${outcome}`,
    };
  }
  return parts.some(({ status, task }) => !isFinal(status.state) && (isLastPollOld(cluster) || task?.missing))
    ? { kind: 'delayed', reason: `Waiting to learn what became of ${parent}` }
    : null;
}

/**
 * Why the job must not be sent: a parent that it needs has failed, or may have.
 * A scheduler that has forgotten the parent would take the dependency as met.
 */
export async function unmetParent(
  cluster: ClusterContext,
  accounting: AccountingReader,
  { parents, server }: Pick<SubmitPlan, 'parents' | 'server'>,
): Promise<Obstacle | null> {
  const unseen = parents.filter((id) => !latestWithId(cluster, id, server));
  // Of a parent that accounting does not know either, the scheduler decides, as it would in a terminal.
  const isAnswered =
    unseen.length === 0 ||
    (accounting.status !== 'failing' &&
      (await accounting.ask({ ids: unseen }, server).then(
        () => true,
        () => false,
      )));
  const obstacles = parents.flatMap((id) => {
    const parent = latestWithId(cluster, id, server);
    return (parent && obstacleIn(cluster, parent)) ?? [];
  });
  return (
    obstacles.find(({ kind }) => kind === 'blocked') ??
    obstacles[0] ??
    (isAnswered ? null : { kind: 'delayed', reason: `Waiting for accounting to tell of job ${unseen[0]}` })
  );
}
