import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startEngine } from '../../../support/engine.ts';
import { awaitFile } from '../../../support/lab-engine.ts';
import { lab } from '../../../support/lab.ts';
import { isRunning } from '../../../support/processes.ts';

test('jobs on a workstation outlive the login, and the next one follows and cancels them', async () => {
  const workdir = await lab.workdir();
  const first = startEngine();
  await first.api.addCluster({
    name: 'desk',
    scheduler: 'direct',
    settings: { connection: lab.connection, maxActiveJobs: 2, jobsFolder: join(workdir, 'jobs') },
  });
  const finite = await first.submit('desk', `${awaitFile('go')}; id -un; exit 200`, { workdir });
  const endless = await first.submit('desk', 'setsid sleep 150 & echo $!; wait', { workdir });
  expect([finite.state, endless.state]).toEqual(['running', 'running']);
  await expect.poll(() => first.log(endless)).toMatch(/^\d+\n$/);
  const child = Number(await first.log(endless));
  await first.close();

  await lab.terminal(`touch ${workdir}/go`);
  const second = startEngine({ folder: first.folder });
  expect(await second.ended(finite)).toMatchObject({ state: 'failed', exitCode: 200 });
  expect(await second.log(finite)).toBe('ada\n');
  expect(isRunning(child)).toBe(true);
  await second.api.cancelJobs({ ids: [endless.id] });
  expect(await second.ended(endless)).toMatchObject({ state: 'cancelled' });
  expect(isRunning(child)).toBe(false);
});
