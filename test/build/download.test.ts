// Electron's real package and downloader, against servers on loopback that offer a stand-in for its binary.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PROJECT } from '../support/checkout.ts';
import { expectServed, SHOWS_WINDOW, standInDesktop } from '../support/stand-in-desktop.ts';

const { version } = JSON.parse(readFileSync(join(PROJECT, 'node_modules/electron/package.json'), 'utf8'));
const ZIP_NAME = `electron-v${version}-${process.platform}-${process.arch}.zip`;
const ZIP = zipSync({
  electron: [strToU8(`#!/bin/sh\n${SHOWS_WINDOW}\n`), { os: 3, attrs: 0o100755 * 2 ** 16 }],
  version: strToU8(version),
});

async function listen(onRequest, onConnect = () => {}) {
  const server = createServer(onRequest).on('connect', onConnect);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** An installed Jobdeck whose Electron has not been downloaded yet. */
function freshInstall() {
  const desktop = standInDesktop(null);
  const modules = join(desktop.home, 'node_modules');
  const electron = join(modules, 'electron');
  cpSync(join(PROJECT, 'dist'), join(desktop.home, 'dist'), { recursive: true });
  mkdirSync(electron, { recursive: true });
  for (const name of ['package.json', 'index.js', 'install.js'])
    cpSync(join(PROJECT, 'node_modules', 'electron', name), join(electron, name));
  const checksums = { [ZIP_NAME]: createHash('sha256').update(ZIP).digest('hex') };
  writeFileSync(join(electron, 'checksums.json'), JSON.stringify(checksums));
  for (const name of ['better-sqlite3', 'ssh2', '@electron', '@electron-internal'])
    symlinkSync(join(PROJECT, 'node_modules', name), join(modules, name));
  const unset = ['ELECTRON_OVERRIDE_DIST_PATH', 'XDG_CACHE_HOME'].concat(
    Object.keys(process.env).filter((name) => /_proxy$/i.test(name)),
  );
  const start = (mirror, variables) =>
    desktop.launch([process.execPath, join(desktop.home, 'dist', 'build', 'cli.cjs')], {
      ...Object.fromEntries(unset.map((name) => [name, undefined])),
      ELECTRON_MIRROR: mirror,
      ...variables,
    });
  return { start, electron };
}

describe.runIf(process.platform === 'linux')('the first start', () => {
  test('downloads Electron once, with progress', async () => {
    const asked = [];
    const mirror = await listen((request, response) => {
      asked.push(request.url);
      response.end(ZIP);
    });
    const { start } = freshInstall();
    expect(await start(`http://${mirror}/`)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^Downloading Electron.*\n {2}100%\nUnpacking Electron…\nOpening/),
    });
    expect(await start(`http://${mirror}/`)).toMatchObject({ status: 0, stderr: 'Opening Jobdeck…\n' });
    expect(asked).toEqual([`/v${version}/${ZIP_NAME}`]);
  });

  test('goes through the proxy that the environment names', async () => {
    const mirror = await listen((_request, response) => response.end(ZIP));
    const tunnels = [];
    const proxy = await listen(undefined, (request, client) => {
      tunnels.push(request.url);
      client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(connect(new URL(`http://${mirror}`).port, '127.0.0.1').on('error', () => {})).pipe(client);
    });
    const launched = await freshInstall().start(`http://${mirror}/`, { HTTP_PROXY: `http://${proxy}` });
    expect([launched.stdout, tunnels]).toEqual(['Jobdeck is open.\n', [mirror]]);
  });

  test.for(['HTTPS_PROXY', 'npm_config_https_proxy'])(
    'quotes the refusal of the proxy in %s',
    async (name) => {
      const proxy = await listen(undefined, (_request, client) => client.end('HTTP/1.1 407 Who?\r\n\r\n'));
      const launched = await freshInstall().start(`https://${proxy}/`, {
        [name]: `http://me:hunter2@${proxy}`,
      });
      expect(launched.stderr).toMatch(
        /could not be downloaded[^]*> Proxy response \(407\).*\nA proxy is set/,
      );
      expect(launched.stderr).not.toContain('hunter2');
      await expectServed(launched);
    },
  );

  test.for([
    {
      server: 'hangs up',
      answer: (response) => response.destroy(),
      said: /> other side closed\n.*HTTPS_PROXY/,
    },
    {
      server: 'lacks the file',
      answer: (response) => response.writeHead(404).end(),
      said: /> Response code 404[^]*ELECTRON_MIRROR/,
    },
    {
      server: 'sends another file',
      answer: (response) => response.end('Sign in'),
      said: /checksum.*\n.*sign-in page/,
    },
    {
      server: 'goes silent',
      answer: (response) => response.writeHead(200, { 'Content-Length': 10 }).write('12345'),
      said: /50%[^]*> Nothing arrived for 2 seconds/,
      variables: { JOBDECK_START_TIMEOUT: '2' },
    },
  ])('says so and serves the page if the server $server', async ({ answer, said, variables }) => {
    const mirror = await listen((_request, response) => answer(response));
    const launched = await freshInstall().start(`http://${mirror}/`, variables);
    expect(launched.stderr).toMatch(said);
    await expectServed(launched);
  });

  test('says so and serves the page if npm left Electron’s package out', async () => {
    const { start, electron } = freshInstall();
    rmSync(electron, { recursive: true });
    const launched = await start('http://127.0.0.1:1/');
    expect(launched.stderr).toMatch(/^Electron is not installed\.\n.*--include=optional/);
    await expectServed(launched);
  });
});
