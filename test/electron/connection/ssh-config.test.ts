import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { asksForPassword } from '../../../electron/connection/login-attempt.ts';
import { configText } from '../../../electron/connection/openssh.ts';
import { listAliases } from '../../../electron/connection/ssh-aliases.ts';
import { describeRoute, resolveRoute } from '../../../electron/connection/ssh-config.ts';
import { notReached } from '../../../electron/connection/ssh-failures.ts';
import { readKeyFile } from '../../../electron/connection/ssh-keys.ts';
import { whatSsh2Lacks } from '../../../electron/connection/ssh.ts';
import { watchForWake } from '../../../electron/connection/wake-watch.ts';
import { failureOf } from '../../support/engine.ts';
import { newKey } from '../../support/sshd.ts';

const inSsh = (name) => join(homedir(), '.ssh', name);
const FILES = {
  config: `Include ${inSsh('sites')}/*.conf "${inSsh('with space')}"
# Host commented-out
Host nova nova-gpu *.wild !never  # two aliases
  HostName %h.example.edu
  ProxyJump gate,ssh://bob@inner:2200
Host=gate
  HostName gate.example.edu
Match originalhost nova-gpu exec "touch ${inSsh('ran')}"
  User gpu-user
Host loop
  ProxyJump loop2
Host loop2
  ProxyJump loop
Host shared
  ControlMaster auto
  ControlPath /tmp/master
Host *
  User ada`,
  'sites/a.conf': 'Host alpha\r\n  Port 2222\r\n',
  'with space': '  host beta\n',
  elsewhere: 'Include circle\nHost first',
  circle: 'Include elsewhere\nHost second',
};

beforeAll(() => {
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(inSsh(name)), { recursive: true });
    writeFileSync(inSsh(name), `${text}\n`, { mode: 0o600 });
  }
});

test('aliases are listed through Include, without patterns and without running anything', async () => {
  expect(await listAliases(undefined)).toEqual([
    'alpha',
    'beta',
    'nova',
    'nova-gpu',
    'gate',
    'loop',
    'loop2',
    'shared',
  ]);
  expect(existsSync(inSsh('ran'))).toBe(false);
  expect(await listAliases(inSsh('elsewhere'))).toEqual(['second', 'first']);
  expect(await listAliases(inSsh('absent'))).toEqual([]);
});

test('an alias resolves as ssh resolves it: Include, Match and jump hosts', async () => {
  expect(describeRoute(await resolveRoute({ host: 'alpha' }))).toBe('ada@alpha:2222');
  expect(await resolveRoute({ host: 'nova-gpu' })).toMatchObject([
    { user: 'ada', hostname: 'gate.example.edu', port: 22 },
    { user: 'bob', hostname: 'inner', port: 2200, knownAs: '[inner]:2200' },
    {
      user: 'gpu-user',
      hostname: 'nova-gpu.example.edu',
      knownHostsFiles: expect.arrayContaining([inSsh('known_hosts')]),
    },
  ]);
  expect((await failureOf(resolveRoute({ host: 'loop' }))).message).toContain('lead in a circle');
});

test('a configuration that ssh rejects is reported with its line', async () => {
  writeFileSync(inSsh('broken'), 'Host a\n  Hostnaem b\n');
  expect(await failureOf(resolveRoute({ host: 'a', sshConfigFile: inSsh('broken') }))).toMatchObject({
    field: 'sshConfigFile',
    message: expect.stringContaining('line 2'),
    nextStep: expect.stringContaining(`ssh -G -F ${inSsh('broken')} a`),
  });
});

test('a port typed after the host is named as such', async () => {
  expect(await failureOf(resolveRoute({ host: '127.0.0.1:2222' }))).toMatchObject({
    field: 'host',
    nextStep: 'Give 127.0.0.1 as the host and 2222 as the port.',
  });
});

test('`UserKnownHostsFile none` names no file to write', async () => {
  writeFileSync(inSsh('forgetful'), 'UserKnownHostsFile none\n');
  const [hop] = await resolveRoute({ host: 'a', sshConfigFile: inSsh('forgetful') });
  expect(hop.knownHostsFiles[0]).toBe('/dev/null');
});

