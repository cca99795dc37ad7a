import { once } from 'node:events';
import { describe, test } from 'vitest';
import { serverAndUser, TRANSPORTS, TRUST } from '../../support/sign-in.ts';
import { freePort, newKey, PASSWORD, startAgent, startSshd } from '../../support/sshd.ts';

const KEY_AND_CODE = {
  settings: ['KbdInteractiveAuthentication yes', 'AuthenticationMethods publickey,keyboard-interactive'],
  factors: ['code'],
};

describe.concurrent.for(TRANSPORTS)('%s', (transport) => {
  test('a key signs in once, with no prompt', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    t.expect(await user.add()).toMatchObject({
      link: 'connected',
      stale: false,
      host: { user: 'grace', home: server.home },
    });
    t.expect([user.prompts, server.logins()]).toEqual([[], 1]);
  });

  test.for(['ed25519', 'rsa', 'ecdsa'])('a locked %s key is unlocked, after a slip', async (type, t) => {
    const { server, user } = await serverAndUser(t, transport);
    const [unknown, locked] = [
      await newKey(server.path('unknown'), { passphrase: 'other' }),
      await newKey(server.path('locked'), { type, passphrase: 'open sesame' }),
    ];
    server.authorize(locked);
    server.configure(`IdentityFile ${unknown}`, `IdentityFile ${locked}`);
    await user.add(['open salami', 'open sesame']);
    // Nobody is asked to unlock a key that the server would not take.
    t.expect(user.prompts).toMatchObject([
      { title: `Unlock ${locked}`, canKeep: false },
      { title: `Unlock ${locked}`, instructions: t.expect.stringContaining('not accepted') },
    ]);
  });

  test('a key in ssh-agent, among many, is followed by a code', async (t) => {
    const { server, user } = await serverAndUser(t, transport, KEY_AND_CODE);
    const others = await Promise.all(
      [1, 2, 3, 4, 5, 6, 7].map((number) => newKey(server.path(`other${number}`))),
    );
    server.configure(
      `IdentityAgent ${await startAgent(t.onTestFinished, server.path('agent'), [server.key, ...others])}`,
    );
    await user.add([server.nextCode]);
    t.expect(user.prompts).toMatchObject([
      {
        title: 'Sign in as grace on 127.0.0.1',
        questions: [{ text: t.expect.stringContaining('One-time password (OATH)') }],
      },
    ]);
  });

  test('an agent with too many wrong keys is named, and not tried again', async (t) => {
    const { server, user } = await serverAndUser(t, transport, { settings: ['MaxAuthTries 2'] });
    const keys = await Promise.all([1, 2, 3].map((number) => newKey(server.path(`other${number}`))));
    server.configure(`IdentityAgent ${await startAgent(t.onTestFinished, server.path('agent'), keys)}`);
    t.expect(await user.failToAdd()).toMatchObject({
      code: 'sign-in',
      nextStep: t.expect.stringContaining('holds many keys'),
    });
  });

  test('a wrong code can be put right on the same connection', async (t) => {
    const { server, user } = await serverAndUser(t, transport, KEY_AND_CODE);
    await user.add(['000000', server.nextCode]);
    t.expect([user.prompts.length, server.count('^Connection from'), server.logins()]).toEqual([2, 1, 1]);
    t.expect(user.prompts[1].instructions).toContain('The server asks again');
  });

  test('the server’s banner comes with its first question, and a wrong code is not blamed on the password', async (t) => {
    const { server, user } = await serverAndUser(t, transport, {
      settings: ({ path }) => [
        `Banner ${path('banner')}`,
        'KbdInteractiveAuthentication yes',
        'PubkeyAuthentication no',
      ],
      factors: ['password', 'code'],
    });
    server.write('banner', 'Use your campus password.');
    await user.add([PASSWORD, '000000', PASSWORD, server.nextCode]);
    t.expect(user.prompts.map(({ instructions }) => instructions)).toEqual([
      'Use your campus password.',
      '',
      'The password or the second factor was not accepted. Try again.',
      '',
    ]);
  });

  test('Activity lists each login, failed ones too, with what it ran', async (t) => {
    const { user } = await serverAndUser(t, transport);
    await user.failToAdd([], { setup: 'modul load slurm' });
    await user.add([], { setup: 'export SITE=alpha' });
    const logins = (await user.api.activity({ cluster: 'site' })).entries.filter(({ purpose }) =>
      purpose.startsWith('Sign in'),
    );
    t.expect(logins).toMatchObject([
      { ok: true },
      { ok: false, result: 'The setup line failed: modul: command not found' },
    ]);
    t.expect(await user.api.activityCommand({ entry: logins[0].id })).toMatch(/^bash -l.*export SITE=alpha/s);
  });

  test('a password is asked for again after a slip, and given up after three', async (t) => {
    const { server, user } = await serverAndUser(t, transport, {
      settings: ['PasswordAuthentication yes', 'PubkeyAuthentication no'],
    });
    t.expect(await user.failToAdd(['a', 'b', 'c', PASSWORD])).toMatchObject({
      code: 'sign-in',
      message: t.expect.stringContaining('refused the login as grace'),
    });
    await user.add(['wrong', PASSWORD]);
    t.expect([server.count('^Failed password'), server.logins()]).toEqual([4, 1]);
    t.expect(await user.everythingKept()).not.toContain(PASSWORD);
  });

  test('a menu after the password is shown in the server’s words, and the password is sent once', async (t) => {
    const { server, user } = await serverAndUser(t, transport, {
      settings: ['KbdInteractiveAuthentication yes', 'PubkeyAuthentication no'],
      factors: ['password', 'menu', 'code'],
    });
    await user.add([PASSWORD, server.nextCode]);
    t.expect(user.prompts).toHaveLength(2);
    t.expect(JSON.stringify(user.prompts[1])).toMatch(
      /Two-factor login for grace.*1\. Push to your phone.*One-time password/,
    );
    await user.api.refresh({ cluster: 'site' });
    t.expect(user.prompts).toHaveLength(2);
  });

  test('a password may come before the key', async (t) => {
    const { server, user } = await serverAndUser(t, transport, {
      settings: ['PasswordAuthentication yes', 'AuthenticationMethods password,publickey'],
    });
    await user.add([PASSWORD]);
    t.expect(server.logins()).toBe(1);
  });

  test('a prompt that is declined costs no failed attempt', async (t) => {
    const { server, user } = await serverAndUser(t, transport, {
      settings: ['PasswordAuthentication yes', 'PubkeyAuthentication no'],
    });
    t.expect((await user.failToAdd()).message).toContain('no answer was given');
    await t.expect.poll(() => server.count('^Connection (closed|reset) by')).toBe(1);
    t.expect([user.prompts.length, server.count('^Failed password')]).toEqual([1, 0]);
  });

  test('a prompt is withdrawn when the server stops waiting', async (t) => {
    const { server, user } = await serverAndUser(t, transport, KEY_AND_CODE);
    let wasWithdrawn = false;
    const dawdle = async (withdrawn) => {
      const aborted = once(withdrawn, 'abort').then(() => (wasWithdrawn = true));
      server.cutLogins();
      // OpenSSH looks at the connection again only once it has an answer.
      return transport === 'openssh' ? 'too late' : aborted.then(() => null);
    };
    const { code, message } = await user.failToAdd([dawdle]);
    t.expect(code).toBe('unreachable');
    if (transport === 'openssh') return;
    t.expect(message).toContain('while the login waited for your answer');
    await t.expect.poll(() => wasWithdrawn).toBe(true);
  });

  test('reconnecting is switched off without a new login', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    const { settings } = await user.add();
    const connection = { ...settings.connection, reconnect: false };
    await user.api.updateCluster({ cluster: 'site', settings: { ...settings, connection } });
    t.expect(server.logins()).toBe(1);
    server.cutLogins();
    await t.expect.poll(user.link).toBe('signed-out');
  });

  test('a wrong key, user or port is named', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    server.configure();
    const refused = { code: 'sign-in', nextStep: t.expect.stringContaining('choose the private key') };
    t.expect(await user.failToAdd([], { connection: { identityFile: server.hostKey } })).toMatchObject(
      refused,
    );
    t.expect(
      await user.failToAdd([], { connection: { identityFile: server.key, user: 'nobody-here' } }),
    ).toMatchObject(refused);
    t.expect(
      await user.failToAdd([], { connection: { identityFile: server.path('missing') } }),
    ).toMatchObject({ field: 'identityFile' });
    t.expect(await user.failToAdd([], { connection: { port: await freePort() } })).toMatchObject({
      code: 'unreachable',
      message: t.expect.stringContaining('refused the connection'),
    });
    t.expect(await user.api.listClusters({})).toMatchObject([{ name: 'local' }]);
  });

  test('a chain of jump hosts is walked with each host’s own prompts', async (t) => {
    const { server, user } = await serverAndUser(t, transport, KEY_AND_CODE);
    const outer = await startSshd(t.onTestFinished, {
      settings: ['PasswordAuthentication yes', 'PubkeyAuthentication no'],
    });
    const inner = await startSshd(t.onTestFinished);
    inner.write('known_hosts', '');
    server.write(
      'config',
      server.entry('cluster', `IdentityFile ${server.key}`, 'ProxyJump outer,grace@inner'),
      outer.entry('outer'),
      inner.entry('inner', `IdentityFile ${inner.key}`),
    );
    await user.add([PASSWORD, TRUST, server.nextCode]);
    t.expect(user.prompts.map(({ kind }) => kind)).toEqual(['secret', 'host-key', 'secret']);
    t.expect([outer, inner, server].map((hop) => hop.logins())).toEqual([1, 1, 1]);

    await user.close();
    for (const hop of [outer, inner, server])
      await t.expect
        .poll(() => hop.count('^(Connection closed by|Disconnected from user|Read error|Connection reset)'))
        .toBeGreaterThan(0);
  });

  test('a jump host that forbids forwarding is named', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    const jump = await startSshd(t.onTestFinished, { settings: ['AllowTcpForwarding no'] });
    server.write(
      'config',
      server.entry('cluster', 'ProxyJump jump'),
      jump.entry('jump', `IdentityFile ${jump.key}`),
    );
    t.expect((await user.failToAdd()).message).toContain('The jump host could not pass the connection on');
  });

  test('a ProxyCommand carries the login, also one that prompts, and its complaint is shown', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    server.configure('ProxyCommand sh -c "echo the tunnel is down >&2"');
    t.expect((await user.failToAdd()).message).toContain('the tunnel is down');

    const jump = await startSshd(t.onTestFinished, KEY_AND_CODE);
    server.configure(
      `IdentityFile ${server.key}`,
      `ProxyCommand ssh -F ${jump.sshConfigFile} -W %h:%p cluster`,
    );
    await user.add([jump.nextCode]);
    t.expect([jump.logins(), server.logins()]).toEqual([1, 1]);
  });
});
