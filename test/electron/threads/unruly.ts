// A stand-in for a thread's body, which misbehaves on demand.
import { threadId } from 'node:worker_threads';
import { serve } from '../../../electron/threads/calls.ts';

function hoard(make) {
  for (const kept = []; ;) kept.push(make());
}

serve((host) => ({
  id: () => threadId,
  ask: () => host.answer(),
  fillHeap: () => hoard(() => Array(1000).fill(0)),
  growOneArray: () => hoard(() => 0),
  fillBuffers: () => hoard(() => Buffer.alloc(1024 * 1024, 1)),
  spin() {
    for (;;);
  },
  crash: () =>
    new Promise(() =>
      setImmediate(() => {
        throw new Error('out of the blue');
      }),
    ),
  repeat: () => Array(84).fill('€'.repeat(1024 * 1024)),
}));
