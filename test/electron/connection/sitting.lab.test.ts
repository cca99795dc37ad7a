import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { failureOf } from '../../support/engine.ts';
import { serverAndUser, TRANSPORTS } from '../../support/sign-in.ts';
import { freePort } from '../../support/sshd.ts';

const GATED = 'until [ -e ~/gate ]; do sleep 0.2; done';

/** What each shell reads at login: noise without a final newline, a pause, and a PATH that bash alone would miss. */
const PROFILES = {
  '/bin/bash': {
    '.bash_profile': 'sleep 2; printf QUOTA; read -r -t 1 eaten; PATH=$HOME/tools:$PATH; . ~/.bashrc',
    '.bashrc': 'printf "rc noise"; [ -z "$PS1" ] || export WHO=you',
  },
  '/bin/zsh': {
    '.zshrc': 'export WHO=you',
    '.zshenv': 'printf "env noise"',
    '.zprofile': 'sleep 2; printf QUOTA; PATH=$HOME/tools:$PATH',
  },
  '/bin/tcsh': {
    '.cshrc': 'echo -n "rc noise"\nif ($?prompt) setenv WHO you\n',
    '.login': 'sleep 2; echo -n QUOTA; setenv PATH $HOME/tools:$PATH\n',
  },
  '/usr/bin/fish': {
    '.config/fish/config.fish':
      'printf noise; if status is-login; sleep 2; set -x PATH $HOME/tools $PATH; end; if status is-interactive; set -x WHO you; end',
  },
};

async function runs(user, script) {
  const job = await user.ended(await user.submit('site', script));
  return user.log(job);
}

async function echoThrough(port, bytes) {
  const socket = connect({ host: '127.0.0.1', port });
  socket.end(bytes);
  return Buffer.concat(await socket.toArray());
}

async function startEchoJob(user) {
  const port = await freePort();
  const job = await user.submit(
    'site',
    `${GATED}; exec socat -d -d -t 30 TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr EXEC:cat`,
    { resources: { walltimeSeconds: 170 } },
  );
  return { job, port };
}

