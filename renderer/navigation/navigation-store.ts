import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import type { TaskFilter } from '../../shared/api/tasks.ts';

export type View =
  | 'overview'
  | 'jobs'
  | 'history'
  | 'charts'
  | 'cluster'
  | 'submit'
  | 'workflows'
  | 'files'
  | 'activity'
  | 'compare';

export type WorkflowPage = { kind: 'list' } | { kind: 'editor'; path: string } | { kind: 'run'; id: string };

/** An array stands for those of its tasks that pass the filter. */
export interface Compared {
  ids: string[];
  filter?: Partial<TaskFilter>;
}

interface Navigation {
  view: View;
  /** Null shows every cluster. */
  cluster: string | null;
  openJobId: string | null;
  /** Null shows an array as a whole. */
  openTask: number | null;
  /** The open job fills the window. */
  isJobPage: boolean;
  /** It was opened from elsewhere than its row, so the keyboard should go to it. */
  wantsFocus: boolean;
  compared: Compared;
  workflowPage: WorkflowPage;
  /** These open above any view. */
  dialog: 'notifications' | 'session' | 'settings' | 'shortcuts' | null;
}

/** These show a job's details at their side, so that opening one does not lose the reader's place. */
const VIEWS_WITH_DETAILS: View[] = ['overview', 'jobs', 'history', 'charts', 'workflows', 'compare'];

const LIST: WorkflowPage = { kind: 'list' };

/** A reload stays on the page, but a new window starts at the jobs. The editor has no text until its file is opened. */
export const useNavigation = create<Navigation>()(
  persist(
    (): Navigation => ({
      view: 'jobs',
      cluster: null,
      openJobId: null,
      openTask: null,
      isJobPage: false,
      wantsFocus: false,
      compared: { ids: [] },
      workflowPage: LIST,
      dialog: null,
    }),
    {
      name: 'navigation',
      storage: createJSONStorage(() => sessionStorage),
      partialize: ({ view, cluster, compared, workflowPage }) => ({
        view,
        compared,
        cluster,
        workflowPage: workflowPage.kind === 'editor' ? LIST : workflowPage,
      }),
    },
  ),
);

useNavigation.subscribe(({ openJobId, isJobPage }) => {
  if (openJobId === null && isJobPage) useNavigation.setState({ isJobPage: false });
});

export function showView(view: View): void {
  useNavigation.setState({ view, openJobId: null });
}

export function showJobs(cluster: string | null): void {
  useNavigation.setState({ view: 'jobs', cluster, openJobId: null });
}

export function showComparison(compared: Compared): void {
  useNavigation.setState({ view: 'compare', compared, openJobId: null });
}

export function openJob(openJobId: string | null, openTask: number | null = null): void {
  useNavigation.setState(({ view }) => ({
    view: VIEWS_WITH_DETAILS.includes(view) ? view : 'jobs',
    openJobId,
    openTask,
  }));
}

export function showWorkflowPage(workflowPage: WorkflowPage): void {
  useNavigation.setState({ view: 'workflows', workflowPage, openJobId: null });
}

export function closeAppDialog(): void {
  useNavigation.setState({ dialog: null });
}
