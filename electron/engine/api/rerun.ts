import pTimeout from 'p-timeout';
import type { Handlers } from '../../../shared/api/contract.ts';
import { WAIT_FOR_LIMITS_MS } from '../../../shared/api/submit.ts';
import { clusterLabel } from '../../../shared/model/cluster.ts';
import { problem } from '../../../shared/model/failure.ts';
import type { JobRequest } from '../../../shared/model/request.ts';
import type { Problem } from '../../../shared/model/script-check.ts';
import { advance } from '../../jobs/advance.ts';
import { mayRerun, partsToRerun, type RerunChoice } from '../../jobs/retry.ts';
import { lastSubmission, publicId, tasksOf } from '../../jobs/summary.ts';
import { chosenTasks } from '../../jobs/task-list.ts';
import { checkScript } from '../../scripts/checks/check-script.ts';
import type { JobRecord } from '../../store/records.ts';
import { checkOnCluster } from '../../submission/check-on-cluster.ts';
import { type Current, hasFilesOnCluster, readCurrent } from '../../submission/current-files.ts';
import { prepare, type Prepared } from '../../submission/prepare.ts';
import type { ClusterSession } from '../cluster-session.ts';
import type { CallContext } from './context.ts';
import { firstOutcome } from './first-outcome.ts';

/** Throws unless the job can be run again in that way. */
function choiceFor(job: JobRecord, failedOnly: boolean, tasks: string | undefined): RerunChoice {
  const id = publicId(job);
  const choice = { failedOnly, tasks: tasks === undefined ? undefined : chosenTasks(job, tasks) };
  if (!job.own)
    throw problem(
      'invalid',
      `Job ${id} was not submitted through Jobdeck.`,
      'Submit its script as a new job.',
    );
  if (!mayRerun(job, choice))
    throw problem(
      'invalid',
      `Job ${id} has not ended.`,
      lastSubmission(job).indexes && !job.stop
        ? 'Wait for it, or cancel it first. Its failed tasks can be rerun as soon as all of its tasks have been submitted.'
        : 'Wait for it, or cancel it first.',
    );
  if (partsToRerun(job, choice).length > 0) return choice;
  throw failedOnly
    ? problem(
        'invalid',
        `Nothing of job ${id} is known to have failed.`,
        'Rerun all of it, if that is what you want.',
      )
    : problem('invalid', `Those tasks of job ${id} have not ended.`, 'Wait for them, or cancel them first.');
}

/** The faults of a script that has run before have been accepted already. What gives no answer is left for the scheduler to judge. */
async function refuseErrors(
  session: ClusterSession,
  request: JobRequest,
  prepared: Prepared,
  isNewScript: boolean,
): Promise<void> {
  const { record, scheduler, knownChoices } = session;
  const to = { label: clusterLabel(record.name), scheduler, choices: knownChoices };
  const errorAmong = (problems: Problem[]): Problem | undefined =>
    problems.find(({ severity }) => severity === 'error');
  const dryRun = async (): Promise<Problem[]> => {
    const asking = checkOnCluster(session, prepared, '').catch(() => undefined);
    return (await pTimeout(asking, { milliseconds: WAIT_FOR_LIMITS_MS, message: false }))?.problems ?? [];
  };
  const error =
    errorAmong(
      checkScript(request, [scheduler], to).filter(
        ({ topic, field }) => (isNewScript || topic === 'request') && field !== 'mpi',
      ),
    ) ?? errorAmong(await dryRun());
  if (error)
    throw problem(
      'invalid',
      `${error.line && isNewScript ? `Line ${error.line}: ` : ''}${error.message}`,
      'To submit it anyway, edit a copy, or add --force on the command line.',
      error.field,
    );
}

export function rerunCalls(context: CallContext): Pick<Handlers, 'planJobRerun' | 'rerun'> {
  const { clusters, repository, ask } = context;

  async function compare(job: JobRecord, choice: RerunChoice): Promise<Current> {
    const session = clusters.get(job.cluster);
    // If this fails, the plan says what could not be compared.
    if (hasFilesOnCluster(job.own!.request)) await session.signIn(ask).catch(() => {});
    return readCurrent(session, job, choice);
  }

  return {
    async planJobRerun({ id, failedOnly, tasks }) {
      const job = repository.require(id);
      return (await compare(job, choiceFor(job, failedOnly, tasks))).plan;
    },

    async rerun({ id, failedOnly, tasks, resources, current, force }) {
      const asked = repository.require(id);
      const session = clusters.get(asked.cluster);
      const wanted = choiceFor(asked, failedOnly, tasks);
      const { version, plan } = (current && (await compare(asked, wanted))) || {};
      if (plan?.obstacle)
        throw problem('refused', `Job ${id} cannot be rerun with the current code.`, plan.obstacle);
      const isNewScript = version !== undefined && version.request.script !== asked.own!.request.script;
      const isChecked =
        !force && (isNewScript || Object.values(resources).some((value) => value !== undefined));
      // Without the queues' limits the job still goes, and the scheduler judges it.
      if (isChecked)
        await pTimeout(session.choicesIfAvailable(), { milliseconds: WAIT_FOR_LIMITS_MS, message: false });

      // Tasks that have failed since were not compared.
      const compared = version && lastSubmission(asked).indexes && tasksOf(partsToRerun(asked, wanted));
      const event = {
        kind: 'rerun',
        ...wanted,
        ...(compared && { tasks: compared }),
        resources,
        version,
      } as const;
      // A request that cannot be submitted must not cost the job its outcome.
      const rehearse = (): Prepared => {
        const job = repository.require(id);
        choiceFor(job, failedOnly, tasks);
        const next = advance(job, event, Date.now());
        return prepare(session, next.own!, lastSubmission(next), { after: [], cancelled: [] });
      };
      if (isChecked) {
        const prepared = rehearse();
        await refuseErrors(
          session,
          { ...(version ?? asked.own!).request, resources: prepared.input.resources },
          prepared,
          isNewScript,
        );
      }
      // The job may have changed during the checks.
      const { notes } = rehearse();
      repository.record([{ id: asked.id, event }]);
      return firstOutcome(context, session, asked, notes);
    },
  };
}
