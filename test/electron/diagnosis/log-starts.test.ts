import { expect, test } from 'vitest';
import { startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

const SCRIPT = `if mkdir once; then echo "ModuleNotFoundError: No module named 'torch'"; exit 1; fi 2>/dev/null; echo second; exit 3`;

test('a rerun that appends to its log is not blamed for the error of the attempt before', async () => {
  const { api, submit, ended, log } = startEngine();
  const job = await submit('local', SCRIPT, { workdir: scratchFolder() });
  const why = async () => JSON.stringify(await api.whyFailed({ id: job.id }));
  await ended(job);
  expect(await why()).toMatch(/Package torch not found/);
  await api.rerun({ id: job.id });
  expect(await ended(job)).toMatchObject({ exitCode: 3 });
  expect(await log(job)).toMatch(/torch'\nsecond\n$/);
  expect(await why()).toMatch(/second/);
  expect(await why()).not.toMatch(/torch/);
});