describe.concurrent.for(TRANSPORTS)('%s', (transport) => {
  test('100 polls, 20 submissions and a followed log take one login and one channel, without SFTP', async (t) => {
    const settings = [
      'MaxSessions 1',
      'KbdInteractiveAuthentication yes',
      'AuthenticationMethods publickey,keyboard-interactive',
    ];
    const { server, user } = await serverAndUser(t, transport, { settings, factors: ['code'] });
    await user.add([server.nextCode], { maxActiveJobs: 4 });
    const followed = await user.submit('site', `echo before; ${GATED}; echo after`, {
      resources: { walltimeSeconds: 170 },
    });
    const jobs = await Promise.all(Array.from({ length: 20 }, () => user.submit('site', 'true')));
    const polls = async () =>
      (await user.api.activity({})).entries.filter(({ purpose }) => purpose === 'List processes').length;
    while ((await polls()) < 100) await user.api.refresh({ cluster: 'site' });
    t.expect(await user.log(followed)).toBe('before\n');
    writeFileSync(join(server.home, 'gate'), '');
    const ended = await Promise.all([followed, ...jobs].map(user.ended));
    t.expect(await user.log(followed, { offset: 7 })).toBe('after\n');
    t.expect(new Set(ended.map(({ state }) => state))).toEqual(new Set(['succeeded']));
    t.expect([
      server.count('^Connection from'),
      server.logins(),
      server.count('^Starting session'),
      user.prompts.length,
    ]).toEqual([1, 1, 1, 1]);
  });

  test('a slow command does not hold up a quick one', async (t) => {
    const { server, user } = await serverAndUser(t, transport, {
      files: { 'slow.sh': 'slow', 'quick.sh': 'quick' },
    });
    await user.add([], { setup: `head() { case "$3" in */slow.sh) ${GATED};; esac; command head "$@"; }` });
    const slow = user.api.readClusterScript({ cluster: 'site', path: 'slow.sh' });
    t.expect(
      (await Promise.race([slow, user.api.readClusterScript({ cluster: 'site', path: 'quick.sh' })])).script,
    ).toBe('quick');
    writeFileSync(join(server.home, 'gate'), '');
    t.expect((await slow).script).toBe('slow');
  });

  test.for(Object.keys(PROFILES))('a chatty, slow %s login finds the user’s programs', async (shell, t) => {
    const { user } = await serverAndUser(t, transport, {
      shell,
      files: { ...PROFILES[shell], 'tools/greet': '#!/bin/sh\necho "hello $WHO! $1"' },
    });
    await user.add();
    t.expect(await runs(user, "greet '$it'")).toBe('hello you! $it\n');
  });

  test.for(['zsh', 'tcsh'])('a profile that replaces bash with %s still works', async (shell, t) => {
    const { user } = await serverAndUser(t, transport, { files: { '.bash_profile': `exec ${shell}` } });
    await user.add();
    t.expect(await runs(user, 'echo fine')).toBe('fine\n');
  });

  test('a profile that needs a terminal is passed over with a warning', async (t) => {
    const files = { '.bash_profile': '[[ $- != *i* ]] || exec tty' };
    const { user } = await serverAndUser(t, transport, { files });
    await user.add();
    t.expect(await runs(user, 'echo fine')).toBe('fine\n');
    t.expect((await user.cluster('site')).warnings).toEqual([t.expect.stringContaining('.bashrc')]);
  });

  test('the check names the step that failed: shell, scheduler, folder', async (t) => {
    const files = {
      '.bash_profile':
        '[ ! -e closed ] || { echo Your account is suspended.; exit; }; PATH=/nonexistent:$PATH',
    };
    const { server, user } = await serverAndUser(t, transport, { files });
    t.expect(await user.failToAdd([], { jobsFolder: '/proc/jobdeck' })).toMatchObject({
      step: 'folder',
      field: 'jobsFolder',
    });
    t.expect(await user.failToAdd([], { setup: 'module load slurm' })).toMatchObject({
      step: 'shell',
      field: 'setup',
    });
    await user.add();
    t.expect((await user.api.checkCluster({ cluster: 'site' })).steps.map(({ outcome }) => outcome)).toEqual(
      Array.from({ length: 6 }, () => 'passed'),
    );

    writeFileSync(join(server.home, 'closed'), '');
    server.cutLogins();
    await t.expect.poll(user.link).not.toBe('connected');
    const { steps, failure } = await user.api.checkCluster({ cluster: 'site' });
    t.expect(steps.map(({ outcome }) => outcome)).toEqual([
      'passed',
      'passed',
      'passed',
      'failed',
      'not-reached',
      'not-reached',
    ]);
    t.expect(failure.message).toContain('Your account is suspended.');
  });

  test('a job’s port opens on loopback over the same login, until the job ends', async (t) => {
    const { server, user } = await serverAndUser(t, transport, { settings: ['MaxSessions 1'] });
    await user.add();
    const { job, port } = await startEchoJob(user);
    t.expect((await failureOf(user.api.openPort({ id: job.id, port }))).message).toContain(
      `Nothing on localhost answers on port ${port}`,
    );
    writeFileSync(join(server.home, 'gate'), '');
    await t.expect.poll(() => user.log(job)).toContain('listening');

    const { localPort } = await user.api.openPort({ id: job.id, port });
    t.expect(await user.api.listPorts({ id: job.id })).toEqual({
      host: 'localhost',
      ports: [{ port, localPort }],
    });
    const payloads = [1, 2, 3].map((byte) => Buffer.alloc(500_000, byte));
    const echoed = await Promise.all(payloads.map((bytes) => echoThrough(localPort, bytes)));
    t.expect(echoed.map((bytes, index) => bytes.equals(payloads[index]))).toEqual([true, true, true]);
    t.expect([localPort === port, server.logins()]).toEqual([false, 1]);

    const { settings } = await user.cluster('site');
    await user.api.updateCluster({ cluster: 'site', settings: { ...settings, setup: 'true' } });
    t.expect(String(await echoThrough(localPort, 'over the new login'))).toBe('over the new login');

    await user.api.cancelJobs({ ids: [job.id] });
    await user.ended(job);
    await t
      .expect(once(connect({ host: '127.0.0.1', port: localPort }), 'connect'))
      .rejects.toThrow('ECONNREFUSED');
    t.expect((await failureOf(user.api.openPort({ id: job.id, port }))).nextStep).toContain('It has ended');
  });

  test('a site that forbids forwarding is said to', async (t) => {
    const { user } = await serverAndUser(t, transport, {
      settings: ['AllowTcpForwarding no'],
      files: { gate: '' },
    });
    await user.add();
    const { job, port } = await startEchoJob(user);
    await t.expect.poll(() => user.log(job)).toContain('listening');
    t.expect((await failureOf(user.api.openPort({ id: job.id, port }))).message).toContain(
      'This site forbids port forwarding',
    );
    await user.api.cancelJobs({ ids: [job.id] });
    t.expect((await user.ended(job)).state).toBe('cancelled');
  });
});
