import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { startRelay } from '../../support/relay.ts';
import { keychain, serverAndUser, TRANSPORTS, userOf } from '../../support/sign-in.ts';
import { newKey, PASSWORD } from '../../support/sshd.ts';

const PASSWORD_ONLY = { settings: ['PasswordAuthentication yes', 'PubkeyAuthentication no'] };
const PASSWORD_AND_CODE = {
  settings: ['KbdInteractiveAuthentication yes', 'PubkeyAuthentication no'],
  factors: ['password', 'code'],
};
const kept = (secret) => ({ answers: [secret], keep: true });
/** Longer than the first two pauses before a reconnect. */
const wouldHaveRetried = () => sleep(4000);

describe.concurrent.for(TRANSPORTS)('%s', (transport) => {
  test.for([
    ['by its keepalives', () => {}, /timeout|not responding/i],
    ['at once on waking', (engine) => engine.wake(), /after sleep or a change of network/],
  ])('a silently dropped link is noticed %s, and mended unasked', async ([, then, cause], t) => {
    const { server, user } = await serverAndUser(t, transport);
    const relay = await startRelay(server, user.folder);
    t.onTestFinished(() => relay.close());
    await user.add([], { connection: relay.connection });
    await user.api.watch({});
    relay.line().hold();
    then(user.engine);
    await t.expect.poll(server.logins).toBe(2);
    await t.expect
      .poll(() => user.cluster('site'))
      .toMatchObject({ link: 'connected', stale: false, error: null });
    const shown = user.changes
      .flatMap(({ clusters = [] }) => clusters)
      .find(({ link }) => link === 'offline');
    t.expect(shown).toMatchObject({ stale: true, error: { message: t.expect.stringMatching(cause) } });
  });

  test('a login that needs a code waits for the user, also after a restart, and no code is kept', async (t) => {
    const { server, user } = await serverAndUser(t, transport, PASSWORD_AND_CODE, { keychain });
    const code = server.nextCode();
    await user.add([kept(PASSWORD), kept(code)]);
    t.expect(user.prompts.map(({ canKeep }) => canKeep)).toEqual([true, false]);
    server.cutLogins();
    await t.expect
      .poll(() => user.cluster('site'))
      .toMatchObject({
        link: 'signed-out',
        stale: true,
        error: { nextStep: t.expect.stringContaining('Choose Sign in') },
      });
    user.engine.wake();
    await wouldHaveRetried();
    const stored = await user.everythingKept();
    await user.close();

    const again = userOf(t.onTestFinished, server, transport, { keychain, folder: user.folder });
    await wouldHaveRetried();
    t.expect([await again.link(), server.count('^Connection from')]).toEqual(['signed-out', 1]);
    again.replies.push(server.nextCode);
    await again.api.signIn({ cluster: 'site' });
    t.expect(again.prompts).toMatchObject([{ questions: [{ text: t.expect.stringContaining('One-time') }] }]);
    t.expect(stored).not.toContain(PASSWORD);
    t.expect(stored.match(/"sealed"/g)).toHaveLength(1);
  });

  test('a password is kept only on request, and then reconnects by itself until it is forgotten', async (t) => {
    const { server, user } = await serverAndUser(t, transport, PASSWORD_ONLY, { keychain });
    t.expect((await user.add([PASSWORD])).hasSecrets).toBe(false);
    server.cutLogins();
    await t.expect.poll(user.link).toBe('signed-out');
    user.replies.push(kept('wrong'), kept(PASSWORD));
    await user.api.signIn({ cluster: 'site' });
    server.cutLogins();
    await t.expect.poll(server.logins).toBe(3);
    await t.expect.poll(() => user.cluster('site')).toMatchObject({ stale: false, hasSecrets: true });

    await user.api.forgetSecrets({ cluster: 'site' });
    server.cutLogins();
    await t.expect.poll(user.link).toBe('signed-out');
    t.expect([user.prompts.length, server.count('^Failed password')]).toEqual([3, 1]);
  });

  test('a kept password that has stopped working is tried once, and dropped', async (t) => {
    const { server, user } = await serverAndUser(t, transport, PASSWORD_ONLY, { keychain });
    await user.add([kept(PASSWORD)]);
    server.write('shadow', 'grace:*:20000::::::');
    server.cutLogins();
    await t.expect.poll(() => user.cluster('site')).toMatchObject({ link: 'signed-out', hasSecrets: false });
    await wouldHaveRetried();
    t.expect(server.count('^Failed password')).toBe(1);
  });

  test('a kept password is dropped once another has worked, where the server asks for the code either way', async (t) => {
    const { server, user } = await serverAndUser(t, transport, PASSWORD_AND_CODE, { keychain });
    await user.add([kept(PASSWORD), server.nextCode]);
    const signInAgain = async (...replies) => {
      server.cutLogins();
      await t.expect.poll(user.link).toBe('signed-out');
      user.replies.push(...replies);
      await user.api.signIn({ cluster: 'site' });
      return (await user.cluster('site')).hasSecrets;
    };
    t.expect(await signInAgain('000000', PASSWORD, server.nextCode)).toBe(true);
    server.write('pam', readFileSync(server.path('pam'), 'utf8').replace('requisite', 'required'));
    server.write(
      'shadow',
      `grace:${execFileSync('openssl', ['passwd', '-6', 'changed']).toString().trim()}:20000::::::`,
    );
    t.expect(await signInAgain(server.nextCode, 'changed', server.nextCode)).toBe(false);
  });

  test('a kept passphrase unlocks its key unasked', async (t) => {
    const { server, user } = await serverAndUser(t, transport, {}, { keychain });
    const identityFile = await newKey(server.path('locked'), { passphrase: 'open sesame' });
    server.authorize(identityFile);
    server.configure();
    await user.add([kept('open sesame')], { connection: { identityFile } });
    server.cutLogins();
    await t.expect.poll(server.logins).toBe(2);
    t.expect(user.prompts).toHaveLength(1);
  });

  test('without a keyring nothing is kept, even on request', async (t) => {
    const { user } = await serverAndUser(t, transport, PASSWORD_ONLY, {
      keychain: { ...keychain, isAvailable: async () => false },
    });
    t.expect((await user.add([kept(PASSWORD)])).hasSecrets).toBe(false);
    t.expect(user.prompts).toMatchObject([{ canKeep: false }]);
  });

  test('where the key has stopped being enough, a reconnect does not start the second factor', async (t) => {
    const { server, user } = await serverAndUser(t, transport, {
      settings: ['KbdInteractiveAuthentication yes'],
      factors: ['code'],
    });
    await user.add();
    server.write('authorized_keys', '');
    server.cutLogins();
    await t.expect.poll(user.link).toBe('signed-out');
    t.expect([server.count('^Connection from'), server.count('keyboard-interactive'), user.prompts]).toEqual([
      2,
      0,
      [],
    ]);
  });

  test('reconnecting can be switched off', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    await user.add([], { connection: { reconnect: false } });
    server.cutLogins();
    await t.expect.poll(user.link).toBe('signed-out');
    await wouldHaveRetried();
    t.expect(server.logins()).toBe(1);
  });
});
