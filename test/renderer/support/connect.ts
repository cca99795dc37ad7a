import './node-events.ts';
import { cleanup, configure } from '@testing-library/react';
import { afterEach } from 'vitest';
import { useClusters } from '../../../renderer/clusters/clusters-store.ts';
import { useEngine } from '../../../renderer/engine/engine-store.ts';
import { queryClient } from '../../../renderer/engine/queries.ts';
import { applyJobChanges, replaceJobs, useJobs } from '../../../renderer/jobs/jobs-store.ts';
import { useNavigation } from '../../../renderer/navigation/navigation-store.ts';
import { useNotifications } from '../../../renderer/notifications/notifications-store.ts';
import { useSettings } from '../../../renderer/settings/settings-store.ts';
import { apiOver } from '../../../shared/api/client.ts';
import { startEngine } from '../../support/engine.ts';

// The time limit only catches hangs. No styles are loaded, so working out what is hidden would only cost time.
configure({
  asyncUtilTimeout: 60_000,
  defaultHidden: true,
  getElementError: (message) => new Error(message),
});

export const reset = (...stores) => stores.forEach((store) => store.setState(store.getInitialState(), true));

afterEach(() => {
  cleanup();
  queryClient.clear();
  reset(useEngine, useClusters, useJobs, useNavigation);
});

function applyChanges({ clusters, jobs = [], removedJobIds = [], desk }) {
  if (clusters) useClusters.setState({ clusters });
  if (jobs.length + removedJobIds.length > 0) applyJobChanges(jobs, removedJobIds);
  if (!desk) return;
  useSettings.setState(desk.settings);
  useNotifications.setState({ notifications: desk.notifications });
}

/** Makes these functions the page's engine. `calls(name)` gives the inputs that the page has sent. */
export function connectTo(functions) {
  const sent = [];
  const client = apiOver(async (name, input) => {
    sent.push({ name, input });
    return functions[name](input);
  });
  useEngine.setState({ client, status: 'ready', hasSnapshot: true });
  return { calls: (name) => sent.filter((call) => call.name === name).map(({ input }) => input) };
}

/** Connects the page's stores to a real engine. `standIns` replace single calls, for what needs a cluster. */
export async function connect({ folder, standIns = {} } = {}) {
  const app = startEngine({ folder });
  app.changes.push = applyChanges;
  const snapshot = await app.api.watch({});
  applyChanges({ ...snapshot, jobs: [] });
  useClusters.setState({ schedulers: snapshot.schedulers });
  replaceJobs(snapshot.jobs);
  return {
    ...app,
    ...connectTo(apiOver((name, input) => (standIns[name] ?? app.api[name])(input))),
    disconnect: () => {
      useEngine.setState({ client: null, status: 'lost' });
      return app.close();
    },
  };
}
