// What a pipeline's rows and its panel both show.
import { Badge } from '@mantine/core';
import type { ReactElement } from 'react';
import { isFinal, JOB_STATES } from '../../shared/model/job.ts';
import {
  countIn,
  type Pipeline,
  type PipelineStep,
  sizeOf,
  type StateCounts,
} from '../../shared/model/pipeline.ts';
import { useStaleSince } from '../clusters/clusters-store.ts';
import { CountsBar } from '../ui/counts-bar.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { STATE_LOOKS } from '../ui/states.ts';

export type Progress = Pick<Pipeline, 'counts' | 'progress'>;

export function progressOf(step: PipelineStep): Progress {
  return { counts: step.counts, progress: { done: step.counts.succeeded ?? 0, total: sizeOf(step) } };
}

/** What has not started is the empty part. */
export function ProgressBar({ counts, progress }: Progress): ReactElement {
  const all: StateCounts = { ...counts, succeeded: progress.done };
  const parts = JOB_STATES.filter((state) => isFinal(state) || state === 'running')
    .toSorted((a, b) => Number(isFinal(b)) - Number(isFinal(a)))
    .map((state) => ({ tone: STATE_LOOKS[state].tone, count: all[state] ?? 0 }));
  return <CountsBar parts={parts} total={Math.max(progress.total, countIn(all))} />;
}

export function PipelineBadge({ pipeline: { state, cluster } }: { pipeline: Pipeline }): ReactElement {
  const isStale = useStaleSince({ cluster, server: null }) !== null;
  return <StateBadge state={state} stale={isStale && !isFinal(state)} />;
}

export function GuessBadge(): ReactElement {
  return (
    <Badge size="sm" variant="default" tt="none" fw={500} flex="none">
      A guess
    </Badge>
  );
}

/** Nextflow puts the names of the enclosing workflows before a process's own. */
export const shortName = (step: string): string => step.slice(step.lastIndexOf(':') + 1) || step;
