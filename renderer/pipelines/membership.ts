// Which pipeline a job is part of.
import { useMemo } from 'react';
import type { Pipeline, PipelineStep } from '../../shared/model/pipeline.ts';
import { usePipelines } from './pipelines-store.ts';

export interface Member {
  pipeline: Pipeline;
  /** Null for its head job. */
  step: PipelineStep | null;
}

/** By job id. A head that is only guessed keeps its own row. */
export type Membership = ReadonlyMap<string, Member>;

export function membershipOf(pipelines: Iterable<Pipeline>): Membership {
  const members = new Map<string, Member>();
  for (const pipeline of pipelines) {
    if (!pipeline.isGrouped) continue;
    if (pipeline.head?.isGuess === false) members.set(pipeline.head.id, { pipeline, step: null });
    for (const step of pipeline.steps) {
      const place = { pipeline, step };
      for (const id of step.jobIds) members.set(id, place);
    }
  }
  return members;
}

export function useMembership(): Membership {
  const pipelines = usePipelines((state) => state.pipelines);
  return useMemo(() => membershipOf(pipelines.values()), [pipelines]);
}
