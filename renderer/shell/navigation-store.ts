import { create } from 'zustand';

export type View =
  'overview' | 'jobs' | 'history' | 'charts' | 'cluster' | 'submit' | 'workflows' | 'files' | 'activity';

interface Navigation {
  view: View;
  /** Null shows every cluster. */
  cluster: string | null;
  openJobId: string | null;
}

/** These show a job's details at their side, so that opening one does not lose the reader's place. */
const VIEWS_WITH_DETAILS: View[] = ['overview', 'jobs', 'history', 'charts', 'workflows'];

export const useNavigation = create<Navigation>(() => ({ view: 'jobs', cluster: null, openJobId: null }));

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
