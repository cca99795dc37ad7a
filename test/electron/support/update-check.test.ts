import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { isOnFeedSite } from '../../../electron/support/release-feed.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { commandLineFor } from '../../support/cli.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { startFeed } from '../../support/release-feed.ts';

const HOUR_MS = 3_600_000;
const installed = manifest.version;

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

async function namedFeed(tag) {
  const feed = await startFeed(tag);
  onTestFinished(feed.close);
  vi.stubEnv('JOBDECK_UPDATE_FEED', feed.url);
  return feed;
}

test('a newer release is told with its page, and the request says nothing about the user', async () => {
  const feed = await namedFeed();
  expect(await startEngine().api.checkForUpdate({})).toEqual({
    state: 'available',
    installed,
    latest: '99.0.0',
    url: feed.page,
    checkedAt: expect.any(String),
  });
  const headers = {
    host: new URL(feed.url).host,
    connection: 'keep-alive',
    accept: 'application/json',
    'accept-encoding': expect.any(String),
    'accept-language': '*',
    'sec-fetch-mode': 'cors',
    'user-agent': 'node',
  };
  expect(feed.requests).toEqual([{ method: 'GET', url: '/releases/latest', headers }]);
});

test.for([`v${installed}`, `${installed}-rc.1`, 'v0.0.9'])('%s is not newer', async (tag) => {
  await namedFeed(tag);
  expect(await startEngine().api.checkForUpdate({})).toMatchObject({ state: 'current' });
});

test('the feed is asked once a day, however many ask and across restarts', async () => {
  const feed = await namedFeed();
  const first = startEngine();
  await Promise.all([first.api.checkForUpdate({}), first.api.checkForUpdate({})]);
  await first.close();
  const { api } = startEngine({ folder: first.folder });
  const requestsAfter = async (hours) => {
    vi.setSystemTime(Date.now() + hours * HOUR_MS);
    expect(await api.checkForUpdate({ retry: true })).toMatchObject({ state: 'available' });
    return feed.requests.length;
  };
  expect([await requestsAfter(23), await requestsAfter(2), await requestsAfter(-1000)]).toEqual([1, 2, 3]);
});

test('a failure also stands for a day, unless the user asks again', async () => {
  const feed = await namedFeed();
  const { reply } = feed;
  feed.reply = (response) => response.writeHead(503).end();
  const { api } = startEngine();
  expect((await failureOf(api.checkForUpdate({}))).message).toContain('HTTP status 503');
  feed.reply = reply;
  expect((await failureOf(api.checkForUpdate({}))).message).toContain('HTTP status 503');
  expect(feed.requests).toHaveLength(1);
  expect(await api.checkForUpdate({ retry: true })).toMatchObject({ state: 'available' });
});

test('a damaged record of the last check is replaced', async () => {
  await namedFeed();
  const folder = scratchFolder();
  writeFileSync(join(folder, 'update-check.json'), '{"feed":');
  expect(await startEngine({ folder }).api.checkForUpdate({})).toMatchObject({ state: 'available' });
});

test.for([
  ['a sign-in page', (response) => response.end('<html>'), 'not JSON with a tag_name'],
  ['a tag that is no version', (response) => response.end('{"tag_name":"nightly"}'), 'such as v1.2.3'],
  ['a huge reply that never ends', (response) => response.write(Buffer.alloc(2 ** 21)), 'over 1 MB'],
  ['a cut connection', (response) => response.destroy(), 'other side closed'],
])('%s is a failure that says so', async ([, reply, words]) => {
  Object.assign(await namedFeed(), { reply });
  expect((await failureOf(startEngine().api.checkForUpdate({}))).message).toContain(words);
});

test('a reply that stops halfway is given up', async () => {
  const feed = await namedFeed();
  const begun = Promise.withResolvers();
  feed.reply = (response) => response.write('{', begun.resolve);
  const { api } = startEngine();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const failure = failureOf(api.checkForUpdate({}));
  await begun.promise;
  vi.advanceTimersByTime(10_000);
  expect((await failure).message).toContain('no answer in 10 s');
});

test('a feed that is no https address is refused', async () => {
  vi.stubEnv('JOBDECK_UPDATE_FEED', 'releases.json');
  expect((await failureOf(startEngine().api.checkForUpdate({}))).nextStep).toContain('JOBDECK_UPDATE_FEED');
});

test('a link to another site is left out', async () => {
  Object.assign(await namedFeed(), { page: 'https://elsewhere.example/jobdeck.exe' });
  expect(await startEngine().api.checkForUpdate({})).toMatchObject({ state: 'available', url: null });
});

const GITHUB = 'https://api.github.com/repos/Lab/jobdeck/releases/latest';
const OWN_SITE = 'https://hpc.example.edu/jobdeck/latest.json';

test.for([
  ['https://github.com/lab/Jobdeck/releases/tag/v1.0.0', GITHUB, true],
  ['https://github.com/other/jobdeck/releases/tag/v1.0.0', GITHUB, false],
  ['https://github.com/lab/jobdeck/releases/../../../other/jobdeck', GITHUB, false],
  ['https://github.com.example/lab/jobdeck/releases/tag/v1.0.0', GITHUB, false],
  ['http://github.com/lab/jobdeck/releases/tag/v1.0.0', GITHUB, false],
  ['https://hpc.example.edu/news', OWN_SITE, true],
  ['https://hpc.example.edu@elsewhere.example/', OWN_SITE, false],
  ['https://example.edu/news', OWN_SITE, false],
  ['blob:https://hpc.example.edu/1', OWN_SITE, false],
  ['http://hpc.example.edu/news', 'http://hpc.example.edu/latest.json', false],
  ['https://hpc.example.edu/news', '', false],
])('%s belongs to the feed “%s”: %s', ([link, feed, belongs]) => {
  expect(isOnFeedSite(link, feed)).toBe(belongs);
});

test('the build names the feed, and the same variable at run time overrides it', async () => {
  vi.stubEnv('JOBDECK_UPDATE_FEED', OWN_SITE);
  const [root, outDir] = [join(import.meta.dirname, '..', '..', '..'), scratchFolder()];
  await build({
    root,
    configFile: join(root, 'build', 'vite.node.config.ts'),
    logLevel: 'error',
    ssr: { noExternal: true },
    build: {
      ssr: 'electron/support/release-feed.ts',
      outDir,
      rollupOptions: { output: { format: 'cjs', entryFileNames: 'feed.cjs' } },
    },
  });
  const feedWith = (value) =>
    execFileSync(process.execPath, ['-p', 'require("./feed.cjs").releaseFeed()'], {
      cwd: outDir,
      env: { ...process.env, JOBDECK_UPDATE_FEED: value },
      encoding: 'utf8',
    }).trim();
  expect([feedWith(undefined), feedWith(GITHUB), feedWith('')]).toEqual([OWN_SITE, GITHUB, '']);
});

test('jobdeck check-update asks nothing without a feed or while it is off', async () => {
  const feed = await namedFeed();
  const folder = scratchFolder();
  const without = commandLineFor(folder, { env: { JOBDECK_UPDATE_FEED: '' } });
  onTestFinished(() => without.run('quit'));
  expect((await without.run('check-update', '--off')).stdout).toContain('built without a release feed');
  await without.run('quit');

  const cli = commandLineFor(folder);
  expect(await cli.json('check-update')).toEqual({ state: 'off', installed });
  expect(feed.requests).toEqual([]);
  expect(await cli.run('check-update', '--on')).toMatchObject({
    status: 0,
    stdout: `This is Jobdeck ${installed}. Version 99.0.0 is available: ${feed.page}\n`,
  });
});
