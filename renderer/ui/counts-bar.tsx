import type { ReactElement } from 'react';
import type { Tone } from './states.ts';

interface CountsBarProps {
  parts: { tone: Tone; count: number }[];
  total: number;
  title?: string;
}

/** Always stands beside the same counts in words. */
export function CountsBar({ parts, total, title }: CountsBarProps): ReactElement {
  return (
    <span className="counts-bar" title={title} aria-hidden>
      {parts.map(
        ({ tone, count }, at) =>
          count > 0 && <span key={at} data-tone={tone} style={{ width: `${(100 * count) / total}%` }} />,
      )}
    </span>
  );
}
