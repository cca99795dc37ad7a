import { appendFileSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readLog } from '../../../electron/logs/log-reader.ts';
import { STRETCH_BYTES } from '../../../electron/logs/log-search.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { accounted, acceptedJob, after, row, T0 } from '../../support/job-events.ts';

/** An ended job, whose log the test then writes. */
async function jobWithLog(content) {
  const app = startEngine();
  const { id } = await app.ended(await app.submit('local', 'true'));
  const { path } = await app.api.readLog({ id });
  writeFileSync(path, content);
  const search = async (text, offset = 0) => {
    const { matches, next } = await app.api.searchLog({ id, text, offset });
    return next === null ? matches : [...matches, ...(await search(text, next))];
  };
  return { api: app.api, id, path, search };
}

test('a 5 GB log is read and searched at any offset', async () => {
  const { api, id, path, search } = await jobWithLog('first\n');
  const gap = 5 * 2 ** 30;
  truncateSync(path, gap);
  appendFileSync(path, 'the last line\n');
  const tail = await api.readLog({ id, offset: -10 });
  expect([atob(tail.base64), tail.start, tail.size]).toEqual(['last line\n', gap + 4, gap + 14]);
  expect(atob((await api.readLog({ id, bytes: 5 })).base64)).toBe('first');
  expect(await search('LAST', gap - STRETCH_BYTES)).toEqual([{ offset: gap + 4, excerpt: 'the last line' }]);
});

test('a search takes its text literally, and sees past binary bytes and progress bars', async () => {
  const needles = ['.*', '-v', '$(touch x) `id` \'"', 'a\\tb', 'naïve 日本', '12:30', ' '];
  const { search, api, id } = await jobWithLog('');
  const { path } = await api.readLog({ id });
  for (const needle of needles) {
    writeFileSync(path, Buffer.concat([Buffer.of(0, 255, 10), Buffer.from(`5%\r<${needle}>\nplain`)]));
    expect(await search(needle), needle).toEqual([{ offset: 7, excerpt: `<${needle}>` }]);
  }
  expect(await search('absent')).toEqual([]);
  expect(await failureOf(search('two\nlines'))).toMatchObject({ code: 'invalid' });
});

test('every match is found once, across pages and across the edge of a stretch', async () => {
  const { path, search } = await jobWithLog('error: x\n'.repeat(250));
  truncateSync(path, 1800 + STRETCH_BYTES - 3);
  appendFileSync(path, `error${'y'.repeat(1_000_000)}`);
  const matches = await search('error');
  expect(matches.map(({ offset }) => offset)).toEqual([
    ...Array.from({ length: 250 }, (_, line) => 9 * line),
    1800 + STRETCH_BYTES - 3,
  ]);
  expect(matches.at(-1).excerpt.length).toBeLessThan(300);
});

test('a job whose scheduler names no log says so, and the cluster is not asked', async () => {
  const job = {
    ...after(acceptedJob(), [accounted(row('accounting', 'succeeded', { startedAt: T0 }))]),
    own: null,
  };
  const cluster = { scheduler: {}, link: { run: () => expect.unreachable('There is no file to look for') } };
  expect(await readLog(cluster, job, { stream: 'stdout', offset: 0 })).toMatchObject({
    path: null,
    notice: 'The scheduler does not say where its log is.',
    base64: '',
    ended: true,
  });
});
