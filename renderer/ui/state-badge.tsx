import type { ReactElement } from 'react';
import type { JobState } from '../../shared/model/job.ts';
import { STATE_LOOKS } from './states.ts';

export function StateBadge({ state, stale = false }: { state: JobState; stale?: boolean }): ReactElement {
  const { label, tone, Icon } = STATE_LOOKS[state];
  return (
    <span
      className="state"
      data-tone={tone}
      data-stale={stale || undefined}
      title={stale ? 'Last known state' : undefined}
    >
      <Icon size={12} strokeWidth={2.6} aria-hidden />
      {label}
      {stale && '?'}
    </span>
  );
}
