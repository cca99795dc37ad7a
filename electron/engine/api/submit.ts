import pTimeout from 'p-timeout';
import type { Handlers } from '../../../shared/api/contract.ts';
import { type Submitted, WAIT_FOR_LIMITS_MS } from '../../../shared/api/submit.ts';
import { clusterLabel } from '../../../shared/model/cluster.ts';
import { problem } from '../../../shared/model/failure.ts';
import type { JobRequest } from '../../../shared/model/request.ts';
import { advance } from '../../jobs/advance.ts';
import { partsToRerun, type RerunChoice } from '../../jobs/retry.ts';
import { asOfNow, hasEnded, lastSubmission, summarize } from '../../jobs/summary.ts';
import { chosenTasks } from '../../jobs/task-list.ts';
import { checkScript } from '../../scripts/checks/check-script.ts';
import type { JobRecord } from '../../store/records.ts';
import { enqueue } from '../../submission/enqueue.ts';
import { ownPart, prepare, prepareFirst } from '../../submission/prepare.ts';
import { type CallContext, jobWhen } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';
import { policyOf } from '../../jobs/policy.ts';

const LONGEST_WAIT_MS = 90_000;
/** After a poll that hung, pacing may put the next one off for minutes. */
const WAIT_FOR_POLL_MS = 15_000;

function hasFirstOutcome(job: JobRecord): boolean {
  const { phase, reason, doubt } = lastSubmission(job);
  if (phase === 'waiting') return reason !== null;
  // A refusal in words that we do not know is settled by the next poll, which is worth waiting for.
  if (phase === 'unconfirmed') return doubt?.transient !== false;
  return phase !== 'sending';
}

function refuseRerun(job: JobRecord, id: string, choice: RerunChoice): void {
  if (!job.own)
    throw problem(
      'invalid',
      `Job ${id} was not submitted through Jobdeck.`,
      'Submit its script as a new job.',
    );
  if (!hasEnded(job))
    throw problem('invalid', `Job ${id} has not ended.`, 'Wait for it, or cancel it first.');
  if (partsToRerun(job, choice).length === 0)
    throw problem(
      'invalid',
      `Nothing of job ${id} is known to have failed.`,
      'Rerun all of it, if that is what you want.',
    );
}

function refuseOverLimits({ record, scheduler, knownChoices }: ClusterSession, request: JobRequest): void {
  const to = { label: clusterLabel(record.name), scheduler, choices: knownChoices };
  const error = checkScript(request, [scheduler], to).find(
    ({ severity, topic, field }) => severity === 'error' && topic === 'request' && field !== 'mpi',
  );
  if (error)
    throw problem(
      'invalid',
      error.message,
      'To submit it anyway, edit a copy, or add --force on the command line.',
      error.field,
    );
}

export function submitCalls({
  clusters,
  repository,
  ask,
  gone,
}: CallContext): Pick<Handlers, 'preview' | 'submit' | 'rerun'> {
  // If this fails the job waits, and says why.
  const trySignIn = (session: ClusterSession): Promise<void> => session.signIn(ask).catch(() => {});

  async function firstOutcome(session: ClusterSession, job: JobRecord, notes: string[]): Promise<Submitted> {
    const wasFailing = session.fault !== null;
    await trySignIn(session);
    // What the job says it is waiting for may be over already; a poll tells.
    if (wasFailing)
      await pTimeout(session.monitor.refresh(), { milliseconds: WAIT_FOR_POLL_MS, message: false });
    session.dispatch();
    await jobWhen(
      repository,
      job,
      hasFirstOutcome,
      AbortSignal.any([gone, AbortSignal.timeout(LONGEST_WAIT_MS)]),
    );
    // A plain process never queues, and looking at it costs nobody anything.
    if (!policyOf(session.scheduler).isShared) await session.monitor.refresh();
    const current = repository.get(job.id) ?? job;
    return { job: asOfNow(summarize(current)), refusal: lastSubmission(current).refusal, notes };
  }

  return {
    async preview({ cluster, key, request }) {
      const session = clusters.get(cluster);
      if (!session.record.host) await session.settled();
      const { name, workdir, folder, command, wrapper, script, notes } = prepareFirst(
        session,
        ownPart(session, key, request),
      );
      return { name, workdir, folder, command, wrapper, script, notes };
    },

    async submit({ cluster, key, request, callerEnvironment }) {
      const session = clusters.get(cluster);
      request.after.forEach((id) => repository.require(id));
      if (!session.record.host) await trySignIn(session);
      const { job, notes } = enqueue(session, key, request, callerEnvironment);
      return firstOutcome(session, job, notes);
    },

    async rerun({ id, failedOnly, tasks, resources, force }) {
      const session = clusters.get(repository.require(id).cluster);
      const isChecked = !force && Object.values(resources).some((value) => value !== undefined);
      // Without the queues' limits the job still goes, and the scheduler judges it.
      if (isChecked)
        await pTimeout(session.choicesIfAvailable(), { milliseconds: WAIT_FOR_LIMITS_MS, message: false });
      const job = repository.require(id);
      const choice = { failedOnly, tasks: tasks === undefined ? undefined : chosenTasks(job, tasks) };
      refuseRerun(job, id, choice);
      const event = { kind: 'rerun', ...choice, resources } as const;
      // A request that cannot be submitted must not cost the job its outcome.
      const next = lastSubmission(advance(job, event, Date.now()));
      const { notes } = prepare(session, job.own!, next, { after: [], cancelled: [] });
      if (isChecked) refuseOverLimits(session, { ...job.own!.request, resources: next.resources });
      repository.record([{ id: job.id, event }]);
      return firstOutcome(session, job, notes);
    },
  };
}
