import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LogFile } from '../../../electron/support/log-file.ts';
import { anonymize, redact } from '../../../electron/support/redact.ts';
import { newUser } from '../../support/cli-user.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

test.for([
  ['export WANDB_API_KEY=abc123; run', 'export WANDB_API_KEY=[removed] run'],
  ['DB_PASSWORD="two words" psql', 'DB_PASSWORD=[removed] psql'],
  ['{"token": "abc"}', '{"token": [removed]}'],
  ['AWS_SECRET_ACCESS_KEY=ab/cd', 'AWS_SECRET_ACCESS_KEY=[removed]'],
  ['tool --api-key abc --fast', 'tool --api-key [removed] --fast'],
  ['https://ada:pw@git.example.org/x', 'https://[removed]@git.example.org/x'],
  ['Authorization: Bearer abc.def', 'Authorization: Bearer [removed]'],
  [`http://127.0.0.1:4800/${'a1'.repeat(24)}/`, 'http://127.0.0.1:4800/[removed]/'],
  ['a\n-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n-----END OPENSSH PRIVATE KEY-----\nb', 'a\n[removed]\nb'],
  ['a\n-----BEGIN RSA PRIVATE KEY-----\ncut short', 'a\n[removed]'],
])('%j is redacted', ([text, redacted]) => {
  expect(redact(text)).toBe(redacted);
  expect(redact(redacted)).toBe(redacted);
});

test.for([
  'host-key: The key of nova has changed.',
  'Permission denied (publickey,password).',
  'sbatch: error: QOSMaxSubmitJobPerUserLimit',
])('%j is kept', (text) => {
  expect(redact(text)).toBe(text);
});

test('a name is replaced only as a whole word, and the longest first', () => {
  const standIns = new Map([
    ['ada', '[user]'],
    ['/home/ada', '~'],
  ]);
  expect(anonymize('ada@host: /home/ada/metadata', standIns)).toBe('[user]@host: ~/metadata');
});

test('the log keeps three files of a megabyte, and its end runs across them', () => {
  const folder = scratchFolder();
  const log = new LogFile(folder);
  for (let entry = 1; entry <= 1100; entry++) log.write('word '.repeat(780), `entry ${entry}`);
  const files = readdirSync(folder).toSorted();
  expect(files).toEqual(['jobdeck.log', 'jobdeck.log.1', 'jobdeck.log.2']);
  for (const file of files) expect(statSync(join(folder, file)).size).toBeLessThan(1024 * 1024 + 5000);
  expect(log.lastLines(200).map((line) => Number(line.split(' ').at(-1)))).toEqual(
    Array.from({ length: 200 }, (_, position) => 901 + position),
  );
});

test('unexpected errors reach the log with their stack, and a log that cannot be written stops nothing', () => {
  const log = new LogFile(scratchFolder());
  const release = log.captureErrors();
  console.error('The call failed:', new Error('TOKEN=abc'));
  release();
  expect(readFileSync(log.path, 'utf8')).toMatch(/^\S+Z The call failed: Error: TOKEN=\[removed\]\n +at /);
  expect(() => new LogFile(join(scratchFolder(), 'missing')).write('lost')).not.toThrow();
});

test('diagnostics tell what went wrong, without scripts, variables, setup lines, hosts or users', async () => {
  const { api, submit, ended } = startEngine();
  const local = { connection: { kind: 'local' }, setup: 'export LICENCE=opensesame' };
  await api.updateCluster({ cluster: 'local', settings: local });
  await ended(await submit('local', 'echo swordfish', { workdir: scratchFolder() }));
  const connection = { kind: 'ssh', host: '127.0.0.1', port: 1, user: 'ada' };
  await failureOf(api.addCluster({ name: 'nova', settings: { connection } }));
  await api.logPageError({ text: `TypeError in ${process.env.HOME} with export LICENCE=opensesame` });

  const report = await api.diagnostics({});
  expect(report).toMatch(/^Jobdeck \d.*\n\nCluster local: connected\n/);
  expect(report).toContain('Jobs: 1 succeeded\n  Set, but not shown: setup');
  expect(report).toMatch(/nova: “Sign in and start the shell” failed: /);
  expect(report).toContain('The page: TypeError in ~ with [shell line]');
  expect(report).not.toMatch(/opensesame|swordfish|\bada\b|127\.0\.0\.1/);
});

test('the command line prints them, also when the engine cannot start', async () => {
  const working = newUser();
  expect((await working.json('diagnostics')).diagnostics).toMatch(/Cluster local.*Z Started: Jobdeck/s);

  const { run, data } = newUser();
  mkdirSync(data);
  writeFileSync(join(data, 'jobdeck.db'), 'not a database at all'.repeat(100));
  expect(await run('diagnostics')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/The engine could not start.*is damaged/s),
  });
});
