import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { terminalEnvironment } from '../../../electron/connection/terminal-environment.ts';
import { scratchFolder } from '../../support/folders.ts';
import { isRunning } from '../../support/processes.ts';

function startedFromMenu(profile) {
  const HOME = scratchFolder();
  writeFileSync(join(HOME, '.bash_profile'), profile);
  return { HOME, SHELL: '/bin/bash', PATH: '/usr/bin:/bin' };
}

test('an app started from a menu learns the terminal’s PATH and agent, and nothing else', async () => {
  const env = startedFromMenu(
    'printf noise; read -r eaten; [[ $- == *i* ]] && export PATH=/opt/brew/bin:$PATH SSH_AUTH_SOCK="/my agent" OTHER=1',
  );
  expect(await terminalEnvironment(env)).toEqual({
    PATH: expect.stringMatching(/^\/opt\/brew\/bin:/),
    SSH_AUTH_SOCK: '/my agent',
  });
  expect(await terminalEnvironment({ ...env, TERM: 'xterm' })).toEqual({});
});

test('a shell that is missing or does not tell changes nothing', async () => {
  const env = startedFromMenu('exit 1');
  expect(await terminalEnvironment(env)).toEqual({});
  expect(await terminalEnvironment({ ...env, SHELL: '/no/such/shell' })).toEqual({});
});

const pidLeftBy = ({ HOME }) => Number(readFileSync(join(HOME, 'pid'), 'utf8'));

test('a profile that never ends is given up, and ended with what it waits for', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const env = startedFromMenu(`bash -c 'trap "" TERM HUP; echo $$ >~/pid; exec sleep 600'`);
  const learnt = terminalEnvironment(env);
  await expect.poll(() => pidLeftBy(env)).toBeGreaterThan(0);
  vi.advanceTimersByTime(10_000);
  expect(await learnt).toEqual({});
  await expect.poll(() => isRunning(pidLeftBy(env))).toBe(false);
});

test('an agent that the profile starts is neither waited for nor ended', async () => {
  const env = startedFromMenu('sleep 600 & echo $! >~/pid; export SSH_AUTH_SOCK=/agent');
  onTestFinished(() => process.kill(pidLeftBy(env)));
  expect(await terminalEnvironment(env)).toMatchObject({ SSH_AUTH_SOCK: '/agent' });
  expect(isRunning(pidLeftBy(env))).toBe(true);
});
