import { dirname } from 'node:path';
import { LOCAL_CLUSTER } from '../../../shared/model/cluster.ts';
import type { Handlers } from '../../../shared/api/contract.ts';
import { problem } from '../../../shared/model/failure.ts';
import type { Forecast, Run } from '../../../shared/model/workflow.ts';
import type { RunOptions, workflowContract } from '../../../shared/api/workflows.ts';
import { projectFolder, settleProjectFolder } from '../../submission/project-folder.ts';
import { computerPath } from '../../transfer/listing.ts';
import { jsonSchema } from '../../workflows/file-schema.ts';
import { type Plan, planDigest, workDigest } from '../../workflows/model.ts';
import { forecastWorkflow, planWorkflow, WorkflowChecker } from '../../workflows/planning.ts';
import { reusedFrom } from '../../workflows/reused-tasks.ts';
import type { WorkflowRun } from '../../workflows/run.ts';
import type { Runs } from '../../workflows/runs.ts';
import { rowsInState, taskOf, viewOf } from '../../workflows/views.ts';
import { readWorkflowText, saveWorkflowText } from '../../workflows/workflow-files.ts';
import { suggestion } from '../../yaml/source.ts';
import type { CallContext } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';

/** Whether asking for `next` is asking for the run that is under way. */
function isSameRun(live: Plan, next: Plan): boolean {
  return (
    next.options.force.length + next.options.accept.length === 0 && workDigest(live) === workDigest(next)
  );
}

interface Start {
  key: string;
  options: RunOptions;
  callerEnvironment: Record<string, string> | undefined;
  expected: string | undefined;
  firstMark?: number;
}

export function workflowCalls(
  context: CallContext,
  runs: Runs,
): Pick<Handlers, keyof typeof workflowContract> {
  const { clusters, ask, gone } = context;
  const checker = new WorkflowChecker();
  const resolved = (options: RunOptions): RunOptions => ({ ...options, path: computerPath(options.path) });
  const view = (run: WorkflowRun): Run => viewOf(run, runs.revision);

  async function reach(cluster: string | null): Promise<ClusterSession> {
    const session = clusters.get(cluster ?? LOCAL_CLUSTER);
    await session.signIn(ask);
    return session;
  }

  const sources = { reach, formerUploads: runs.formerUploads.bind(runs), runEnds: runs.ends.bind(runs) };

  /** False if another project has taken the folder since the plan was made. */
  async function claimFolder({ cluster, options }: Plan): Promise<boolean> {
    const session = clusters.get(cluster.cluster);
    const origin = {
      source: { side: 'computer', folder: dirname(options.path) },
      createWorkdir: true,
    } as const;
    await settleProjectFolder(session, origin, 'claim');
    return projectFolder(session, origin).path === cluster.folder;
  }

  async function start({ key, options, callerEnvironment, expected, firstMark }: Start): Promise<Run> {
    for (;;) {
      const known = runs.withKey(key);
      if (known) return view(known);
      const before = runs.list().map(({ id, endedAt }) => [id, endedAt]);
      const planned = await planWorkflow(resolved(options), sources, firstMark);
      if (planned.hasNamedFolder && !(await claimFolder(planned))) continue;
      const rival = runs.rivalOf(planned);
      if (rival?.key === key) return view(rival);
      if (rival && isSameRun(rival.plan, planned)) {
        const joined = view(rival);
        const notice = `${joined.id} is running this workflow already, so no new run was started.`;
        return { ...joined, notices: [notice, ...joined.notices] };
      }
      if (rival)
        throw problem(
          'refused',
          `${planned.name} is running in that folder already, as ${rival.publicId}.`,
          `Wait for ${rival.publicId} to end, or cancel it.`,
        );
      if (expected !== undefined && expected !== planDigest(planned))
        throw problem(
          'refused',
          'Its files have changed since the plan was shown, so nothing was started.',
          'Look at the new plan, and run it again.',
        );
      // One that ended meanwhile has left results that the plan does not know of.
      const isOutdated = runs
        .list()
        .some(
          ({ id, name, endedAt }) =>
            name === planned.name && !before.some(([otherId, ended]) => otherId === id && ended === endedAt),
        );
      if (!isOutdated) {
        const runsHere =
          planned.computer ?? clusters.get(options.cluster).record.settings.connection.kind === 'local';
        return view(runs.add(key, { ...planned, ...(runsHere && { callerEnvironment }) }));
      }
    }
  }

  async function forecast(options: RunOptions, firstMark?: number): Promise<Forecast> {
    const made = await forecastWorkflow(resolved(options), sources, firstMark);
    const rival = runs.rivalOf({ name: made.name, cluster: made });
    if (!rival) return made;
    const notice = `${rival.publicId} is running in that folder, so none of this can start before it has ended.`;
    return { ...made, notices: [notice, ...made.notices] };
  }

  function rerunOf(id: string, force: string[]): Pick<Start, 'options' | 'firstMark' | 'callerEnvironment'> {
    const { plan, journal } = runs.require(id);
    if (!journal.end) throw problem('invalid', `${id} has not ended.`, 'Wait for it, or cancel it first.');
    const { options, firstMark, callerEnvironment } = plan;
    // What has succeeded since the first mark would not be forced.
    if (force.length > 0) return { options: { ...options, force, accept: [] }, callerEnvironment };
    return {
      options: { ...options, accept: journal.isPrepared ? [] : options.accept },
      firstMark,
      callerEnvironment,
    };
  }

  return {
    readWorkflow: ({ path }) => readWorkflowText(computerPath(path)),

    saveWorkflow({ path, text, replaces }) {
      saveWorkflowText(computerPath(path), text, replaces);
      return null;
    },

    checkWorkflow: ({ path, text }) => checker.check(computerPath(path), text),
    workflowSchema: jsonSchema,
    planWorkflow: (options) => forecast(options),
    runWorkflow: ({ key, callerEnvironment, expected, ...options }) =>
      start({ key, options, callerEnvironment, expected }),

    planRerun({ id, force }) {
      const { options, firstMark } = rerunOf(id, force);
      return forecast(options, firstMark);
    },

    rerunWorkflow({ key, id, force, callerEnvironment, expected }) {
      const earlier = rerunOf(id, force);
      return start({
        ...earlier,
        key,
        expected,
        callerEnvironment: callerEnvironment ?? earlier.callerEnvironment,
      });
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
        tasks: rows
          .slice(offset, offset + limit)
          .map((row) => ({ ...taskOf(run, number, row), reusedFrom: reusedFrom(runs, run, number, row) })),
        total: rows.length,
      };
    },

    async controlRun({ id, action }) {
      const run = runs.require(id);
      const { end, stop } = run.journal;
      if (end && action !== 'cancel')
        throw problem('invalid', `${id} has ended.`, 'Rerun it for what is left.');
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
        // Stored, so that jobs which cannot be held or released now are when the cluster is back.
        run.append([{ kind: 'paused', isPaused: action === 'pause' }]);
        clusters.all().forEach((session) => session.nudge());
        if (run.dueForPause.length > 0) await reach(run.plan.cluster.cluster).catch(() => {});
        while (run.dueForPause.length > 0 && !run.trouble && !gone.aborted)
          await runs.changeSince(runs.revision, gone);
      }
      return view(run);
    },

    deleteRun({ id }) {
      runs.delete(runs.require(id));
      return null;
    },
  };
}
