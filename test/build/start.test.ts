import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startRemedy } from '../../electron/cli/launch-failures.ts';
import { CLI } from '../support/cli.ts';
import { expectServed, SERVED, SHOWS_WINDOW, standInDesktop } from '../support/stand-in-desktop.ts';

const JOBDECK = [process.execPath, CLI];

test.for([
  ['Running as root without --no-sandbox is not supported.', 'as an ordinary user'],
  ['No usable sandbox!', 'chmod 4755'],
  ['error while loading shared libraries: libnss3.so: cannot open shared object file', 'apt-get satisfy'],
  ["/lib64/libc.so.6: version `GLIBC_2.25' not found (required by electron)", 'too old for Electron'],
  ['Missing X server or $DISPLAY', 'ssh -X'],
  ['Something new', 'delete /app/electron/dist and start'],
])('“%s” has a remedy', ([output, remedy]) => {
  expect(startRemedy(output, '/app/electron/dist/electron')).toContain(remedy);
});

describe.skipIf(process.platform === 'win32')('jobdeck alone', () => {
  const leftovers = ({ home }) => readdirSync(home).filter((name) => name.startsWith('jobdeck-open-'));

  test('says when the app was open already', async () => {
    const { launch } = standInDesktop('printf focused >"$JOBDECK_READY_FILE"');
    expect(await launch(JOBDECK)).toMatchObject({ status: 0, stdout: 'Jobdeck was already open.\n' });
  });

  test('leaves the app running, and able to print, after it has ended', async () => {
    const desktop = standInDesktop(
      `${SHOWS_WINDOW}; while kill -0 $PPID 2>/dev/null; do sleep 0.1; done; echo later >&2`,
    );
    expect(await desktop.launch([...JOBDECK, 'start', '--json'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('"window": "shown"'),
    });
    await expect.poll(() => desktop.read('data/electron.log')).toBe('later\n');
  });

  test.for([
    {
      when: 'the sandbox is refused',
      script:
        'echo "The SUID sandbox helper binary was found, but is not configured correctly." >&2; kill -KILL $$',
      said: /\(SIGKILL\)\.\n {2}> The SUID .*\n.*\n {2}sudo chown root: '.*\/stand ins\/chrome-sandbox' && /,
    },
    { when: 'Electron dies after a while', script: 'sleep 4; exit 127', said: /a window \(status 127\)/ },
    { when: 'the binary is missing', script: null, said: /could not be started \(spawn .* ENOENT\)/ },
    {
      when: 'the app reports a failure',
      script: 'printf "failed\\nThe page did not load." >"$JOBDECK_READY_FILE"',
      said: /The app could not start\.\n {2}> The page did not load\.\n/,
    },
  ])('says why and serves the page when $when', async ({ script, said }) => {
    const launched = await standInDesktop(script).launch(JOBDECK);
    expect(launched.stderr).toMatch(said);
    await expectServed(launched);
  });

  test('gives the browser a private file, not the secret, and removes it after the visit', async () => {
    const desktop = standInDesktop('exit 1');
    const launched = await desktop.launch(JOBDECK);
    await expect.poll(() => desktop.read('opened')).toContain('\n');
    const file = desktop.read('opened').trim();
    expect(file).not.toContain(new URL(launched.address).pathname.replaceAll('/', ''));
    expect([file, dirname(file)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
    expect(readFileSync(file, 'utf8')).toContain(`url=${launched.address}"`);
    await expectServed(launched);
    await expect.poll(() => leftovers(desktop)).toEqual([]);
  });

  test('removes that file on Ctrl+C', async () => {
    const desktop = standInDesktop('exit 1');
    const { child, closed } = await desktop.launch(JOBDECK);
    await expect.poll(() => desktop.read('opened')).toContain('\n');
    child.kill('SIGINT');
    expect([await closed, leftovers(desktop)]).toEqual([130, []]);
  });

  test('goes on serving when no browser opens', async () => {
    const launched = await standInDesktop('exit 1', 'exit 3').launch(JOBDECK);
    await expect.poll(() => launched.stderr).toMatch(/No browser could be opened \(.*status 3\)/);
    await expectServed(launched);
  });

  test('fails where the page cannot be served either', async () => {
    const desktop = standInDesktop('exit 0');
    writeFileSync(desktop.env.JOBDECK_HOME, '');
    expect(await desktop.launch(JOBDECK)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('set JOBDECK_HOME to another folder'),
    });
  });

  test('refuses a time limit that is not a number', async () => {
    expect(await standInDesktop(null).launch(JOBDECK, { JOBDECK_START_TIMEOUT: 'soon' })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Set it to a number of seconds'),
    });
  });

  // The preloaded script stands in for an old system, by giving the loader's error or an old Node's version.
  const refuseLibrary = (path) =>
    `process.dlopen = () => { throw Object.assign(new Error("/lib/x86_64-linux-gnu/libc.so.6: version \`GLIBC_2.33' not found (required by ${path})"), { code: 'ERR_DLOPEN_FAILED' }); };`;
  test.for([
    { args: [], old: refuseLibrary('linux-x64.node'), said: /GLIBC_2\.33[^]*jobdeck compile-sqlite/ },
    { args: ['jobs'], old: refuseLibrary('linux-x64.node'), said: /GLIBC_2\.33[^]*jobdeck compile-sqlite/ },
    { args: ['jobs'], old: refuseLibrary('app.asar.unpacked/x.node'), said: /Install Jobdeck with npm/ },
    {
      args: ['jobs'],
      old: "Object.defineProperty(process.versions, 'napi', { value: '9' });",
      said: /Install Node 24/,
    },
  ])('where SQLite cannot load, says $said', async ({ args, old, said }) => {
    const desktop = standInDesktop(SHOWS_WINDOW);
    const preload = join(desktop.home, 'old.cjs');
    writeFileSync(preload, old);
    const { status, stderr } = await desktop.launch([process.execPath, '--require', preload, CLI, ...args]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(said)]);
    expect(stderr).not.toContain(SERVED);
  });
});
