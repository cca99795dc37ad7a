import './workflows.css';
import { lazy, type ReactElement, Suspense } from 'react';
import { Placeholder } from '../ui/placeholder.tsx';
import { ListPage } from './list-page.tsx';
import { useNavigation } from '../navigation/navigation-store.ts';

// The graph and YAML libraries would slow every start.
const EditorPage = lazy(async () => ({ default: (await import('./editor-page.tsx')).EditorPage }));
const RunPage = lazy(async () => ({ default: (await import('./run-page.tsx')).RunPage }));

export function WorkflowsView(): ReactElement {
  const page = useNavigation((state) => state.workflowPage);
  return (
    <Suspense fallback={<Placeholder />}>
      {page.kind === 'list' && <ListPage />}
      {page.kind === 'editor' && <EditorPage key={page.path} path={page.path} />}
      {page.kind === 'run' && <RunPage key={page.id} id={page.id} />}
    </Suspense>
  );
}
