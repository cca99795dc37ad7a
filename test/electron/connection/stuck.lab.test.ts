// Real sshd, ssh and ssh-agent, with stand-ins for the parts that hang. Once a stand-in has been reached, the test
// moves the clock forward instead of waiting out the limit.
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { isRunning } from '../../support/processes.ts';
import { keychain, serverAndUser, TRANSPORTS } from '../../support/sign-in.ts';
import { newKey, PASSWORD, startAgent, startSshd } from '../../support/sshd.ts';

const [LIST_KEYS, SIGN] = [11, 13];
const WITH_PASSWORD = { settings: ['PasswordAuthentication yes'] };

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true }));
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

const pass = (seconds) => vi.advanceTimersByTime(seconds * 1000);

async function until(check) {
  while (!check()) await sleep(50);
}

/** Stands before a real agent that holds the server's key, and keeps back requests of one type until `release`. */
async function slowAgent(server, heldType) {
  const real = await startAgent(onTestFinished, server.path('real-agent'), [server.key]);
  const held = [];
  const clients = new Set();
  const front = createServer((client) => {
    const agent = connect(real).on('error', () => {});
    clients.add(client);
    agent.pipe(client);
    client.on('error', () => {}).on('close', () => clients.delete(client) && agent.destroy());
    client.on('data', (request) =>
      request[4] === heldType ? held.push(() => agent.write(request)) : agent.write(request),
    );
  });
  await once(front.listen(server.path('agent')), 'listening');
  onTestFinished(() => void front.close());
  return {
    path: server.path('agent'),
    held,
    clients,
    asked: () => until(() => held.length > 0),
    release: () => held.forEach((send) => send()),
  };
}

/** A command that ignores polite signals and never ends, and whose child does the same. */
function stubbornProgram(server) {
  server.write(
    'stubborn',
    'trap "" TERM HUP PIPE',
    'echo waiting for the tunnel >&2',
    `sleep 600 & echo $$ $! >${server.path('pids')}`,
    'wait',
  );
  const pids = () =>
    (existsSync(server.path('pids')) ? readFileSync(server.path('pids'), 'utf8') : '').match(/\d+/g) ?? [];
  return {
    command: `bash ${server.path('stubborn')}`,
    // One more turn of the event loop lets its first line be read.
    started: () => until(() => pids().length === 2).then(() => setImmediate()),
    ended: () => until(() => !pids().some(isRunning)),
  };
}

/** Accepts connections and never says a word. */
async function silentHost() {
  const sockets = [];
  const host = createServer((socket) => sockets.push(socket.on('error', () => {}).resume()));
  await once(host.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void host.close());
  return {
    port: host.address().port,
    reached: () => until(() => sockets.length > 0),
    left: () => until(() => sockets.every((socket) => socket.closed)),
  };
}

describe.for(['auto', ...TRANSPORTS])('%s', (transport) => {
  test('an agent that never lists its keys is passed over for the key file, and named', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    const agent = await slowAgent(server, LIST_KEYS);
    server.configure(`IdentityAgent ${agent.path}`, `IdentityFile ${server.key}`);
    const added = user.add();
    await agent.asked();
    pass(20);
    expect(await added).toMatchObject({ link: 'connected' });
    expect([agent.held.length, agent.clients.size]).toEqual([1, 0]);

    const warning = `The SSH agent at ${agent.path} gave no answer in 20 s, so the login went on without it.`;
    expect((await added).warnings).toEqual([warning]);
    const { entries } = await user.api.activity({ cluster: 'site' });
    expect(entries).toContainEqual(expect.objectContaining({ ok: true, result: warning }));
    expect(JSON.stringify(await user.api.checkCluster({ cluster: 'site' }))).toContain(warning);
  });
});

