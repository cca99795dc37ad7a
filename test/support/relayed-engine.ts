import { join } from 'node:path';
import { startEngine } from './engine.ts';
import { lab } from './lab.ts';
import { startRelay } from './relay.ts';
import { laptopFolder } from './transfers.ts';

/** An engine that reaches the shared lab through a relay, which a test can slow or cut. */
export async function onSlurm({ onTestFinished }) {
  const relay = await startRelay(lab, laptopFolder());
  onTestFinished(() => relay.close());
  const workdir = await lab.workdir();
  const open = (folder) => startEngine({ folder, closeWith: onTestFinished });
  const app = open();
  await app.api.addCluster({
    name: 'lab',
    settings: {
      connection: relay.connection,
      pollSeconds: 5,
      lagSeconds: 0,
      jobsFolder: join(workdir, '.jobs'),
    },
  });
  return { app, relay, workdir, reopen: () => open(app.folder) };
}
