import type { Handlers } from '../../../shared/api/contract.ts';
import type { pipelineContract } from '../../../shared/api/pipelines.ts';
import { plural } from '../../../shared/format/words.ts';
import { problem } from '../../../shared/model/failure.ts';
import { isFinal } from '../../../shared/model/job.ts';
import type { PipelineDetails } from '../../../shared/model/pipeline.ts';
import { explainLocalRule } from '../../diagnosis/local-rule.ts';
import type { Pipelines } from '../../pipelines/pipelines.ts';
import type { CallContext } from './context.ts';
import { jobCalls } from './jobs.ts';

export function pipelineCalls(
  context: CallContext,
  pipelines: Pipelines,
): Pick<Handlers, keyof typeof pipelineContract> {
  const details = (id: string): PipelineDetails => {
    const { owner, run } = pipelines.require(id);
    return owner.details(run);
  };
  return {
    async listPipelines({ cluster }) {
      const name = cluster && context.clusters.get(cluster).record.name;
      await pipelines.catchUp(name);
      return pipelines.list().filter((pipeline) => (name ?? pipeline.cluster) === pipeline.cluster);
    },

    showPipeline: ({ id }) => details(id),

    async whyLocalRuleFailed({ id, localId }) {
      const { cluster, folder, log } = pipelines.require(id).run.record;
      const failure = log?.local?.failures.find(({ task }) => task === localId);
      // It may be being retried by now.
      if (!failure) return { causes: [], notice: 'The run’s log no longer counts it as failed.' };
      const session = context.clusters.get(cluster);
      await session.settled();
      return explainLocalRule(session, failure, folder!, log!.path);
    },

    async cancelPipeline({ id, guessed }) {
      const { owner, run } = pipelines.require(id);
      const { live, state, head } = owner.details(run);
      const named = new Set(guessed);
      const ids = [...live.known, ...live.guessed.filter((job) => named.has(job))];
      if (ids.length === 0 && live.guessed.some((job) => run.isGuess || job !== head?.id))
        throw problem(
          'invalid',
          `Jobdeck only guesses that ${plural(live.guessed.length, 'live job')} ${live.guessed.length > 1 ? 'belong' : 'belongs'} to ${id}, so nothing was cancelled.`,
          `Check them with \`jobdeck pipelines show ${id}\`, and add --guessed to cancel them.`,
        );
      if (ids.length === 0 && isFinal(state)) return details(id);
      const cancelling = jobCalls(context).cancelJobs({ ids });
      owner.change(run, { cancel: run.isGuess ? 'listed' : 'all' });
      await cancelling;
      return owner.details(run);
    },

    groupPipeline({ id, isGrouped }) {
      const { owner, run } = pipelines.require(id);
      owner.change(run, { isGrouped });
      return owner.details(run);
    },
  };
}
