import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { encodeRequest, FrameReader } from '../../../electron/connection/frames.ts';
import { openLocal } from '../../../electron/connection/local.ts';
import { RemoteShell } from '../../../electron/connection/remote-shell.ts';
import { commandLine, quote } from '../../../shared/format/shell.ts';
import { failureOf } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { isRunning } from '../../support/processes.ts';

const SEED = 20_261;

async function openShell({ profile, setup, profileSeconds } = {}) {
  const profileFile = join(homedir(), '.bash_profile');
  writeFileSync(profileFile, profile ?? '');
  onTestFinished(() => rmSync(profileFile));
  const transport = await openLocal();
  const shell = await RemoteShell.open(transport, setup, profileSeconds);
  onTestFinished(() => shell.close());
  return { shell, transport, run: (script, options) => shell.run({ purpose: 'Test', script, ...options }) };
}

const pidIn = (file) => Number(readFileSync(file, 'utf8'));

test('keeps status, stdout and stderr apart', async () => {
  const { run } = await openShell();
  expect(await run('echo out; echo err >&2; exit 200')).toMatchObject({
    status: 200,
    stdout: 'out\n',
    stderr: 'err\n',
  });
});

test('survives exit, a syntax error, a read of stdin and cd', async () => {
  const { run } = await openShell();
  for (const script of ['exit 3', 'if then (', 'cat', 'cd /; exec true']) await run(script);
  expect((await run('pwd')).stdout).toBe(`${homedir()}\n`);
});

test('login noise and a profile that reads input or sets options do not reach replies', async () => {
  const profile = `echo '*** QUOTA 98% ***'; echo 'TERM: unknown' >&2; read -r swallowed; set -euC -o pipefail; IFS=:; printf 'no newline'`;
  const { run } = await openShell({ profile });
  expect(await run('false; echo "$unset_variable"clean')).toMatchObject({
    status: 0,
    stdout: 'clean\n',
    stderr: '',
  });
});

test('a profile’s aliases and its own versions of standard commands do not reach replies', async () => {
  const profile = `shopt -s expand_aliases; alias head='head -v' printf='echo alias'; cd() { builtin cd "$@" && ls; }`;
  const { run } = await openShell({ profile });
  expect((await run('cd / && printf clean')).stdout).toBe('clean');
});

test('the setup line runs once, and its functions and variables reach every request', async () => {
  const count = join(scratchFolder(), 'count');
  const { run } = await openShell({
    setup: `echo x >>${quote(count)}; export SITE=alpha; module() { echo "loaded $1"; }`,
  });
  expect((await run('module $SITE')).stdout).toBe('loaded alpha\n');
  expect((await run(`cat ${quote(count)}`)).stdout).toBe('x\n');
});

test('a failing setup line is reported with what it said', async () => {
  expect(await failureOf(openShell({ profile: 'set -e', setup: 'no-such-module load slurm' }))).toMatchObject(
    {
      field: 'setup',
      message: expect.stringContaining('no-such-module: command not found'),
    },
  );
});

test('a slow request does not hold up a quick one', async () => {
  const { run } = await openShell();
  const gate = join(scratchFolder(), 'gate');
  const slow = run(`until [ -e ${quote(gate)} ]; do sleep 0.05; done; echo slow`);
  await run(`touch ${quote(gate)}`);
  expect((await slow).stdout).toBe('slow\n');
});

test('large replies in parallel arrive intact', async () => {
  const { run } = await openShell();
  const lines = (first) => Array.from({ length: 200_000 }, (_, index) => `${first + index}\n`).join('');
  const replies = await Promise.all(
    [1, 2, 3, 4, 5, 6].map((first) => run(`seq ${first} ${first + 199_999}`)),
  );
  replies.forEach(({ stdout }, index) => expect(stdout === lines(index + 1)).toBe(true));
});

test('a request past its time limit fails, and its processes are ended', async () => {
  const { run } = await openShell();
  const file = join(scratchFolder(), 'pid');
  const failure = await failureOf(
    run(`trap '' TERM; sleep 300 & echo $! >${quote(file)}; wait`, { timeoutSeconds: 2 }),
  );
  expect(failure.code).toBe('timeout');
  await expect.poll(() => isRunning(pidIn(file))).toBe(false);
});

test('endless output stops at the cap', async () => {
  const { run } = await openShell();
  expect((await failureOf(run('yes', { maxBytes: 2048 }))).message).toContain('more than 2 KB');
  expect((await run('head -c 2048 /dev/zero', { maxBytes: 2048 })).bytes).toHaveLength(2048);
});

test('closing fails what is under way and leaves no process behind', async () => {
  const { run, shell } = await openShell();
  const file = join(scratchFolder(), 'pid');
  const failure = failureOf(run(`sleep 300 & echo $! >${quote(file)}; wait`));
  await expect.poll(() => pidIn(file)).toBeGreaterThan(0);
  await shell.close();
  expect((await failure).code).toBe('unreachable');
  await expect.poll(() => isRunning(pidIn(file))).toBe(false);
});

test('a request cut short by the end of the link never runs', async () => {
  const { shell, transport } = await openShell();
  const file = join(scratchFolder(), 'ran');
  transport.stdin.end(`7 30 100 touch ${file}`);
  await shell.closed;
  expect(() => readFileSync(file)).toThrow('ENOENT');
});

test('a long request cut short never runs either', async () => {
  const { shell, transport } = await openShell();
  const file = join(scratchFolder(), 'ran');
  transport.stdin.end(encodeRequest(7, 30, 100, `touch ${file}\n# ${'x'.repeat(5000)}`).slice(0, -10));
  await shell.closed;
  expect(() => readFileSync(file)).toThrow('ENOENT');
});

