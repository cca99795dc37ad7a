import { z } from 'zod';
import type { Pipeline, PipelineDetails } from '../model/pipeline.ts';
import { cluster, id, returns } from './call.ts';
import type { FailureExplanation } from './diagnosis.ts';

export const pipelineContract = {
  /** Live pipelines and those of the last week, once the tools' logs have been read since the last poll. */
  listPipelines: returns<Pipeline[]>()({ cluster: cluster.optional() }),
  showPipeline: returns<PipelineDetails>()({ id }),
  whyLocalRuleFailed: returns<FailureExplanation>()({ id, localId: z.string() }),
  /** Of the jobs that are only guessed to be the run's, it cancels just those named in `guessed`. */
  cancelPipeline: returns<PipelineDetails>()({ id, guessed: z.array(id).default([]) }),
  groupPipeline: returns<Pipeline>()({ id, isGrouped: z.boolean() }),
};
