import { create } from 'zustand';

interface Navigation {
  view: 'jobs' | 'submit' | 'activity';
  /** Null shows every cluster. */
  cluster: string | null;
  openJobId: string | null;
}

export const useNavigation = create<Navigation>(() => ({ view: 'jobs', cluster: null, openJobId: null }));

export function showJobs(cluster: string | null): void {
  useNavigation.setState({ view: 'jobs', cluster, openJobId: null });
}

export function openJob(openJobId: string | null): void {
  useNavigation.setState({ view: 'jobs', openJobId });
}
