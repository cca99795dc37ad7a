// Runs the built main process against the double of `electron`, and the built preload and page in Chromium.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { compileFunction } from 'node:vm';
import { createElectronDouble } from '../../../build/electron-double.ts';

export const MAIN = join(import.meta.dirname, '..', '..', '..', 'dist', 'build', 'main.cjs');
// Chromium cannot load a custom scheme, so the page is shown under this name. No request leaves the browser.
const STAND_IN = 'https://app.localhost';

/** Runs in the page. As in a sandbox, the preload can require `electron` and nothing else. */
function sandboxedRequire(name) {
  if (name !== 'electron') throw new Error(`A sandboxed preload cannot require ${name}`);
  const listeners = new Map();
  window.deliverIpc = (channel, args) => listeners.get(channel)?.forEach((listener) => listener({}, ...args));
  return {
    contextBridge: { exposeInMainWorld: (key, value) => (window[key] = value) },
    // A file made by a test has its path for a name.
    webUtils: { getPathForFile: (file) => file.name },
    ipcRenderer: {
      send: (channel, ...args) => void window.sendIpc(channel, args),
      on: (channel, listener) => listeners.set(channel, [...(listeners.get(channel) ?? []), listener]),
      removeAllListeners: (channel) => listeners.delete(channel),
    },
  };
}

export function runMain(electron, path) {
  const realRequire = createRequire(path);
  const main = compileFunction(
    readFileSync(path, 'utf8'),
    ['require', 'exports', '__dirname', '__filename'],
    { filename: path },
  );
  main((name) => (name === 'electron' ? electron.module : realRequire(name)), {}, dirname(path), path);
  setImmediate(() => electron.becomeReady());
}

/** Starts the app on the data folder in JOBDECK_HOME. `window` is null if it exited without showing one. */
export async function launchDesktop(context, { main = MAIN, ...system } = {}) {
  let page = await context.newPage();
  let shown = Promise.withResolvers();
  let loads = 0;
  const electron = createElectronDouble(
    {
      send: (channel, args) =>
        void page.evaluate((message) => window.deliverIpc(...message), [channel, args]).catch(() => {}),
      async load(url, window) {
        if (loads++ > 0) page = await page.close().then(() => context.newPage());
        const real = (address) => address.replace(`${STAND_IN}/`, url);
        await page.route(`${STAND_IN}/**`, async (route) => {
          const response = await electron.fetch(real(route.request().url()));
          await route.fulfill({
            status: response.status,
            headers: Object.fromEntries(response.headers),
            body: Buffer.from(await response.arrayBuffer()),
          });
        });
        await page.exposeBinding('sendIpc', ({ frame }, channel, args) =>
          window.receive({ url: real(frame.url()), isMain: frame === page.mainFrame() }, channel, args),
        );
        await page.exposeFunction('askToOpen', (address) => window.mayOpen(address));
        await page.addInitScript('window.open = (address) => (askToOpen(address), null)');
        const preload = readFileSync(window.options.webPreferences.preload, 'utf8');
        await page.addInitScript(
          `((require, exports) => {\n${String(preload)}\n})(${sandboxedRequire.toString()}, {})`,
        );
        await page.goto(`${STAND_IN}/`);
        shown.resolve(window);
      },
    },
    system,
  );
  runMain(electron, main);
  const window = await Promise.race([shown.promise, electron.exited.then(() => null)]);
  return {
    page,
    window,
    electron,
    async closeWindow() {
      await page.close();
      shown = Promise.withResolvers();
      window.close();
    },
    /** The page goes without running any handler, as when its process dies. */
    async crashPage() {
      const crashed = page.waitForEvent('crash');
      (await context.newCDPSession(page)).send('Page.crash').catch(() => {});
      await crashed;
      await page.close();
      shown = Promise.withResolvers();
      window.crash();
    },
    /** The page runs a loop that never ends, and Electron notices. */
    hangPage() {
      page.evaluate('for (;;);').catch(() => {});
      shown = Promise.withResolvers();
      window.hang();
    },
    /** The one that loads after `closeWindow`, `crashPage` or `hangPage`. */
    nextPage: () => shown.promise.then(() => page),
    /** As a user does it: closes the window, and quits. */
    async quit() {
      if (page.isClosed()) return;
      await page.close();
      window?.close();
      electron.module.app.quit();
      await electron.exited;
    },
  };
}
