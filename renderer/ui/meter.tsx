import type { ReactElement } from 'react';

/** Only ever beside the figure that it draws. */
export function Meter({ share, warns }: { share: number; warns?: boolean }): ReactElement {
  return (
    <span className="meter" data-warns={warns || undefined} aria-hidden>
      <span style={{ width: `${Math.min(100, 100 * share || 0)}%` }} />
    </span>
  );
}
