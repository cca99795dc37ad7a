import { appendFileSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LogWindow, MAX_WEIGHT, STEP_BYTES } from '../../../renderer/logs/log-window.ts';
import { startEngine } from '../../support/engine.ts';

const numbered = (from, to) =>
  Array.from({ length: to - from }, (_, at) => `${String(from + at).padStart(7, '0')}\n`).join('');

/** A window on the log of an ended job, which the test writes. */
async function windowOn(content) {
  const app = startEngine();
  const { id } = await app.ended(await app.submit('local', 'true'));
  const { path } = await app.api.readLog({ id });
  writeFileSync(path, content);
  const log = new LogWindow((range) => app.api.readLog({ id, ...range }));
  const text = () => log.state.lines.map(({ spans }) => spans.map((span) => span.text).join('')).join('\n');
  return { log, path, text };
}

test('a 5 GB log opens at its end with one small read, and at its start with another', async () => {
  const { log, path, text } = await windowOn('first\n');
  truncateSync(path, 5 * 2 ** 30);
  appendFileSync(path, 'last');
  await log.poll();
  expect(text()).toBe('[65,532 zero bytes]last');
  expect(log.state.end - log.state.start).toBe(STEP_BYTES);
  await log.showAround(0, 'start');
  expect([text(), log.state.follows]).toEqual(['first\n[65,530 zero bytes]', false]);
});

test('stepping back to the start and on to the end misses no line, and keeps little', async () => {
  const content = numbered(0, 60_001);
  const { log, text } = await windowOn(content);
  const check = () => {
    expect(text() === content.slice(log.state.start, log.state.end)).toBe(true);
    expect(log.state.lines.reduce((sum, { weight }) => sum + weight, 0)).toBeLessThanOrEqual(MAX_WEIGHT + 1);
  };
  for (await log.poll(); log.state.start > 0; check()) await log.showEarlier();
  expect(log.state.follows).toBe(false);
  for (; !log.state.follows; check()) await log.showLater();
  expect(log.state).toMatchObject({ end: content.length, wasRewritten: false });
});

test.for([
  ['shorter', 'new\n'],
  ['longer', 'a second run, with more to say\n'],
])('a file written anew and %s replaces what was shown', async ([, content]) => {
  const { log, path, text } = await windowOn('the first\n');
  await log.poll();
  appendFileSync(path, 'run\n');
  await log.poll();
  expect([text(), log.state.wasRewritten]).toEqual(['the first\nrun\n', false]);
  writeFileSync(path, content);
  await log.poll();
  expect([text(), log.state.wasRewritten]).toEqual([content, true]);
});

test('a flood is rejoined at its end, unless the user is reading further up', async () => {
  const { log, path, text } = await windowOn('start\n');
  await log.poll();
  appendFileSync(path, numbered(0, 50_000));
  await log.poll();
  const seen = text();
  expect(seen.slice(-8)).toBe('0049999\n');
  log.noteScroll(true);
  appendFileSync(path, numbered(50_000, 100_000));
  await log.poll();
  expect([text() === seen, log.state.follows]).toEqual([true, false]);
  await log.showEnd();
  expect(text().slice(-8)).toBe('0099999\n');
});

test('a file cut short is noticed while its start is being read', async () => {
  const { log, path, text } = await windowOn(numbered(0, 50_000));
  await log.poll();
  await log.showAround(0, 'start');
  appendFileSync(path, 'more\n');
  await log.poll();
  expect(log.state).toMatchObject({ start: 0, follows: false, wasRewritten: false });
  writeFileSync(path, 'anew\n');
  await log.poll();
  expect([text(), log.state.wasRewritten]).toEqual(['anew\n', true]);
});

test('another file, as after a rerun, replaces the text wherever the reader is', async () => {
  let file = { path: 'first.log', content: numbered(0, 50_000) };
  const log = new LogWindow(async ({ offset, bytes }) => {
    const { path, content } = file;
    const start = offset < 0 ? Math.max(0, content.length + offset) : offset;
    const text = content.slice(start, start + bytes);
    return { path, notice: null, size: content.length, start, end: start + text.length, base64: btoa(text) };
  });
  await log.poll();
  file.content = numbered(0, 40_000);
  await log.poll();
  await log.showAround(0, 'start');
  expect(log.state.wasRewritten).toBe(true);
  file = { path: 'second.log', content: 'again' };
  await log.poll();
  expect(log.state).toMatchObject({ lines: [{ spans: [{ text: 'again' }] }], wasRewritten: false });
});
