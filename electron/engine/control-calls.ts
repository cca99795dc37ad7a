// What a user may do to jobs that the scheduler has, besides cancelling them.
import type { Handlers } from '../../shared/contract.ts';
import { problem } from '../../shared/failure.ts';
import { type Command, complaint } from '../../shared/shell.ts';
import { followAsOne } from '../monitor/following.ts';
import { observed, type Tracked } from '../monitor/ledger.ts';
import { handleOf, targetOf } from '../monitor/site.ts';
import { asOfNow, liveSubmissions, summarize } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import type { CallContext } from './call-context.ts';
import type { ClusterSession } from './cluster-session.ts';

function inQueue(job: JobRecord): Tracked[] {
  const live = liveSubmissions(job).map((submission) => ({ job, submission }));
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
    'The job may have moved on meanwhile, or only an administrator may do this.',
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
  ledger,
  ask,
}: CallContext): Pick<Handlers, 'controlJobs' | 'changeJob' | 'followJobs'> {
  return {
    async controlJobs({ ids, action }) {
      const tracked = ids.map((id) => ledger.require(id)).flatMap(inQueue);
      const groups = Map.groupBy(tracked, ({ job, submission }) => `${job.cluster}\n${submission.server}`);
      await Promise.all(
        Array.from(groups.values(), async (group) => {
          const { job, submission } = group[0]!;
          const session = clusters.get(job.cluster);
          const { scheduler } = session;
          if (!scheduler.control || !scheduler.info.actions.includes(action))
            throw notOffered(session, `${action} a job`);
          await session.signIn(ask);
          await carryOut(
            session,
            scheduler.control(targetOf(session, submission.server), action, group.map(handleOf)),
          );
        }),
      );
      return null;
    },

    async changeJob({ id, ...change }) {
      const job = ledger.require(id);
      const session = clusters.get(job.cluster);
      const { scheduler } = session;
      const { changes } = scheduler.info;
      if (change.walltimeSeconds && !changes.includes('walltimeSeconds'))
        throw notOffered(session, 'change a job’s time limit');
      if (change.memoryMb && !changes.includes('memoryMb'))
        throw notOffered(session, 'change a job’s memory');
      if (!scheduler.change || (change.throttle && !changes.includes('throttle')))
        throw notOffered(session, 'change an array’s throttle');
      await session.signIn(ask);
      const { throttle } = change;
      for (const tracked of inQueue(job)) {
        await carryOut(
          session,
          scheduler.change(targetOf(session, tracked.submission.server), handleOf(tracked), change),
        );
        if (!throttle) continue;
        await session.monitor.caughtUp();
        ledger.record([observed(tracked, { kind: 'throttled', throttle })]);
      }
      return null;
    },

    async followJobs({ cluster, schedulerIds }) {
      const session = clusters.get(cluster);
      await session.signIn(ask);
      await session.monitor.refresh();
      return asOfNow(summarize(await followAsOne(session, session.monitor.poll.accounting, schedulerIds)));
    },
  };
}
