import { readFileSync, writeFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { serverAndUser, TRANSPORTS, TRUST } from '../../support/sign-in.ts';
import { keygen, newKey, publicKey } from '../../support/sshd.ts';

describe.concurrent.for(TRANSPORTS)('%s', (transport) => {
  test('a new key shows its fingerprint, and is saved only if trusted', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    // OpenSSH itself would run the next line on, where an editor has left off the final newline.
    const unrelated = `elsewhere ${publicKey(server.key)}${transport === 'openssh' ? '\n' : ''}`;
    writeFileSync(server.path('known_hosts'), unrelated);
    server.configure(`IdentityFile ${server.key}`, 'HashKnownHosts yes', 'StrictHostKeyChecking no');
    const fingerprint = (await keygen('-lf', server.hostKey)).split(' ')[1];

    t.expect(await user.failToAdd()).toMatchObject({
      code: 'host-key',
      message: t.expect.stringContaining(fingerprint),
    });
    t.expect([readFileSync(server.path('known_hosts'), 'utf8'), server.count('publickey')]).toEqual([
      unrelated,
      0,
    ]);
    await user.add([TRUST]);
    t.expect(user.prompts.at(-1)).toMatchObject({ kind: 'host-key', host: server.knownAs, fingerprint });
    t.expect(await keygen('-F', server.knownAs, '-f', server.path('known_hosts'))).toMatch(/^\|1\|/m);
    t.expect(readFileSync(server.path('known_hosts'), 'utf8').split('\n')[0]).toBe(unrelated.trim());
  });

  test('a changed key is refused without a question, whatever the configuration says', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    server.write('known_hosts', '# a comment', `${server.knownAs} ${publicKey(server.key)}`);
    server.configure(`IdentityFile ${server.key}`, 'StrictHostKeyChecking no');
    t.expect(await user.failToAdd([TRUST])).toMatchObject({
      code: 'host-key',
      message: t.expect.stringMatching(/has changed.*known_hosts, line 2/),
      nextStep: t.expect.stringContaining(`ssh-keygen -R '${server.knownAs}'`),
    });
    t.expect([user.prompts, server.count('publickey')]).toEqual([[], 0]);
  });

  test('a known host that shows a key of another type is refused too', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    server.write(
      'known_hosts',
      `${server.knownAs} ${publicKey(await newKey(server.path('old'), { type: 'ecdsa' }))}`,
    );
    t.expect((await user.failToAdd([TRUST])).message).toContain('has changed');
  });

  test('a revoked key is refused, though it is also listed as good', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    server.write(
      'known_hosts',
      `${server.knownAs} ${publicKey(server.hostKey)}`,
      `@revoked * ${publicKey(server.hostKey)}`,
    );
    t.expect((await user.failToAdd([TRUST])).message).toContain('revoked');
    t.expect(server.logins()).toBe(0);
  });

  test('a host known only by its RSA key does not look changed', async (t) => {
    const settings = async ({ path }) => [`HostKey ${await newKey(path('rsa_host'), { type: 'rsa' })}`];
    const { server, user } = await serverAndUser(t, transport, { settings });
    server.write('known_hosts', `${server.knownAs} ${publicKey(server.path('rsa_host'))}`);
    t.expect((await user.add()).link).toBe('connected');
  });

  test.for([
    ['hashed', (name, key) => `${name} ${key}`, true],
    ['one of several', (name, key, other) => `${name} ${other}\n${name} ${key}`],
    ['by a pattern, with CRLF and a comment', (_name, key) => `nova,[127.0.0.?]:* ${key} laptop\r`],
    ['without its port', (_name, key) => `127.0.0.1 ${key}`],
  ])('a key is known when listed %s', async ([, lines, hash], t) => {
    const { server, user } = await serverAndUser(t, transport);
    server.write('known_hosts', lines(server.knownAs, publicKey(server.hostKey), publicKey(server.key)));
    if (hash) await keygen('-H', '-f', server.path('known_hosts'));
    t.expect((await user.add()).link).toBe('connected');
  });

  test('a negated pattern does not vouch for a host', async (t) => {
    const { server, user } = await serverAndUser(t, transport);
    server.write('known_hosts', `*,!*127.0.0.1* ${publicKey(server.hostKey)}`);
    t.expect((await user.failToAdd()).message).toContain('not in your known hosts');
  });
});
