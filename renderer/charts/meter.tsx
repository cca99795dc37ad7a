import './charts.css';
import type { ReactElement } from 'react';
import type { Tone } from '../ui/states.ts';

/** Only ever beside the figure that it draws. */
export function Meter({ share, tone }: { share: number; tone?: Tone }): ReactElement {
  return (
    <span className="meter" data-tone={tone} aria-hidden>
      <span style={{ width: `${Math.min(100, 100 * share || 0)}%` }} />
    </span>
  );
}
