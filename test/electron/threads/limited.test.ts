import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { LimitedThreads } from '../../../electron/threads/limited.ts';
import { problem } from '../../../shared/model/failure.ts';
import { failureOf } from '../../support/engine.ts';

// The threads are real. Their body is a stand-in, which Node runs from its source.
vi.mock('node:worker_threads', async (original) => {
  const threads = await original();
  const execArgv = ['--experimental-strip-types', '--no-warnings'];
  class Worker extends threads.Worker {
    constructor(_bundle, options) {
      super(join(import.meta.dirname, 'unruly.ts'), { ...options, execArgv });
    }
  }
  return { ...threads, Worker };
});

const limits = (seconds = 120) => ({ seconds, refusal: (limit) => problem('invalid', limit, 'Split it.') });
const newThreads = (memoryMb = 64) => new LimitedThreads('unruly-thread', memoryMb);

test.each(['fillHeap', 'growOneArray', 'fillBuffers'])(
  '%s is refused at the memory limit, and the next use works',
  async (name) => {
    const threads = newThreads();
    expect(await failureOf(threads.use(limits(), (thread) => thread[name]()))).toEqual({
      code: 'invalid',
      message: '64 MB of memory',
      nextStep: 'Split it.',
    });
    expect(await threads.use(limits(), (thread) => thread.id())).toBeGreaterThan(0);
  },
);

test('endless work is refused at the time limit, and holds up no other use', async () => {
  const threads = newThreads();
  const endless = failureOf(threads.use(limits(1), (thread) => thread.spin()));
  expect(await threads.use(limits(), (thread) => thread.id())).toBeGreaterThan(0);
  expect((await endless).message).toBe('1 second');
});

test('waiting for the host, as for a password, does not count as time', async () => {
  const threads = newThreads();
  await threads.use(limits(), (thread) => thread.id());
  const host = { answer: () => sleep(2500, 'typed') };
  expect(await threads.use(limits(2), (thread) => thread.ask(), host)).toBe('typed');
});

test('a failure keeps its fields on the way to the thread and back, and the thread is used again', async () => {
  const threads = newThreads();
  const first = await threads.use(limits(), (thread) => thread.id());
  const error = problem('sign-in', 'Refused.', 'Try another key.', 'identity');
  const host = { answer: () => Promise.reject(error) };
  expect(await failureOf(threads.use(limits(), (thread) => thread.ask(), host))).toEqual(error.failure);
  expect(await threads.use(limits(), (thread) => thread.id())).toBe(first);
});

test('a thread that dies gives its error, and is not used again', async () => {
  const threads = newThreads();
  await expect(threads.use(limits(), (thread) => thread.crash())).rejects.toThrow('out of the blue');
  expect(await threads.use(limits(), (thread) => thread.id())).toBeGreaterThan(0);
});

test('a reply that is small only while its parts are shared is refused, not copied out', async () => {
  const failure = await failureOf(newThreads(4000).use(limits(), (thread) => thread.repeat()));
  expect(failure.message).toContain('too large to hold');
});