test('on Windows, the user’s connection sharing is switched off for every hop', async () => {
  const settingsOn = async (platform) => {
    writeFileSync(
      inSsh('ours'),
      configText({ host: 'shared' }, { isAttended: true, canAnswer: true }, platform),
    );
    const [hop] = await resolveRoute({ host: 'shared', sshConfigFile: inSsh('ours') });
    return [hop.user, hop.option('controlmaster'), hop.option('controlpath')];
  };
  expect(await settingsOn('win32')).toEqual(['ada', 'false', undefined]);
  expect(await settingsOn('linux')).toEqual(['ada', 'false', '/tmp/master']);
});

test('the system-wide files of OpenSSH for Windows are found under ProgramData', async () => {
  vi.stubEnv('ProgramData', '/Program Data');
  onTestFinished(() => vi.unstubAllEnvs());
  writeFileSync(
    inSsh('windows'),
    'GlobalKnownHostsFile __PROGRAMDATA__/ssh/known __PROGRAMDATA__/ssh/known2\n',
  );
  const [hop] = await resolveRoute({ host: 'a', sshConfigFile: inSsh('windows') });
  expect(hop.knownHostsFiles.slice(-2)).toEqual(['/Program Data/ssh/known', '/Program Data/ssh/known2']);
});

test('on macOS a locked key that the agent lacks is left to OpenSSH, which can use the keychain', async () => {
  const lack = async (identityFile, platform, agentKeys = []) => {
    const [hop] = await resolveRoute({ host: 'alpha', identityFile });
    return whatSsh2Lacks({ ...hop, agentKeys }, new AbortController().signal, platform);
  };
  const locked = await newKey(inSsh('locked'), { passphrase: 'open sesame' });
  const lockedPem = await newKey(inSsh('pem'), {
    type: 'ecdsa',
    passphrase: 'open sesame',
    options: ['-m', 'PEM'],
  });
  expect(await lack(locked, 'darwin')).toContain('keychain');
  expect(await lack(lockedPem, 'darwin')).toContain('keychain');
  expect(await lack(locked, 'darwin', [(await readKeyFile(locked)).publicKey])).toBeNull();
  expect(await lack(await newKey(inSsh('open')), 'darwin')).toBeNull();
  expect(await lack(locked, 'linux')).toBeNull();
});

test('on macOS a missing route may be the Local Network setting', () => {
  const nextStep = (cause, platform) => notReached('nas', cause, platform).failure.nextStep;
  expect(nextStep('connect EHOSTUNREACH 192.168.1.5:22', 'darwin')).toContain('Local Network');
  expect(nextStep('ssh: connect to host nas port 22: No route to host', 'darwin')).toContain('Local Network');
  expect(nextStep('no answer in 20 s', 'darwin')).not.toContain('Local Network');
  expect(nextStep('connect EHOSTUNREACH 192.168.1.5:22', 'linux')).not.toContain('Local Network');
});

test('only a question for the password alone may be kept', () => {
  const passwords = ['Password: ', "ada's password:", 'Password for ada@LAB: '];
  const others = [
    'Password + OTP: ',
    'Enter PASSCODE:',
    'One-time password: ',
    'New password: ',
    'Verification code: ',
  ];
  expect([...passwords, ...others].filter(asksForPassword)).toEqual(passwords);
});

test('sleep and a change of network are noticed, and quiet time is not', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let [wakes, addresses] = [0, 'wifi'];
  watchForWake(
    () => wakes++,
    () => addresses,
  );
  vi.advanceTimersByTime(60_000);
  expect(wakes).toBe(0);
  vi.setSystemTime(Date.now() + 3_600_000);
  vi.advanceTimersByTime(5000);
  expect(wakes).toBe(1);
  addresses = 'cable';
  vi.advanceTimersByTime(5000);
  expect(wakes).toBe(2);
});
