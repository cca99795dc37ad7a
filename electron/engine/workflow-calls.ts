import { isDeepStrictEqual } from 'node:util';
import { type JobAction, LOCAL_CLUSTER } from '../../shared/cluster.ts';
import type { Handlers } from '../../shared/contract.ts';
import { problem } from '../../shared/failure.ts';
import type { Run } from '../../shared/workflow.ts';
import type { RunOptions, workflowContract } from '../../shared/workflow-contract.ts';
import { summarize } from '../monitor/summary.ts';
import { computerPath } from '../transfer/listing.ts';
import { jsonSchema } from '../workflows/file-schema.ts';
import { loadWorkflow } from '../workflows/load.ts';
import type { Plan } from '../workflows/model.ts';
import { makePlan } from '../workflows/plan.ts';
import type { WorkflowRun } from '../workflows/run.ts';
import type { Runs } from '../workflows/runs.ts';
import { forecastOf, rowsInState, taskOf, viewOf } from '../workflows/views.ts';
import { readWorkflowText, requireWorkflowText, saveWorkflowText } from '../workflows/workflow-files.ts';
import { suggestion } from '../workflows/yaml-source.ts';
import type { CallContext } from './call-context.ts';
import type { ClusterSession } from './cluster-session.ts';
import { controlCalls } from './control-calls.ts';

/** Whether asking for `next` is asking for the run that is under way. */
function isSameWish(live: Plan, next: Plan): boolean {
  const essence = ({ digest, sets, steps, options }: Plan): unknown => [
    digest,
    options.env,
    options.detach,
    sets.map(({ files, rows }) => (files ? null : rows)),
    steps.map(({ body, scripts }) => [body, scripts]),
  ];
  return (
    next.options.force.length + next.options.accept.length === 0 &&
    isDeepStrictEqual(essence(live), essence(next))
  );
}

export function workflowCalls(
  context: CallContext,
  runs: Runs,
): Pick<Handlers, keyof typeof workflowContract> {
  const { clusters, ask, gone } = context;
  const view = (run: WorkflowRun): Run => viewOf(run, runs.revision);

  async function reach(cluster: string | null): Promise<ClusterSession> {
    const session = clusters.get(cluster ?? LOCAL_CLUSTER);
    await session.signIn(ask);
    return session;
  }

  function plan(options: RunOptions, firstMark?: number): Promise<Plan> {
    const path = computerPath(options.path);
    return makePlan({ ...options, path }, requireWorkflowText(path), reach, firstMark);
  }

  async function start(key: string, options: RunOptions, firstMark?: number): Promise<Run> {
    for (;;) {
      const known = runs.withKey(key);
      if (known) return view(known);
      const before = runs.list().map(({ id, endedAt }) => [id, endedAt]);
      const planned = await plan(options, firstMark);
      const rival = runs.rivalOf(planned);
      if (rival && (rival.key === key || isSameWish(rival.plan, planned))) return view(rival);
      if (rival)
        throw problem(
          'refused',
          `${planned.name} is running in that folder already, as ${rival.publicId}.`,
          `Wait for it, or cancel it with \`jobdeck workflow cancel ${rival.publicId}\`.`,
        );
      // One that ended meanwhile has left results that the plan does not know of.
      const isOutdated = runs
        .list()
        .some(
          ({ id, name, endedAt }) =>
            name === planned.name && !before.some(([otherId, ended]) => otherId === id && ended === endedAt),
        );
      if (!isOutdated) return view(runs.add(key, planned));
    }
  }

  /** What the scheduler already has would start regardless of a pause. */
  async function holdOrRelease(
    { plan: { steps, cluster }, jobs, journal }: WorkflowRun,
    action: JobAction,
  ): Promise<void> {
    const ids = journal.batches.flatMap((batch) => {
      const job = jobs.get(batch.number);
      if (!job || !steps[batch.steps[0]!]!.isHandedOver) return [];
      const { id, state, taskCounts } = summarize(job);
      // A hold may be newer than the last poll.
      const states = action === 'hold' ? (['queued'] as const) : (['queued', 'held'] as const);
      return states.some((wanted) => state === wanted || taskCounts?.[wanted]) ? id : [];
    });
    if (ids.length > 0 && clusters.get(cluster.cluster).scheduler.info.actions.includes(action))
      await controlCalls(context).controlJobs({ ids, action });
  }

  return {
    readWorkflow: ({ path }) => readWorkflowText(computerPath(path)),

    saveWorkflow({ path, text, replaces }) {
      saveWorkflowText(computerPath(path), text, replaces);
      return null;
    },

    async checkWorkflow({ path, text }) {
      const { name, steps, problems } = await loadWorkflow(computerPath(path), text);
      return { name, steps, problems };
    },

    workflowSchema: jsonSchema,
    planWorkflow: async (options) => forecastOf(await plan(options)),
    runWorkflow: ({ key, ...options }) => start(key, options),

    rerunWorkflow({ key, id }) {
      const { plan: earlier, journal } = runs.require(id);
      if (!journal.end) throw problem('invalid', `${id} has not ended.`, 'Wait for it, or cancel it first.');
      return start(
        key,
        { ...earlier.options, accept: journal.isPrepared ? [] : earlier.options.accept },
        earlier.firstMark,
      );
    },

    async listRuns({ revision }) {
      await runs.changeSince(revision, gone);
      return { runs: runs.list(), revision: runs.revision };
    },

    async showRun({ id, revision }) {
      runs.require(id);
      await runs.changeSince(revision, gone);
      return view(runs.require(id));
    },

    listRunTasks({ id, step, state, offset, limit }) {
      const run = runs.require(id);
      const names = run.plan.steps.map(({ name }) => name);
      const number = names.indexOf(step);
      if (number < 0) throw problem('not-found', `${id} has no step “${step}”.`, suggestion(step, names));
      const rows = rowsInState(run.progress[number]!, state);
      return {
        tasks: rows.slice(offset, offset + limit).map((row) => taskOf(run, number, row)),
        total: rows.length,
      };
    },

    async controlRun({ id, action }) {
      const run = runs.require(id);
      const { end, isPaused, stop } = run.journal;
      if (end && action !== 'cancel')
        throw problem(
          'invalid',
          `${id} has ended.`,
          `Run what is left with \`jobdeck workflow rerun ${id}\`.`,
        );
      if (end || stop) return view(run);
      if (action === 'cancel') {
        run.append([
          { kind: 'stop', stop: { state: 'cancelled', cause: null, reason: 'Its workflow was cancelled' } },
        ]);
        run.advance();
        // The cancel is stored, so one that cannot be sent now goes when the cluster is back.
        await reach(run.plan.cluster.cluster)
          .then((session) => session.canceller.flush())
          .catch(() => {});
      } else {
        if (isPaused !== (action === 'pause')) run.append([{ kind: 'paused', isPaused: action === 'pause' }]);
        clusters.all().forEach((session) => session.nudge());
        // Also when asked again, as the scheduler may have been out of reach the first time.
        await holdOrRelease(run, action === 'pause' ? 'hold' : 'release');
      }
      return view(run);
    },

    deleteRun({ id }) {
      runs.delete(runs.require(id));
      return null;
    },
  };
}
