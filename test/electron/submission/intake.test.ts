import { expect, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { failureOf, startEngine } from '../../support/engine.ts';

test('of submissions that arrive together, each key makes one job, and a bad one stops no other', async () => {
  const { api, submit, ended } = startEngine();
  await ended(await submit('local', 'true'));
  const send = (key, name, more) =>
    api.submit({ cluster: 'local', key, request: { script: 'true', name, ...more } });
  const repeated = randomKey();
  const [first, refusal, again, other] = await Promise.all([
    send(repeated, 'first'),
    failureOf(send(randomKey(), 'bad', { resources: { queue: 'gpu' } })),
    send(repeated, 'again'),
    send(randomKey(), 'other'),
  ]);
  expect(refusal.message).toMatch(/queue/i);
  expect(again.job).toMatchObject({ id: first.job.id, name: 'first' });
  for (const { job } of [first, other]) expect(await ended(job)).toMatchObject({ state: 'succeeded' });
  expect((await api.listJobs({})).map(({ name }) => name)).toEqual(['job', 'first', 'other']);
});
