import { test } from 'vitest';
import { startEngine } from '../../support/engine.ts';

export const it = test.extend({
  api: async ({ onTestFinished }, provide) => {
    const { api } = startEngine({ closeWith: onTestFinished });
    await api.updateCluster({
      cluster: 'local',
      settings: { connection: { kind: 'local' }, lagSeconds: 0, maxActiveJobs: 8 },
    });
    await provide(api);
  },
});
