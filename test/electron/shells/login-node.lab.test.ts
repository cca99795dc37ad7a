import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { failureOf, startEngine } from '../../support/engine.ts';
import { eventually } from '../../support/lab-engine.ts';
import { isRunning } from '../../support/processes.ts';
import { execute, openShell, TERMINAL } from '../../support/shells.ts';
import { serverAndUser, TRANSPORTS } from '../../support/sign-in.ts';

const SITE = { cluster: 'site' };
const NOISY = { '.cshrc': 'echo -n Welcome\nsh -c "echo Maintenance >&2"\n', 'tmp/.keep': '' };

async function useTerminal(api, place, expect) {
  const shell = await openShell(api, place, TERMINAL);
  await shell.type('stty size; echo "é$TERM"\r');
  await shell.shows(/30 100\s+éxterm-256color/);
  await api.resizeShell({ shell: shell.shell, terminal: { rows: 41, columns: 133 } });
  await shell.type("sh -c 'stty size; exec sleep 300'\r");
  await shell.shows(/41 133/);
  await shell.type('\x03');
  await shell.shows(/\^C/);
  await shell.type('exit 7\r');
  expect(await shell.ended).toBe(7);
}

describe.concurrent.for(TRANSPORTS)('with the %s client', (transport) => {
  test('commands and terminals share one login, with a tcsh that talks', async (context) => {
    const { expect } = context;
    const { server, user } = await serverAndUser(context, transport, { shell: '/bin/tcsh', files: NOISY });
    await user.add([], { setup: 'export FROM_SETUP=yes TMPDIR=$HOME/tmp' });
    const { api } = user;

    const bytes = randomBytes(5_000_000);
    const copied = await execute(api, SITE, ['cat'], bytes);
    expect([copied.status, copied.stderr, copied.bytes.equals(bytes)]).toEqual([0, '', true]);
    const words = ['a b', "it's", '$HOME!', 'two\nlines', ''];
    const script = 'printf "[%s]" "$@" "$FROM_SETUP" "$PWD"; echo trouble >&2; exit 255';
    expect(
      await execute(api, { ...SITE, folder: 'tmp' }, ['sh', '-c', script, 'sh', ...words]),
    ).toMatchObject({
      status: 255,
      stdout: [...words, 'yes', join(server.home, 'tmp')].map((word) => `[${word}]`).join(''),
      stderr: 'trouble\n',
    });
    expect(await execute(api, SITE, ['sh', '-c', 'kill -9 $$'])).toMatchObject({ status: 137, stderr: '' });
    const missing = await failureOf(api.openShell({ place: { ...SITE, folder: 'gone' }, command: ['true'] }));
    expect(missing.message).toMatch(
      /^The command did not start on site: cd: \S+gone: No such file or directory$/,
    );

    await useTerminal(api, SITE, expect);

    // Nobody reads this one.
    const flood = await api.openShell({ place: SITE, command: ['yes'], ...TERMINAL });
    const sleeper = await openShell(api, SITE, { command: ['sh', '-c', 'echo $$; exec sleep 300'] });
    await sleeper.shows(/^\d+\n/);
    await api.refresh({ cluster: 'site' });
    expect(await user.ended(await user.submit('site', 'true'))).toMatchObject({ state: 'succeeded' });
    for (const { shell } of [flood, sleeper]) await api.closeShell({ shell });
    await eventually(() => expect(isRunning(Number(sleeper.output()))).toBe(false));
    expect(readdirSync(join(server.home, 'tmp'))).toEqual(['.keep']);
    expect(server.logins()).toBe(1);

    const cut = await openShell(api, SITE, { command: ['sh', '-c', 'echo $$; exec sleep 300'] });
    await cut.shows(/^\d+\n/);
    const { settings } = await user.cluster('site');
    const change = api.updateCluster({ cluster: 'site', settings: { ...settings, setup: 'true' } });
    expect((await failureOf(change)).message).toMatch(/^This would end the login to site/);
    server.cutLogins();
    expect(await cut.ended).toBeNull();
    await eventually(() => expect(isRunning(Number(cut.output()))).toBe(false));
  });

  test('a site that allows one session says so, and the login goes on', async (context) => {
    const { expect } = context;
    const { server, user } = await serverAndUser(context, transport, { settings: ['MaxSessions 1'] });
    await user.add();
    const failure = await failureOf(user.api.openShell({ place: SITE, command: ['touch', 'ran'] }));
    expect(failure).toMatchObject({ code: 'refused', message: expect.stringContaining('MaxSessions') });
    expect([existsSync(join(server.home, 'ran')), await user.link(), server.logins()]).toEqual([
      false,
      'connected',
      1,
    ]);
  });

  test('a site that gives no terminal says so', async (context) => {
    const { user } = await serverAndUser(context, transport, { settings: ['PermitTTY no'] });
    await user.add();
    const { message } = await failureOf(user.api.openShell({ place: SITE, ...TERMINAL }));
    context.expect(message).toBe('The server gives no terminal to this login.');
  });
});

test.concurrent('this computer has a terminal too', async ({ expect, onTestFinished }) => {
  await useTerminal(startEngine({ closeWith: onTestFinished }).api, { cluster: 'local' }, expect);
});
