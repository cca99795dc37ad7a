import { ArrowLeft } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { IconButton } from '../ui/icon-button.tsx';
import { showWorkflowPage } from '../navigation/navigation-store.ts';

interface HeaderProps {
  title: string;
  badge?: ReactNode;
  detail: string;
  children?: ReactNode;
}

export function PageHeader({ title, badge, detail, children }: HeaderProps): ReactElement {
  return (
    <header className="view-header">
      <div className="workflow-heading">
        <IconButton
          Icon={ArrowLeft}
          label="All workflows"
          framed
          onClick={() => showWorkflowPage({ kind: 'list' })}
        />
        <div>
          <div className="step-title">
            <h1 className="clipped">{title}</h1>
            {badge}
          </div>
          <p className="muted numeric clipped" title={detail}>
            {detail}
          </p>
        </div>
      </div>
      {children}
    </header>
  );
}
