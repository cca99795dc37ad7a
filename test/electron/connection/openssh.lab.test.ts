import { spawn } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { describe, test } from 'vitest';
import { serverAndUser } from '../../support/sign-in.ts';
import { keygen, newKey, PASSWORD, publicKey, startAgent } from '../../support/sshd.ts';

const TRUSTS_AUTHORITY = {
  settings: async ({ path }) => [`TrustedUserCAKeys ${await newKey(path('authority'))}.pub`],
};

async function certified(server, validity, type = 'ed25519') {
  const key = await newKey(server.path('certified'), { type });
  await keygen('-s', server.path('authority'), '-I', 'grace', '-n', 'grace', '-V', validity, `${key}.pub`);
  return key;
}

const howConnected = async (user) =>
  (await user.api.checkCluster({ cluster: 'site' })).steps.find(({ step }) => step === 'login').detail;

describe.concurrent('the transport is chosen by what the host needs', () => {
  test('a plain key needs only the built-in client', async (t) => {
    const { server, user } = await serverAndUser(t, 'auto');
    await user.add();
    t.expect(await howConnected(user)).toBe(`grace@127.0.0.1:${server.sshPort}, with the built-in client`);
    t.expect(server.logins()).toBe(1);
  });

  test.for(['a file', 'ssh-agent'])('a certificate in %s', async (place, t) => {
    const { server, user } = await serverAndUser(t, 'auto', TRUSTS_AUTHORITY);
    const key = await certified(server, '-5m:+1h');
    server.configure(
      place === 'a file'
        ? `IdentityFile ${key}`
        : `IdentityAgent ${await startAgent(t.onTestFinished, server.path('agent'), [key])}`,
    );
    await user.add();
    t.expect(await howConnected(user)).toContain('OpenSSH, because of a certificate');
  });

  test.for(['ed25519', 'rsa', 'ecdsa'])('an expired %s certificate is named as such', async (type, t) => {
    const { server, user } = await serverAndUser(t, 'auto', TRUSTS_AUTHORITY);
    const key = await certified(server, '20240101000000Z:20240102030400Z', type);
    server.configure(`IdentityFile ${key}`);
    t.expect(await user.failToAdd()).toMatchObject({
      code: 'sign-in',
      message: `Your certificate ${key}-cert.pub expired on 2024-01-02 at 03:04 UTC.`,
    });
  });

  test('a host certificate', async (t) => {
    const settings = async ({ path, hostKey }) => {
      await keygen(
        '-s',
        await newKey(path('authority')),
        '-h',
        '-I',
        'host',
        '-n',
        '127.0.0.1',
        `${hostKey}.pub`,
      );
      return [`HostCertificate ${hostKey}-cert.pub`];
    };
    const { server, user } = await serverAndUser(t, 'auto', { settings });
    server.write('known_hosts', `@cert-authority * ${publicKey(server.path('authority'))}`);
    await user.add();
    t.expect(await howConnected(user)).toContain('because of a host certificate');
  });

  test('a PKCS#8 key', async (t) => {
    const { server, user } = await serverAndUser(t, 'auto');
    const key = await newKey(server.path('pkcs8'), { type: 'rsa', options: ['-m', 'PKCS8'] });
    server.authorize(key);
    await user.add([], { connection: { identityFile: key } });
    t.expect(await howConnected(user)).toContain('because of the format of a key');
  });

  test.for([
    ['KexAlgorithms sntrup761x25519-sha512@openssh.com'],
    ['Ciphers aes256-ctr', 'MACs umac-128-etm@openssh.com'],
  ])('a server that insists on %s', async (settings, t) => {
    const { server, user } = await serverAndUser(t, 'auto', { settings });
    t.expect(await user.failToAdd([], { connection: { transport: 'builtin' } })).toMatchObject({
      step: 'reach',
      nextStep: t.expect.stringContaining('Choose System OpenSSH'),
    });
    await user.add();
    t.expect(await howConnected(user)).toContain('because of the server’s algorithms');
    t.expect(server.logins()).toBe(1);
  });

  test('PreferredAuthentications keeps an agent’s keys from using up the tries', async (t) => {
    const { server, user } = await serverAndUser(t, 'auto', {
      settings: ['MaxAuthTries 2', 'PasswordAuthentication yes'],
    });
    const keys = await Promise.all([1, 2, 3].map((number) => newKey(server.path(`other${number}`))));
    server.configure(
      `IdentityAgent ${await startAgent(t.onTestFinished, server.path('agent'), keys)}`,
      'PreferredAuthentications password',
    );
    await user.add([PASSWORD]);
    t.expect(await howConnected(user)).toContain('because of PreferredAuthentications');
  });

  test('SetEnv reaches the shell', async (t) => {
    const { server, user } = await serverAndUser(t, 'auto', { settings: ['AcceptEnv PROJECT'] });
    server.configure(`IdentityFile ${server.key}`, 'SetEnv PROJECT=p42');
    t.expect((await user.add([], { setup: 'test "$PROJECT" = p42' })).link).toBe('connected');
  });

  test('a ControlMaster that is open is used, and left open', async (t) => {
    const { server, user } = await serverAndUser(t, 'auto');
    server.configure(
      `IdentityFile ${server.key}`,
      'ControlMaster auto',
      `ControlPath ${server.path('master-%p')}`,
    );
    const master = spawn('ssh', ['-F', server.sshConfigFile, '-N', 'cluster']);
    t.onTestFinished(() => master.kill());
    await t.expect.poll(() => existsSync(server.path(`master-${server.sshPort}`))).toBe(true);
    rmSync(server.key);
    await user.add();
    t.expect(await howConnected(user)).toContain('a connection that is already open');
    await user.close();
    t.expect([server.logins(), master.exitCode]).toEqual([1, null]);
  });

  test('settings meant for a terminal do not get in the way', async (t) => {
    const { server, user } = await serverAndUser(t, 'openssh');
    renameSync(server.key, server.path('my key'));
    server.configure(
      `IdentityFile "${server.path('my key')}"`,
      'RemoteCommand tmux attach',
      'RequestTTY force',
      `LocalForward ${server.sshPort} 127.0.0.1:1`,
      'ExitOnForwardFailure yes',
      'ControlMaster auto',
      'ControlPersist yes',
      `ControlPath ${server.path('master')}`,
      'LogLevel QUIET',
      'SessionType none',
      'StdinNull yes',
      'ForkAfterAuthentication yes',
    );
    t.expect((await user.add()).link).toBe('connected');
    t.expect(existsSync(server.path('master'))).toBe(false);
  });
});
