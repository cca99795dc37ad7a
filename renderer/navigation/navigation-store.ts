import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';

export type View =
  'overview' | 'jobs' | 'history' | 'charts' | 'cluster' | 'submit' | 'workflows' | 'files' | 'activity';

export type WorkflowPage = { kind: 'list' } | { kind: 'editor'; path: string } | { kind: 'run'; id: string };

interface Navigation {
  view: View;
  /** Null shows every cluster. */
  cluster: string | null;
  openJobId: string | null;
  workflowPage: WorkflowPage;
  /** These open above any view. */
  dialog: 'notifications' | 'settings' | 'shortcuts' | null;
}

/** These show a job's details at their side, so that opening one does not lose the reader's place. */
const VIEWS_WITH_DETAILS: View[] = ['overview', 'jobs', 'history', 'charts', 'workflows'];

const LIST: WorkflowPage = { kind: 'list' };

/** A reload stays on the page, but a new window starts at the jobs. The editor has no text until its file is opened. */
export const useNavigation = create<Navigation>()(
  persist(
    (): Navigation => ({ view: 'jobs', cluster: null, openJobId: null, workflowPage: LIST, dialog: null }),
    {
      name: 'navigation',
      storage: createJSONStorage(() => sessionStorage),
      partialize: ({ view, cluster, workflowPage }) => ({
        view,
        cluster,
        workflowPage: workflowPage.kind === 'editor' ? LIST : workflowPage,
      }),
    },
  ),
);

export function showView(view: View): void {
  useNavigation.setState({ view, openJobId: null });
}

export function showJobs(cluster: string | null): void {
  useNavigation.setState({ view: 'jobs', cluster, openJobId: null });
}

export function openJob(openJobId: string | null): void {
  useNavigation.setState(({ view }) => ({
    view: VIEWS_WITH_DETAILS.includes(view) ? view : 'jobs',
    openJobId,
  }));
}

export function showWorkflowPage(workflowPage: WorkflowPage): void {
  useNavigation.setState({ view: 'workflows', workflowPage, openJobId: null });
}

export function closeAppDialog(): void {
  useNavigation.setState({ dialog: null });
}
