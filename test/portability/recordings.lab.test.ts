// The drivers that have no lab run their shell code on recorded replies. Here those tests run again without GNU's tools.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { busyboxTools } from '../support/busybox.ts';
import { scratchFolder } from '../support/folders.ts';

const tools = busyboxTools(scratchFolder());
beforeAll(() => void vi.stubEnv('PATH', tools.path));
afterAll(() => void vi.unstubAllEnvs());

describe('PBS replies', () => import('../electron/schedulers/pbs/replies.test.ts'));
describe('PBS plans', () => import('../electron/schedulers/pbs/plan.test.ts'));
describe('LSF replies', () => import('../electron/schedulers/lsf/replies.test.ts'));
describe('LSF plans', () => import('../electron/schedulers/lsf/plan.test.ts'));

test('BWK awk did the work', () => {
  expect(tools.used()).toContain('awk');
});
