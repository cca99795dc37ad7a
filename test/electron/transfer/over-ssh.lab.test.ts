import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  readdirSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, test, vi } from 'vitest';
import { failureOf } from '../../support/engine.ts';
import { eventually } from '../../support/lab-engine.ts';
import { startRelay } from '../../support/relay.ts';
import { TRANSPORTS, userOf } from '../../support/sign-in.ts';
import { startSshd } from '../../support/sshd.ts';
import {
  asTree,
  laptopFolder,
  partialBytes,
  transfersOf,
  treeOf,
  writeTree,
} from '../../support/transfers.ts';

vi.setConfig({ maxConcurrency: 6 });
const SLOW = 80_000;

async function site({ onTestFinished }, transport, serverOptions) {
  const server = await startSshd(onTestFinished, serverOptions);
  const relay = await startRelay(server, laptopFolder());
  onTestFinished(() => relay.close());
  const user = userOf(onTestFinished, server, transport);
  await user.add([], { connection: relay.connection, lagSeconds: 0 });
  return {
    server,
    relay,
    user,
    files: transfersOf(user.api, 'site'),
    there: (name) => join(server.home, name),
  };
}

const PROJECT = {
  'data/reads.bin': randomBytes(200_001),
  'data/empty': '',
  'data/deep/er/é 日本.txt': 'accents',
  'data/-rf': 'dash',
  'data/$(touch pwned); `id` \'q\' "d" *': 'shell',
  'data/line\nbreak\n/back\\slash ': 'odd',
  'data/.hidden': 'hidden',
  'data/run.sh': '#!/bin/sh\n',
};

const SITES = [
  ['a plain site', {}, 'channel'],
  ['MaxSessions 1', { settings: ['MaxSessions 1'] }, 'shell'],
  [
    'a profile that prints and reads',
    { files: { '.bashrc': 'printf Welcome; read -r -t 1 line' } },
    'channel',
  ],
];

describe.concurrent.for(TRANSPORTS)('%s', (transport) => {
  test.for(SITES)(
    '%s: a folder goes up and comes back the same, on one login',
    async ([, options, via], context) => {
      const { expect } = context;
      const { server, user, files, there } = await site(context, transport, options);
      const laptop = laptopFolder(PROJECT);
      chmodSync(join(laptop, 'data/run.sh'), 0o755);
      chmodSync(join(laptop, 'data/.hidden'), 0o600);

      expect(await files.upload([join(laptop, 'data')], 'new/work')).toMatchObject({
        state: 'done',
        via,
        filesDone: 8,
      });
      expect(treeOf(there('new/work'))).toEqual(asTree(PROJECT));
      const back = laptopFolder();
      expect(await files.download(['~/new/work/data'], back)).toMatchObject({ state: 'done', via });
      expect(treeOf(back)).toEqual(asTree(PROJECT));
      expect(statSync(join(back, 'data/run.sh')).mode & 0o100).toBe(0o100);
      expect(statSync(join(back, 'data/.hidden')).mode & 0o777).toBe(0o600);
      expect(await files.upload([join(laptop, 'data')], 'new/work')).toMatchObject({
        files: 0,
        unchanged: 8,
      });
      const edited = { cluster: 'site', path: 'new/work/data/line\nbreak\n/back\\slash ' };
      await user.api.saveText({
        ...edited,
        text: 'é\r\n',
        replaces: (await user.api.readText(edited)).version,
      });
      expect(treeOf(there('new/work/data/line\nbreak\n'))).toEqual({ 'back\\slash ': 'é\r\n' });
      expect(existsSync(there('pwned'))).toBe(false);
      expect(server.logins()).toBe(1);
    },
  );

  // The shell's way of copying is the same over either transport.
  describe.for(transport === 'builtin' ? [SITES[0], SITES[1]] : [SITES[0]])('%s', ([, options, via]) => {
    test.for(['upload', 'download'])(
      '%s cut midway leaves no file under the name, and goes on later',
      async (direction, context) => {
        const { expect } = context;
        const content = { 'big.bin': randomBytes(2_000_000) };
        const isUp = direction === 'upload';
        const { relay, files, there } = await site(context, transport, {
          ...options,
          files: isUp ? {} : content,
        });
        const laptop = laptopFolder(isUp ? content : {});
        const receiver = isUp ? there('in') : laptop;
        relay.throttle(SLOW);
        const transfer = await (isUp
          ? files.startUpload([join(laptop, 'big.bin')], 'in')
          : files.startDownload(['big.bin'], laptop));
        await eventually(() => expect(partialBytes(receiver)).toBeGreaterThan(0));

        relay.block();
        await eventually(async () =>
          expect(await files.now(transfer)).toMatchObject({
            state: 'waiting',
            reason: 'Waiting until site can be reached',
          }),
        );
        const [partial, ...others] = readdirSync(receiver);
        expect([partial, ...others]).toEqual([expect.stringMatching(/^\.jobdeck-.*\.part$/)]);
        const { birthtimeMs } = statSync(join(receiver, partial));

        relay.throttle(null);
        relay.mend();
        expect(await files.ended(transfer)).toMatchObject({ state: 'done', bytesDone: 2_000_000, via });
        expect(treeOf(receiver)).toEqual(asTree(content));
        expect(statSync(join(receiver, 'big.bin')).birthtimeMs).toBe(birthtimeMs);
      },
    );

    test('jobs run and polls answer beside huge transfers on a slow link, and a cancel leaves nothing', async (context) => {
      const { expect } = context;
      const { server, relay, user, files, there } = await site(context, transport, {
        ...options,
        files: { huge: '' },
      });
      const [laptop, inbox] = [laptopFolder({ huge: '' }), laptopFolder()];
      // Sparse, and larger than any memory.
      for (const path of [join(laptop, 'huge'), there('huge')]) truncateSync(path, 200 * 2 ** 30);
      relay.throttle(SLOW);
      const transfers = [
        await files.startUpload([join(laptop, 'huge')], 'in'),
        await files.startDownload(['huge'], inbox),
      ];
      await eventually(() =>
        expect(Math.min(partialBytes(there('in')), partialBytes(inbox))).toBeGreaterThan(0),
      );

      expect(await user.ended(await user.submit('site', 'true'))).toMatchObject({ state: 'succeeded' });
      for (const transfer of transfers) {
        expect(await files.now(transfer)).toMatchObject({ state: 'running', stage: 'copying' });
        expect(await user.api.cancelTransfer({ transfer: transfer.id })).toMatchObject({
          state: 'cancelled',
        });
      }
      expect([readdirSync(there('in')), readdirSync(inbox)]).toEqual([[], []]);
      expect(server.logins()).toBe(1);
    });
  });
});

