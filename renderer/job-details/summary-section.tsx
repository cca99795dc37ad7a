import type { ReactElement, ReactNode } from 'react';

interface SummarySectionProps {
  title: string;
  link?: [label: string, onClick: () => void];
  children: ReactNode;
}

export function SummarySection({ title, link, children }: SummarySectionProps): ReactElement {
  return (
    <section className="summary-section" aria-label={title}>
      <div className="summary-heading">
        <h3>{title}</h3>
        {link && (
          <button type="button" className="plain-button text-link" onClick={link[1]}>
            {link[0]}
          </button>
        )}
      </div>
      {children}
    </section>
  );
}
