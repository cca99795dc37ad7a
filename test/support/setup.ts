// Keeps every test away from the real home folder, known_hosts and ssh-agent.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';
import './pace.ts';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'jobdeck-home-')));
process.env.HOME = process.env.USERPROFILE = process.env.JOBDECK_TEST_HOME = home;
delete process.env.SSH_AUTH_SOCK;
delete process.env.JOBDECK_HOME;
afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
// Most files share their process with those that follow.
afterAll(() => void vi.useRealTimers().restoreAllMocks().unstubAllEnvs());
