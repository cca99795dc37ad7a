import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { commandLine } from '../../../shared/format/shell.ts';
import { CLI, commandLineFor } from '../../support/cli.ts';
import { scratchFolder } from '../../support/folders.ts';
import { lab } from '../../support/lab.ts';
import { TRANSPORTS } from '../../support/sign-in.ts';
import { PASSWORD, startSshd } from '../../support/sshd.ts';

/** Runs the command on a real pseudo-terminal, and types each reply once its question has shown. */
async function atTerminal(t, data, args, dialogue) {
  const terminal = spawn('script', ['-qec', commandLine([process.execPath, CLI, ...args]), '/dev/null'], {
    env: { ...process.env, JOBDECK_HOME: data },
  });
  const closed = once(terminal, 'close');
  let screen = '';
  terminal.stdout.on('data', (text) => (screen += text));
  for (const [question, reply] of dialogue) {
    await t.expect.poll(() => screen).toMatch(question);
    terminal.stdin.write(`${reply}\r`);
  }
  const [status] = await closed;
  return { status, screen };
}

test.concurrent.for(TRANSPORTS)(
  '%s: prompts appear on the terminal, and later commands share the login',
  async (transport, t) => {
    const server = await startSshd(t.onTestFinished, {
      settings: ['KbdInteractiveAuthentication yes', 'PubkeyAuthentication no'],
      factors: ['password', 'menu', 'code'],
    });
    server.write('known_hosts', '');
    const data = scratchFolder();
    const { run, json } = commandLineFor(data);
    t.onTestFinished(() => run('quit'));

    const add = [
      'cluster',
      'add',
      'site',
      '--host',
      'cluster',
      '--ssh-config',
      server.sshConfigFile,
      '--scheduler',
      'direct',
      '--transport',
      transport,
    ];
    const { status, screen } = await atTerminal(t, data, add, [
      [/SHA256:.*Trust it\?/s, 'y'],
      [/Password: /, PASSWORD],
      [/1\. Push to your phone.*One-time password.*: /s, server.nextCode()],
    ]);
    t.expect([status, screen]).toEqual([0, t.expect.stringContaining('Added site')]);
    t.expect(screen).not.toContain(PASSWORD);
    t.expect((await run('cluster', 'check', 'site')).stdout).toMatch(
      /Login +ok +grace@127\.0\.0\.1.*Writable folder +ok/s,
    );

    writeFileSync(join(data, 'sleep.sh'), 'sleep 170');
    const ids = [
      (await json('submit', join(data, 'sleep.sh'), '--cluster', 'site')).id,
      (await json('submit', join(data, 'sleep.sh'), '--cluster', 'site')).id,
    ];
    t.expect((await atTerminal(t, data, ['cancel', ...ids], [[/Cancel 2 jobs\?/, 'n']])).status).toBe(1);
    t.expect((await json('show', ids[0])).cancelRequested).toBe(false);
    await atTerminal(t, data, ['cancel', ...ids], [[/Cancel 2 jobs\?/, 'y']]);
    t.expect([(await json('wait', ids[0])).state, server.logins()]).toEqual(['cancelled', 1]);

    server.cutLogins();
    await t.expect.poll(async () => (await json('cluster', 'list')).clusters[1].link).toBe('signed-out');
    t.expect((await json('jobs', '--cluster', 'site')).clusters).toMatchObject([
      { stale: true, error: t.expect.any(String) },
    ]);
    // With no terminal to answer on, not even the first question is started.
    t.expect(server.count('^Connection from')).toBe(1);
  },
);

test('at a terminal, `jobs` prints what is known while the scheduler keeps a script waiting', async (t) => {
  const [data, bin] = [scratchFolder(), mkdtempSync('/tmp/jobdeck-gate-')];
  t.onTestFinished(() => rmSync(bin, { recursive: true }));
  chmodSync(bin, 0o777);
  const gate = join(bin, 'closed');
  writeFileSync(
    join(bin, 'squeue'),
    `#!/bin/sh\nwhile [ -e '${gate}' ]; do : >'${gate}.reached'; sleep 0.3; done\nexec /usr/bin/squeue "$@"\n`,
    { mode: 0o755 },
  );
  const { run, json } = commandLineFor(data);
  t.onTestFinished(() => run('quit'));
  const login = ['--host', 'lab', '--ssh-config', lab.connection.sshConfigFile];
  await json('cluster', 'add', 'lab', ...login, '--setup', `PATH='${bin}':$PATH`);

  writeFileSync(gate, '');
  const asked = Date.now();
  const inScript = json('jobs');
  await t.expect.poll(() => existsSync(`${gate}.reached`)).toBe(true);
  const { status, screen } = await atTerminal(t, data, ['jobs', '--name', 'none'], []);
  t.expect([status, screen]).toEqual([0, t.expect.stringMatching(/^lab was last checked .+ ago\./m)]);
  rmSync(gate);
  const { checkedAt } = (await inScript).clusters.find(({ name }) => name === 'lab');
  t.expect(Date.parse(checkedAt)).toBeGreaterThan(asked);
});
