import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { ensureBundle } from '../../build/toolchain.mjs';
import { commandLineFor } from './cli.ts';
import { scratchFolder } from './folders.ts';
import { isRunning } from './processes.ts';

export const SERVED = 'Jobdeck is served for a browser instead of opening a window.\n';
export const SHOWS_WINDOW = 'printf shown >"$JOBDECK_READY_FILE"';

/** A user's terminal has none of the variables that `npm test` sets, and the tests choose the browser and the display. */
export const terminal = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(?!config_(registry|cache)$)|NODE_ENV$|ELECTRON_|BROWSER$|WSL_|(WAYLAND_)?DISPLAY$)/.test(name),
  ),
);

/** A desktop with shell scripts in place of Electron's binary and of the program that opens a browser. */
export function standInDesktop(electron, browser = 'echo "$@" >"$HOME/opened"') {
  ensureBundle(process.execPath, 'page');
  const home = scratchFolder();
  const bin = join(home, 'stand ins');
  mkdirSync(bin);
  for (const [name, script] of Object.entries({ electron, 'xdg-open': browser, open: browser }))
    if (script !== null) writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const env = {
    ...terminal,
    HOME: home,
    JOBDECK_HOME: join(home, 'data'),
    PATH: `${bin}:${terminal.PATH}`,
    DISPLAY: ':99',
    ELECTRON_OVERRIDE_DIST_PATH: bin,
    npm_config_update_notifier: 'false',
  };
  const read = (name) => (existsSync(join(home, name)) ? readFileSync(join(home, name), 'utf8') : '');

  /** Resolves when the command has ended, or is serving the page. */
  async function launch([program, ...args], { cwd = home, ...variables } = {}) {
    const child = spawn(program, args, { cwd, env: { ...env, ...variables } });
    const result = { stdout: '', stderr: '', status: undefined };
    for (const stream of ['stdout', 'stderr'])
      child[stream].setEncoding('utf8').on('data', (text) => (result[stream] += text));
    const closed = once(child, 'close').then(([status]) => (result.status = status));
    onTestFinished(async () => {
      if (result.status === undefined || result.stderr.includes(SERVED))
        await commandLineFor(env.JOBDECK_HOME).run('quit');
      child.kill();
      await closed;
    });
    await expect
      .poll(() => result.status !== undefined || (result.stderr.includes('Ctrl+C') && result.stdout !== ''), {
        timeout: 600_000,
      })
      .toBe(true);
    return Object.assign(result, { child, closed, address: /http:[^\s"]+/.exec(result.stdout)?.[0] });
  }
  return { home, bin, env, read, launch };
}

export async function expectServed({ stderr, address }) {
  expect(stderr).toContain(SERVED);
  expect(await (await fetch(address)).text()).toContain('<title>Jobdeck</title>');
}

/** What `npm start` and the installed `jobdeck` must both do. Each is given a function that runs the command. */
export const LAUNCHES = Object.entries({
  'opens the built app': async (run) => {
    const desktop = standInDesktop(`echo "$@ [$ELECTRON_RUN_AS_NODE]" >"$HOME/started"; ${SHOWS_WINDOW}`);
    const { status, stdout, stderr } = await run(desktop, { ELECTRON_RUN_AS_NODE: '1' });
    expect([status, stdout, stderr]).toEqual([0, 'Jobdeck is open.\n', 'Opening Jobdeck…\n']);
    expect(desktop.read('started')).toMatch(/^\/[^ ]+\/dist\/build\/main\.cjs \[\]\n$/);
    expect(existsSync(desktop.read('started').split(' ')[0])).toBe(true);
  },
  'quotes an Electron that dies at once, even with status 0, and opens the browser': async (run) => {
    const desktop = standInDesktop('echo "its last words" >&2');
    const launched = await run(desktop);
    expect(launched.stderr).toContain('ended before it showed a window (status 0).\n  > its last words\n');
    await expect.poll(() => desktop.read('opened')).toContain('jobdeck.html');
    await expectServed(launched);
  },
  'stops an Electron that hangs, and serves the page': async (run) => {
    const desktop = standInDesktop('sleep 600 & echo $$ $! >"$HOME/pid"; echo stuck; wait');
    const launched = await run(desktop, { JOBDECK_START_TIMEOUT: '2' });
    expect(launched.stderr).toContain('no window within 2 seconds, and was stopped.\n  > stuck\n');
    await expect.poll(() => desktop.read('pid').trim().split(' ').filter(isRunning)).toEqual([]);
    await expectServed(launched);
  },
});
