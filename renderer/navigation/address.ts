// A job's page has an address, such as #/jobs/j12 or #/jobs/j12/5 for a task, so that it can be reloaded or bookmarked.
import { useNavigation } from './navigation-store.ts';

function followAddress(): void {
  const [, openJobId, task] = /^#\/jobs\/(j\d+)(?:\/(\d+))?$/.exec(location.hash) ?? [];
  if (openJobId)
    useNavigation.setState({
      view: 'jobs',
      openJobId,
      openTask: task ? Number(task) : null,
      isJobPage: true,
    });
}

export function keepAddress(): void {
  followAddress();
  window.addEventListener('hashchange', followAddress);
  useNavigation.subscribe(({ openJobId, openTask, isJobPage }) => {
    const hash =
      isJobPage && openJobId ? `#/jobs/${openJobId}${openTask === null ? '' : `/${openTask}`}` : '';
    if (hash !== location.hash) history.replaceState(null, '', location.pathname + location.search + hash);
  });
}
