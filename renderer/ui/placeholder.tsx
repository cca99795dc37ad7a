import { Loader } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';

interface PlaceholderProps {
  /** Without one, a spinner. */
  Icon?: LucideIcon;
  title?: string;
  text?: string;
  children?: ReactNode;
}

/** Fills a space that is empty or still loading. */
export function Placeholder({ Icon, title, text, children }: PlaceholderProps): ReactElement {
  return (
    <div className="placeholder">
      {Icon ? <Icon size={26} strokeWidth={1.6} aria-hidden /> : <Loader size="sm" />}
      {title && <h2>{title}</h2>}
      {text && <p>{text}</p>}
      {children}
    </div>
  );
}