describe.for(TRANSPORTS)('%s', (transport) => {
  test('an agent that never signs is passed over for the password', async (t) => {
    const { server, user } = await serverAndUser(t, transport, WITH_PASSWORD);
    const agent = await slowAgent(server, SIGN);
    server.configure(`IdentityAgent ${agent.path}`);
    const added = user.add([PASSWORD]);
    await agent.asked();
    pass(60);
    expect(await added).toMatchObject({ link: 'connected' });
    expect([server.count('^Accepted password'), agent.clients.size]).toEqual([1, 0]);
  });

  test('a login that only a stuck agent could make names the agent', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    const agent = await slowAgent(server, SIGN);
    server.configure(`IdentityAgent ${agent.path}`);
    const failure = user.failToAdd();
    await agent.asked();
    pass(60);
    expect(await failure).toMatchObject({
      code: 'sign-in',
      message: expect.stringContaining(`${agent.path} gave no answer in 60 s`),
      nextStep: expect.stringContaining('Unlock or restart the agent'),
    });
  });

  test('a keychain that never answers is passed over, and the user types the password', async (t) => {
    const decrypt = vi.fn(() => new Promise(() => {}));
    const { server, user } = await serverAndUser(t, transport, WITH_PASSWORD, {
      keychain: { ...keychain, decrypt },
    });
    server.configure();
    const { settings } = await user.add([{ answers: [PASSWORD], keep: true }]);
    user.replies.push(PASSWORD);
    const changed = user.api.updateCluster({ cluster: 'site', settings: { ...settings, setup: ': again' } });
    await until(() => decrypt.mock.calls.length > 0);
    pass(30);
    await changed;
    expect([user.prompts.length, server.logins(), await user.link()]).toEqual([2, 2, 'connected']);
  });

  test('an agent gets time to ask its owner', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    const agent = await slowAgent(server, SIGN);
    server.configure(`IdentityAgent ${agent.path}`);
    const added = user.add();
    await agent.asked();
    pass(45);
    agent.release();
    expect(await added).toMatchObject({ link: 'connected' });
  });

  test.for(['rsa', 'ecdsa'])('an agent signs with an %s key', async (type, t) => {
    const { server, user } = await serverAndUser(t, transport);
    const key = await newKey(server.path('other'), { type });
    server.authorize(key);
    server.configure(`IdentityAgent ${await startAgent(onTestFinished, server.path('agent'), [key])}`);
    expect(await user.add()).toMatchObject({ link: 'connected' });
  });

  test('a proxy command that is ssh is kept from a stuck agent too', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    const jump = await startSshd(onTestFinished);
    const agent = await slowAgent(server, LIST_KEYS);
    vi.stubEnv('SSH_AUTH_SOCK', agent.path);
    server.configure(
      `IdentityFile ${server.key}`,
      `ProxyCommand ssh -F ${jump.sshConfigFile} -W %h:%p cluster`,
    );
    const added = user.add();
    await agent.asked();
    pass(20);
    expect(await added).toMatchObject({ link: 'connected' });
  });

  test('a proxy command that never connects is quoted and ended', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    const proxy = stubbornProgram(server);
    server.configure(`ProxyCommand ${proxy.command}`);
    const failure = user.failToAdd();
    await proxy.started();
    pass(120);
    expect(await failure).toMatchObject({
      code: 'unreachable',
      message: expect.stringMatching(/no answer in 120 s.*last said: waiting for the tunnel/),
    });
    await proxy.ended();
  });

  test('a silent host behind a jump host is given up, and the jump host is left', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    const host = await silentHost();
    server.write(
      'config',
      server.entry('cluster', `Port ${host.port}`, 'ProxyJump jump'),
      server.entry('jump', `IdentityFile ${server.key}`),
    );
    const failure = user.failToAdd();
    await host.reached();
    pass(120);
    expect(await failure).toMatchObject({
      code: 'unreachable',
      message: expect.stringContaining('no answer in'),
    });
    await host.left();
  });
});

