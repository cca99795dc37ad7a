import { CircleDashed, CircleDot, Pause } from 'lucide-react';
import type { ReactElement } from 'react';
import { CountsBar } from '../ui/counts-bar.tsx';
import {
  describeCounts,
  type RunState,
  type TaskCounts,
  type TaskState,
  totalOf,
} from '../../shared/model/workflow.ts';
import { STATE_LOOKS } from '../ui/states.ts';

export const LOOKS = {
  ...STATE_LOOKS,
  ready: { label: 'Ready', tone: 'neutral', Icon: CircleDot },
  partly: { label: 'Partly done', tone: 'warn', Icon: CircleDashed },
  paused: { label: 'Paused', tone: 'warn', Icon: Pause },
} as const;

export function Badge({
  state,
  isReused = false,
}: {
  state: TaskState | RunState | 'partly';
  isReused?: boolean;
}): ReactElement {
  const { label, tone, Icon } = LOOKS[state];
  return (
    <span className="state" data-tone={tone}>
      <Icon size={12} strokeWidth={2.6} aria-hidden />
      {isReused ? 'Reused' : label}
    </span>
  );
}

export function StepBar({ counts }: { counts: TaskCounts }): ReactElement {
  const parts = (['succeeded', 'running', 'failed', 'cancelled', 'skipped'] as const).map((state) => ({
    tone: LOOKS[state].tone,
    count: counts[state],
  }));
  return <CountsBar parts={parts} total={totalOf(counts)} title={describeCounts(counts, 0)} />;
}
