import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { terminalEnvironment } from '../../../electron/connection/terminal-environment.ts';
import { scratchFolder } from '../../support/folders.ts';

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