test('long and short requests in a row keep their bounds', async () => {
  const { run } = await openShell();
  const texts = [1, 2030, 2040, 2050, 4096, 3, 300_000, 5000, 2].map((length) => 'é\\ '.padEnd(length, 'x'));
  const replies = await Promise.all(texts.map((text) => run(commandLine(['printf', '%s', text]))));
  expect(replies.map(({ stdout }) => stdout)).toEqual(texts);
});

test('the shell leaves when the link goes silent in the middle of a long request', async () => {
  const runtime = join(import.meta.dirname, '../../../electron/connection/runtime.sh');
  const bash = spawn('bash', ['-c', '. "$0"; jd_serve mark 1', runtime]);
  onTestFinished(() => bash.stdin.destroy());
  bash.stdin.write(encodeRequest(7, 30, 100, 'x'.repeat(5000)).slice(0, -10));
  bash.stdout.resume();
  expect(await once(bash, 'close')).toEqual([expect.any(Number), null]);
});

test('any quoted text reaches a real bash as the same words', async () => {
  const { run } = await openShell();
  const awkward = fc.constantFrom(
    ...`'"\\$\`!#~=*?[]{}()<>|&;% \n\t\r\x01\x7f-aé名`.split(''),
    '$(id)',
    '\\c',
    '\\0101',
  );
  const word = fc
    .oneof(fc.string({ unit: awkward }), fc.string({ unit: 'binary' }))
    .filter((text) => !text.includes('\0'));
  await fc.assert(
    fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 8 }), async (words) => {
      const { stdout } = await run(commandLine(['printf', '%s\\0', ...words]));
      expect(stdout.split('\0').slice(0, -1)).toEqual(words);
    }),
    { seed: SEED, numRuns: 200 },
  );
});

test('any bytes come back unchanged', async () => {
  const { run } = await openShell();
  const file = join(scratchFolder(), 'bytes');
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 3000, size: 'max' }), async (bytes) => {
      writeFileSync(file, bytes);
      expect((await run(`cat ${quote(file)}`)).bytes).toEqual(Buffer.from(bytes));
    }),
    { seed: SEED, numRuns: 60 },
  );
});

test('frames are found among any noise, however the stream is split', async () => {
  const frame = fc.record({
    id: fc.nat(),
    kind: fc.constantFrom('o', 'e', 'x'),
    data: fc.base64String({ minLength: 4 }),
  });
  await fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.uint8Array(), frame)),
      fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
      (parts, sizes) => {
        const stream = Buffer.concat(
          parts.flatMap(([noise, { id, kind, data }]) => [
            noise,
            Buffer.from(`jd0123456789ab ${id} ${kind} ${data}\n`),
          ]),
        );
        const reader = new FrameReader('jd0123456789ab');
        const found = [];
        for (let at = 0, turn = 0; at < stream.length;)
          found.push(...reader.push(stream.subarray(at, (at += sizes[turn++ % sizes.length]))));
        expect(found).toEqual(parts.map(([, sent]) => sent));
      },
    ),
    { seed: SEED, numRuns: 500 },
  );
});

const interactively = (lines) => `case $- in *i*) ;; *) return ;; esac\n${lines}\n`;
const TOOLS = `export PATH=/tools:$PATH NOTE='two\n"lines" $x'; load() { echo "loaded $1"; }; export -f load`;

test.for([
  ['is plain', TOOLS],
  ['prints and changes folder', `printf 'no newline'; echo oops >&2; cd /; ${TOOLS}`],
  ['asks a question', `read -r -p 'Update? ' answer; [ -z "$answer" ] || exit; ${TOOLS}`],
  ['starts another shell', `${TOOLS}; exec sh`],
  ['exports its own cd', `${TOOLS}; cd() { builtin cd "$@" && ls; }; export -f cd`],
])('requests get the environment of an interactive shell whose profile %s', async ([, lines]) => {
  const { run } = await openShell({ profile: `export GONE=1\n${interactively(`unset GONE; ${lines}`)}` });
  const { stdout } = await run(
    `echo "$jd_environment $PWD"; cd /; bash -c 'echo "\${PATH%%:*} \${GONE-unset} $NOTE"; type load >/dev/null 2>&1 && load gcc'`,
  );
  // Only bash passes functions on.
  const loaded = lines.includes('exec sh') ? '(loaded gcc\n)?' : 'loaded gcc\n';
  expect(stdout).toMatch(new RegExp(`^terminal ${homedir()}\n/tools unset two\n"lines" \\$x\n${loaded}$`));
});

test.for([
  ['leaves a program running', 'sleep 300 & echo $! >"$HOME/pid"', 'terminal', 30],
  ['hangs', `trap '' TERM; echo $$ >"$HOME/pid"; sleep 300`, 'login', 2],
  ['asks for ever', 'echo $$ >"$HOME/pid"; until read -r answer; do echo Again; sleep 0.1; done', 'login', 2],
  ['ends the shell', 'echo $$ >"$HOME/pid"; exit', 'login', 30],
])('an interactive profile that %s holds nothing up, and nothing of it stays', async (row) => {
  const [, lines, environment, profileSeconds] = row;
  const { run } = await openShell({ profile: `export SITE=alpha\n${interactively(lines)}`, profileSeconds });
  expect((await run('echo "$jd_environment $SITE"')).stdout).toBe(`${environment} alpha\n`);
  await expect.poll(() => isRunning(pidIn(join(homedir(), 'pid')))).toBe(false);
});
