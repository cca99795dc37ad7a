import { expect, test } from 'vitest';
import { engineOnLab, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';

const app = engineOnLab();

test('an array submitted from a terminal is told of once, and a task’s errors can be searched', async () => {
  const { path } = app.newFolder();
  const script = 'echo fine; echo "Error in $SLURM_ARRAY_TASK_ID" >&2; exit 1';
  const logs = ['-D', path, '-o', '%A_%a.out', '-e', '%A_%a.err'];
  const job = await app.found(await lab.sbatch('--array', '1-2', ...logs, '--wrap', script));
  await app.ended(job);
  await eventually(async () => {
    const { notifications } = (await app.api.watch({})).desk;
    expect(notifications.filter(({ jobIds }) => jobIds.includes(job.id))).toMatchObject([{ kind: 'failed' }]);
  });
  const search = (stream) => app.api.searchLog({ id: job.id, task: 2, stream, text: 'error' });
  expect(await search('stderr')).toMatchObject({
    matches: [{ offset: 0, excerpt: 'Error in 2' }],
    next: null,
  });
  expect((await search('stdout')).matches).toEqual([]);
});
