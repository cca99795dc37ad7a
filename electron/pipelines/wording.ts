// What notifications and alerts say of a pipeline.
import { isFailure, type JobState } from '../../shared/model/job.ts';
import { countIn, describeProgress, titleOf } from '../../shared/model/pipeline.ts';
import type { PipelineEvent } from './events.ts';

export interface PipelineWords {
  isFailure: boolean;
  state: JobState;
  title: string;
  facts: string[];
}

export function describePipelineEvent(
  event: PipelineEvent,
  wordsForEnd: (state: JobState) => string,
): PipelineWords {
  const { pipeline } = event;
  const name = titleOf(pipeline);
  const factsWith = (reason: string | null): string[] =>
    [reason, describeProgress(pipeline), pipeline.isGuess && 'The grouping is a guess'].filter(
      (fact) => typeof fact === 'string',
    );
  if (event.kind === 'first-failure') {
    const { step, sample, reason } = event.failure;
    // An array is still live when its first task has failed.
    const state = isFailure(event.failure.state) ? event.failure.state : 'failed';
    const title = `${name}: ${step}${sample ? ` (${sample})` : ''} ${wordsForEnd(state)}`;
    return { isFailure: true, state, title, facts: factsWith(reason) };
  }
  const { state, reason, log, counts } = pipeline;
  // Without a log, that is how a run ends that went well. A log with no end means that the tool has died.
  const isQuietEnd = state === 'unknown' && !log && countIn(counts, (one) => one === 'unknown') === 0;
  return {
    isFailure: isFailure(state) || (state === 'unknown' && !isQuietEnd),
    state,
    title: `${name} ${isQuietEnd ? 'has no jobs left' : wordsForEnd(state)}`,
    facts: factsWith(reason),
  };
}
