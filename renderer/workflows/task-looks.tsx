import { CircleDashed, CircleDot, Pause } from 'lucide-react';
import type { ReactElement } from 'react';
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

/** Always stands beside the same counts in words. */
export function CountsBar({ counts }: { counts: TaskCounts }): ReactElement {
  return (
    <span className="counts-bar" title={describeCounts(counts, 0)} aria-hidden>
      {(['succeeded', 'running', 'failed', 'cancelled', 'skipped'] as const).map(
        (state) =>
          counts[state] > 0 && (
            <span
              key={state}
              data-tone={LOOKS[state].tone}
              style={{ width: `${(100 * counts[state]) / totalOf(counts)}%` }}
            />
          ),
      )}
    </span>
  );
}
