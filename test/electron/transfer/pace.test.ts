import { expect, onTestFinished, test, vi } from 'vitest';
import { Pace } from '../../../electron/transfer/pace.ts';

const [ROUND_TRIP_MS, BYTES_PER_MS] = [40, 5000];
const onTheLink = (bytes) => Math.max(ROUND_TRIP_MS, bytes / BYTES_PER_MS);

/** The bytes under way after 200 pieces, each answered in the time that `answerMs` gives. */
async function settled(typedAt, answerMs) {
  const pace = new Pace({ typedAt });
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  for (let piece = 0; piece < 200; piece++) {
    const tookMs = answerMs(pace.bytes, piece);
    await pace.time(
      pace.bytes / 4,
      Promise.resolve().then(() => (now += tookMs)),
    );
  }
  return pace.bytes;
}

test.for([
  ['nobody types', -Infinity, 150],
  ['somebody types', Infinity, 10],
])('while %s, the pace settles where the queue is as long as is tolerated', async ([, typedAt, queueMs]) => {
  expect((await settled(typedAt, onTheLink)) / BYTES_PER_MS).toBeCloseTo(ROUND_TRIP_MS + queueMs, 0);
});

test('a login node that is slow to take each piece still gets enough to fill the link', async () => {
  // Each piece takes it 80 ms, and all but the first few wait for three others.
  const busy = (bytes, piece) => Math.max(onTheLink(bytes), 80 * Math.min(4, piece + 1));
  expect((await settled(-Infinity, busy)) / BYTES_PER_MS).toBeCloseTo(2 * 320, 0);
});
