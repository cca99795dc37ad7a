import { expect, test } from 'vitest';
import { remedyFor } from '../../../electron/diagnosis/remedy.ts';
import { NO_CHOICES } from '../../../shared/model/capacity.ts';

const info = { fields: { walltimeSeconds: 'Walltime', memoryMb: 'Memory' } };
const choices = { ...NO_CHOICES, queues: [{ name: 'short', maxSeconds: 3600, maxMemoryMb: 6000 }] };
const had = (description) => [
  { submission: { description: { queue: 'short', ...description }, resources: {} }, status: {} },
];

test.each([
  ['time', { limitSeconds: 600 }, { walltimeSeconds: 1200 }],
  ['time', { limitSeconds: 2400 }, { walltimeSeconds: 3600 }],
  ['time', { limitSeconds: 3600, queue: 'unlisted' }, { walltimeSeconds: 7200 }],
  ['memory', { memoryMb: 4096 }, { memoryMb: 6000 }],
  ['memory', {}, null],
])('more %s after %o is %o', (needs, description, fix) => {
  expect(remedyFor(needs, had(description), info, choices)).toEqual({ fix });
});

test('memory per CPU is held to what a node has', () => {
  const perCpu = { fields: { memoryPerCpuMb: 'Memory per slot' } };
  expect(remedyFor('memory', had({ memoryMb: 4000, cpus: 4 }), perCpu, choices).fix).toEqual({
    memoryPerCpuMb: 1500,
  });
});

test('a job that had all its queue allows is offered no rerun that would be refused', () => {
  expect(remedyFor('time', had({ limitSeconds: 3600 }), info, choices)).toEqual({
    fix: null,
    advice: expect.stringContaining('It had all the time that short allows. Choose another queue'),
  });
});

test('a job in parts that had all its queue allows keeps the advice to use more of them', () => {
  const [part] = had({ limitSeconds: 3600 });
  part.submission.resources.maxParts = 2;
  expect(remedyFor('time', [part], info, choices)).toEqual({ fix: null });
});

test('a queue of the same name on another server has limits of its own', () => {
  const [part] = had({ limitSeconds: 3600 });
  const elsewhere = { ...part, submission: { ...part.submission, server: 'other' } };
  expect(remedyFor('time', [elsewhere], info, choices).fix).toEqual({ walltimeSeconds: 7200 });
});

test('a queue that cannot hold the measured peak is offered no rerun', () => {
  const [part] = had({ memoryMb: 2000 });
  expect(remedyFor('memory', [{ ...part, status: { peakMemoryMb: 7000 } }], info, choices)).toEqual({
    fix: null,
    advice: expect.stringContaining('It used all the memory that short allows'),
  });
});
