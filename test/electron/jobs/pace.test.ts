import { afterEach, expect, test, vi } from 'vitest';
import { Engine } from '../../../electron/engine/engine.ts';
import { paced } from '../../../electron/jobs/pace.ts';
import { scratchFolder } from '../../support/folders.ts';

afterEach(() => vi.unstubAllEnvs());

test('only the pauses of the named accounts are shortened', () => {
  vi.stubEnv('JOBDECK_PACE', '5:ada,grace');
  expect(paced({ host: { user: 'grace' } }, 5000)).toBe(1000);
  expect(paced({ host: { user: 'adam' } }, 5000)).toBe(5000);
  expect(paced({ host: null }, 5000)).toBe(5000);
  vi.stubEnv('JOBDECK_PACE', undefined);
  expect(paced({ host: { user: 'grace' } }, 5000)).toBe(5000);
});

test.each(['5', '0:ada', '100:ada', 'fast:ada', '5:'])('no engine starts with JOBDECK_PACE=%s', (text) => {
  vi.stubEnv('JOBDECK_PACE', text);
  expect(() => Engine.open(scratchFolder(), () => {})).toThrow(`JOBDECK_PACE is “${text}”`);
});
