// What a user may do to jobs that the scheduler has, besides cancelling them.
import type { Handlers } from '../../../shared/api/contract.ts';
import { problem } from '../../../shared/model/failure.ts';
import { isWaiting } from '../../../shared/model/job.ts';
import { type Command, complaint } from '../../../shared/format/shell.ts';
import { followAsOne } from '../../lifecycle/following.ts';
import { observed, type Tracked } from '../../jobs/repository.ts';
import { handleOf, targetOf } from '../../jobs/cluster-context.ts';
import { asOfNow, liveSubmissions, summarize } from '../../jobs/summary.ts';
import type { JobRecord } from '../../store/records.ts';
import type { CallContext } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';

function inQueue(job: JobRecord): Tracked[] {
  const live = liveSubmissions(job)
    .filter(({ tasks }) => tasks.some(({ missing }) => !missing))
    .map((submission) => ({ job, submission }));
  if (live.length > 0) return live;
  throw problem(
    'invalid',
    `${summarize(job).name} is not in the scheduler’s queue.`,
    'Choose a job that is queued or running.',
  );
}

async function carryOut(session: ClusterSession, command: Command): Promise<void> {
  const output = await session.link.run(command);
  session.monitor.askEarly('user');
  if (output.status === 0) return;
  throw problem(
    'scheduler',
    `The scheduler said: ${complaint(output)}`,
    'The scheduler may be down, the job may have moved on, or only an administrator may do this. Refresh to see which.',
  );
}

function notOffered({ record, scheduler }: ClusterSession, what: string): Error {
  return problem(
    'invalid',
    `On ${record.name} (${scheduler.info.label}), Jobdeck cannot ${what}.`,
    'Cancel the job and submit it again instead.',
  );
}

export function controlCalls({
  clusters,
  repository,
  ask,
}: CallContext): Pick<Handlers, 'controlJobs' | 'changeJob' | 'followJobs'> {
  /** These jobs' submissions in the queue, once a recent listing has shown that their ids are still theirs. */
  async function confirmed(ids: string[]): Promise<Tracked[]> {
    const listed = (): Tracked[] => ids.map((id) => repository.require(id)).flatMap(inQueue);
    for (const { job, submission } of listed()) {
      const session = clusters.get(job.cluster);
      await session.signIn(ask);
      if (!session.monitor.confirmsIds(submission.server)) await session.monitor.refresh();
      if (!session.monitor.confirmsIds(submission.server))
        throw problem(
          'scheduler',
          `The queue of ${job.cluster} cannot be listed, so Jobdeck cannot tell whether job ${submission.schedulerId} is still this job.`,
          'Try again when the scheduler answers.',
        );
    }
    return listed();
  }

  /** A shorter limit would cut a running job short, and few users may raise it again. */
  async function requireWaiting(session: ClusterSession, id: string): Promise<void> {
    await session.signIn(ask);
    await session.monitor.refresh();
    const { name, state } = summarize(repository.require(id));
    if (!isWaiting(state))
      throw problem('invalid', `${name} is no longer waiting, so it was not changed.`, 'Look at it again.');
  }

  return {
    async controlJobs({ ids, action }) {
      const tracked = await confirmed(ids);
      const groups = Map.groupBy(tracked, ({ job, submission }) => `${job.cluster}\n${submission.server}`);
      await Promise.all(
        Array.from(groups.values(), async (group) => {
          const { job, submission } = group[0]!;
          const session = clusters.get(job.cluster);
          const { scheduler } = session;
          if (!scheduler.control || !scheduler.info.actions.includes(action))
            throw notOffered(session, `${action} a job`);
          await carryOut(
            session,
            scheduler.control(targetOf(session, submission.server), action, group.map(handleOf)),
          );
        }),
      );
      return null;
    },

    async changeJob({ id, ifWaiting, ...change }) {
      const job = repository.require(id);
      const session = clusters.get(job.cluster);
      const { scheduler } = session;
      const { changes } = scheduler.info;
      if (change.walltimeSeconds && !changes.includes('walltimeSeconds'))
        throw notOffered(session, 'change a job’s time limit');
      if (change.memoryMb && !changes.includes('memoryMb'))
        throw notOffered(session, 'change a job’s memory');
      if (change.queue && !changes.includes('queue'))
        throw notOffered(session, 'move a job to another queue');
      if (!scheduler.change || (change.throttle && !changes.includes('throttle')))
        throw notOffered(session, 'change an array’s throttle');
      if (ifWaiting || change.queue) await requireWaiting(session, id);
      const { throttle } = change;
      for (const tracked of await confirmed([id])) {
        await carryOut(
          session,
          scheduler.change(targetOf(session, tracked.submission.server), handleOf(tracked), change),
        );
        if (!throttle) continue;
        await session.monitor.caughtUp();
        repository.record([observed(tracked, { kind: 'throttled', throttle })]);
      }
      return null;
    },

    async followJobs({ cluster, schedulerIds }) {
      const session = clusters.get(cluster);
      await session.signIn(ask);
      await session.monitor.refresh();
      return asOfNow(summarize(await followAsOne(session, session.accounting, schedulerIds)));
    },
  };
}