describe.concurrent('on the cluster', () => {
  const withFiles = (context, files) => site(context, 'builtin', { files });

  test('a folder is listed with its odd names and links, and a bad path is explained', async (context) => {
    const { expect } = context;
    const { user, there } = await withFiles(context, {
      'w/run10': '12345',
      'w/run9': '',
      'w/z/x': '',
      'w/a\n\nb ': '',
    });
    symlinkSync('z', there('w/to-z'));
    symlinkSync('gone', there('w/broken'));
    const list = (path) => user.api.listFolder({ cluster: 'site', path });
    const { entries, trail } = await list('~/w');
    expect(entries.map(({ name, kind, isLink, bytes }) => [name, kind, isLink, bytes])).toEqual([
      ['to-z', 'folder', true, 0],
      ['z', 'folder', false, 0],
      ['a\n\nb ', 'file', false, 0],
      ['broken', 'other', true, 0],
      ['run9', 'file', false, 0],
      ['run10', 'file', false, 5],
    ]);
    expect([trail[0].path, trail.at(-1)]).toEqual(['/', { name: 'w', path: there('w') }]);
    expect((await list('w/run9')).path).toBe(there('w'));
    expect((await list('/')).entries).toContainEqual(
      expect.objectContaining({ path: '/tmp', kind: 'folder' }),
    );
    expect(await failureOf(list('nowhere'))).toMatchObject({ code: 'not-found' });
    chmodSync(there('w/z'), 0);
    expect(await failureOf(list('w/z'))).toMatchObject({ code: 'refused' });
  });

  test('a different file is replaced only when asked, even if it has the same size', async (context) => {
    const { expect } = context;
    const { files, there } = await withFiles(context, { 'w/a': 'old', 'w/same': 'same' });
    const laptop = laptopFolder({ a: 'new', b: 'more', same: 'same' });
    const paths = ['a', 'b', 'same'].map((name) => join(laptop, name));
    expect(await files.upload(paths, 'w')).toMatchObject({ state: 'failed', conflictNames: ['a'] });
    expect(treeOf(there('w'))).toEqual({ a: 'old', same: 'same' });
    expect(await files.upload(paths, 'w', 'keep')).toMatchObject({
      state: 'done',
      conflicts: 1,
      unchanged: 1,
    });
    expect(treeOf(there('w'))).toEqual({ a: 'old', b: 'more', same: 'same' });
    await files.upload(paths, 'w', 'replace');
    expect(treeOf(there('w'))).toEqual(treeOf(laptop));
  });

  test('a file that appears during an upload is not replaced', async (context) => {
    const { expect } = context;
    const { relay, files, there } = await withFiles(context, {});
    relay.throttle(SLOW);
    const transfer = await files.startUpload([join(laptopFolder({ f: randomBytes(2_000_000) }), 'f')], 'w');
    await eventually(() => expect(partialBytes(there('w'))).toBeGreaterThan(0));
    writeTree(there('w'), { f: 'theirs' });
    relay.throttle(null);
    expect(await files.ended(transfer)).toMatchObject({ state: 'failed', conflictNames: ['f'] });
    expect(treeOf(there('w'))).toEqual({ f: 'theirs' });
  });

  test('a file that is rewritten during its download arrives as one version', async (context) => {
    const { expect } = context;
    const { relay, files, there } = await withFiles(context, { f: randomBytes(2_000_000) });
    const [laptop, f] = [laptopFolder(), randomBytes(2_000_000)];
    relay.throttle(SLOW);
    const transfer = await files.startDownload(['f'], laptop);
    await eventually(() => expect(partialBytes(laptop)).toBeGreaterThan(0));
    writeFileSync(there('f'), f, { flag: 'r+' });
    relay.throttle(null);
    expect(await files.ended(transfer)).toMatchObject({ state: 'done', bytesDone: 2_000_000 });
    expect(treeOf(laptop)).toEqual(asTree({ f }));
  });

  test('a cancel while the link is down removes the partial file once it is back', async (context) => {
    const { expect } = context;
    const { relay, user, files, there } = await withFiles(context, {});
    relay.throttle(SLOW);
    const transfer = await files.startUpload([join(laptopFolder({ f: randomBytes(2_000_000) }), 'f')], 'w');
    await eventually(() => expect(partialBytes(there('w'))).toBeGreaterThan(0));
    relay.block();
    expect(await user.api.cancelTransfer({ transfer: transfer.id })).toMatchObject({ state: 'cancelled' });
    relay.mend();
    await eventually(() => expect(readdirSync(there('w'))).toEqual([]));
  });

  test('links are never made here, and never written through there', async (context) => {
    const { expect } = context;
    const { files, there } = await withFiles(context, { 'out/plain': 'plain', 'elsewhere/kept': 'kept' });
    symlinkSync('../elsewhere', there('out/folder-link'));
    symlinkSync('../elsewhere/kept', there('out/file-link'));
    execFileSync('mkfifo', [there('out/pipe')]);
    writeFileSync(Buffer.concat([Buffer.from(there('out/latin')), Buffer.of(0xe9)]), '');
    const laptop = laptopFolder();
    const { notes } = await files.download(['out'], laptop);
    expect(readdirSync(join(laptop, 'out')).toSorted()).toEqual(['file-link', 'plain']);
    expect(treeOf(laptop)).toEqual({ 'out/file-link': 'kept', 'out/plain': 'plain' });
    expect(notes).toHaveLength(3);

    writeTree(laptop, { 'out/file-link': 'changed', 'out/folder-link/new': 'new' });
    const { failure } = await files.upload([join(laptop, 'out')], '~', 'replace');
    expect(failure.message).toMatch(/folder-link on site is a symbolic link/);
    expect(await files.upload([join(laptop, 'out/file-link')], 'out', 'replace')).toMatchObject({
      state: 'done',
    });
    expect(treeOf(there('elsewhere'))).toEqual({ kept: 'kept' });
  });

  test.for([[[]], [['MaxSessions 1']]])(
    'with %j, what cannot be read or written is named, and the rest arrives',
    async ([settings], context) => {
      const { expect } = context;
      const { files, there } = await site(context, 'builtin', {
        settings,
        files: { secret: 'x', 'shut/sub/x': '', 'shut/key': 'k', 'shut/open/result': 'r' },
      });
      const laptop = laptopFolder({ f: 'x' });
      chmodSync(there('secret'), 0);
      chmodSync(there('shut/sub'), 0);
      chmodSync(there('shut/key'), 0);
      for (const name of ['secret', 'shut/sub'])
        expect((await files.download([name], laptop)).failure.message).toBe(
          `You may not read ${there(name)} on site.`,
        );
      expect((await files.download(['shut'], laptop)).failure.message).toMatch(
        /^You may not read \S+shut\/(key|sub), \S+shut\/(key|sub) on site\. Everything else was copied\.$/,
      );
      expect((await files.download(['absent'], laptop)).failure.code).toBe('not-found');
      expect((await files.upload([join(laptop, 'f')], 'shut/sub')).failure.message).toMatch(
        /Permission denied/,
      );
      expect(treeOf(laptop)).toEqual({ f: 'x', 'shut/open/result': 'r' });
    },
  );

  test('an upload past a limit on file size fails and leaves nothing', async (context) => {
    const { expect } = context;
    const limit = 'ulimit -f 100';
    const { files, there } = await site(context, 'builtin', {
      files: { '.bashrc': limit, '.bash_profile': limit },
    });
    for (const [via, bytes] of Object.entries({ channel: 400_000, shell: 120_000 })) {
      expect(
        await files.upload([join(laptopFolder({ f: randomBytes(bytes) }), 'f')], 'w'),
        via,
      ).toMatchObject({
        state: 'failed',
        failure: { code: 'storage' },
      });
      expect(readdirSync(there('w'))).toEqual([]);
    }
  });
});
