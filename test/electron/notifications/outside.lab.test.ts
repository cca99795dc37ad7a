import { expect, test } from 'vitest';
import { startEngine } from '../../support/engine.ts';
import { engineOnLab, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';

const app = engineOnLab();

test('jobs from a terminal that end one by one make one entry while it is unread', async () => {
  const entriesOf = async (ids) =>
    (await app.api.watch({})).desk.notifications.filter(({ jobIds }) =>
      jobIds.some((id) => ids.includes(id)),
    );
  const sbatch = `cd ${app.newFolder().path}; for _ in 1 2 3 4; do sbatch --parsable --hold --wrap true; done`;
  const jobs = await Promise.all(
    (await lab.terminal(sbatch))
      .trim()
      .split('\n')
      .map((id) => app.found(id)),
  );
  for (const { id } of jobs) {
    await app.api.controlJobs({ ids: [id], action: 'release' });
    await eventually(async () => expect(await entriesOf([id])).toHaveLength(1));
  }
  expect(await entriesOf(jobs.map(({ id }) => id))).toMatchObject([{ kind: 'ended', isRead: false }]);
});

test('one that came and failed while Jobdeck was closed is told', async (context) => {
  const before = await app.onAnotherComputer(context);
  await before.close();
  const id = await lab.terminal(`cd ${app.newFolder().path}; sbatch --parsable --wrap 'sleep 2; false'`);
  await app.ended(await app.found(id.trim()));
  const after = startEngine({ folder: before.folder });
  const job = await app.found(id.trim(), 'lab', after);
  await eventually(async () => {
    const { notifications } = (await after.api.watch({})).desk;
    expect(notifications.filter(({ jobIds }) => jobIds.includes(job.id))).toMatchObject([{ kind: 'failed' }]);
  });
});