test('the built-in client uses the file of a key that the agent never signs with', async (t) => {
  const { server, user } = await serverAndUser(t, 'builtin');
  const agent = await slowAgent(server, SIGN);
  server.configure(`IdentityAgent ${agent.path}`, `IdentityFile ${server.key}`);
  const added = user.add();
  await agent.asked();
  pass(60);
  expect(await added).toMatchObject({ link: 'connected' });
});

test('a `Match exec` that never ends is named and ended', async (t) => {
  const { server, user } = await serverAndUser(t, 'auto');
  const program = stubbornProgram(server);
  server.write('config', `Match exec "${program.command}"`, server.entry('cluster'));
  const failure = user.failToAdd();
  await program.started();
  pass(15);
  expect(await failure).toMatchObject({
    code: 'unreachable',
    nextStep: expect.stringContaining('Match exec'),
  });
  await program.ended();
});

test('closing the engine ends a helper and lets go of an agent', async (t) => {
  const first = await serverAndUser(t, 'auto');
  const program = stubbornProgram(first.server);
  first.server.write('config', `Match exec "${program.command}"`);
  const second = await serverAndUser(t, 'auto');
  const agent = await slowAgent(second.server, LIST_KEYS);
  second.server.configure(`IdentityAgent ${agent.path}`);
  for (const { user } of [first, second]) user.add().catch(() => {});
  await Promise.all([program.started(), agent.asked()]);
  // No time limit can come to its aid.
  vi.clearAllTimers();
  await Promise.all([first.user.close(), second.user.close()]);
  await program.ended();
  await expect.poll(() => agent.clients.size).toBe(0);
});

test('OpenSSH reaches a jump host though the temporary folder has a space in its name', async (t) => {
  const { server, user } = await serverAndUser(t, 'openssh');
  mkdirSync(server.path('Ada Lovelace'));
  vi.stubEnv('TMPDIR', server.path('Ada Lovelace'));
  const agent = `IdentityAgent ${await startAgent(onTestFinished, server.path('agent'), [server.key])}`;
  server.write('config', server.entry('cluster', agent, 'ProxyJump jump'), server.entry('jump', agent));
  await user.add();
  expect(server.logins()).toBe(2);
});

test('an OpenSSH before 8.4 can still prompt, and is sent no kept secret unseen', async (t) => {
  const { server, user } = await serverAndUser(t, 'openssh', WITH_PASSWORD, { keychain });
  server.configure();
  // The stand-in is today's ssh with an old version number, and deaf to the variable that old ones lack.
  mkdirSync(server.path('bin'));
  writeFileSync(
    server.path('bin/ssh'),
    `#!/bin/sh
[ "$1" != -V ] || { echo 'OpenSSH_for_Windows_8.1p1, LibreSSL 3.0.2' >&2; exit; }
exec env -u SSH_ASKPASS_REQUIRE /usr/bin/ssh "$@"`,
    { mode: 0o755 },
  );
  const signInAgain = async (setup) => {
    const { settings } = await user.cluster('site');
    await user.api.updateCluster({ cluster: 'site', settings: { ...settings, setup } });
  };
  await user.add([{ answers: [PASSWORD], keep: true }]);
  await signInAgain(': with the kept password');
  expect(user.prompts).toHaveLength(1);

  vi.stubEnv('PATH', server.path('bin') + delimiter + process.env.PATH);
  vi.stubEnv('DISPLAY', '');
  user.replies.push(PASSWORD);
  await signInAgain(': with the old ssh');
  expect([user.prompts.length, server.logins()]).toEqual([2, 3]);
});

test('a program that another login shell leaves running does not hold up the login', async (t) => {
  const { server, user } = await serverAndUser(t, 'builtin', {
    shell: '/usr/bin/zsh',
    files: { '.zprofile': 'export SITE=alpha\n(while [ -d "$HOME" ]; do sleep 0.2; done &)\n' },
  });
  await user.add([], { setup: '[ "$SITE" = alpha ]' });
  expect(server.logins()).toBe(1);
});
