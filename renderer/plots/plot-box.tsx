import './plots.css';
import type { ReactElement, ReactNode } from 'react';

export function PlotBox({
  title,
  figure,
  children,
}: {
  title: string;
  figure: string;
  children: ReactNode;
}): ReactElement {
  return (
    <figure className="plot-box">
      <figcaption>
        <b className="clipped" title={title}>
          {title}
        </b>{' '}
        <span className="muted numeric">{figure}</span>
      </figcaption>
      {children}
    </figure>
  );
}
