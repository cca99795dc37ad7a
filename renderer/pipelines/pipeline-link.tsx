import { Anchor } from '@mantine/core';
import type { ReactElement } from 'react';
import { titleOf } from '../../shared/model/pipeline.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import type { Member } from './membership.ts';
import { openPipeline, revealPipeline } from './pipelines-store.ts';

/** Leads from a job to its pipeline. In the job list, the filters stay as they are. */
export function PipelineLink({ pipeline, step }: Member): ReactElement {
  const show = useNavigation(({ view }) => (view === 'jobs' ? openPipeline : revealPipeline));
  return (
    <Anchor component="button" inherit c="var(--accent)" ta="start" onClick={() => show(pipeline.id)}>
      {titleOf(pipeline)} ({pipeline.id}
      {pipeline.isGuess && ', a guess'}), {step ? `step ${step.name}` : 'head job'}
    </Anchor>
  );
}
