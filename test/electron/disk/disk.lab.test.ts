// A real ext4 file system with quota files, and a real mount that hangs, in a mount namespace of their own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, read, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diskRemarks, tightestOf } from '../../../shared/model/disk.ts';
import { startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

const MOUNTS = `
  mkdir limited hung bin
  truncate -s 16M image && mkfs.ext4 -q image && mount -o loop,usrquota,grpquota image limited
  head -c 600k /dev/zero >limited/data && sync -f limited
  quotacheck -cugm limited && setquota -u root 500 1000 10 20 limited
  mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 hung hung
  exec 3<&-
  echo && exec cat`;

/** Greets the kernel, and then takes its questions and answers none. Who asks is stuck past killing. */
function neverAnswer(device) {
  const buffer = Buffer.alloc(2 ** 21);
  const next = () => promisify(read)(device, buffer, 0, buffer.length, null);
  const questions = [];
  const serving = (async () => {
    await next();
    const greeting = Buffer.alloc(80);
    greeting.writeUInt32LE(80, 0);
    buffer.copy(greeting, 8, 8, 16);
    greeting.writeUInt32LE(7, 16);
    greeting.writeUInt32LE(31, 20);
    writeSync(device, greeting);
    const INTERRUPT = 36;
    while (await next()) if (buffer.readUInt32LE(4) !== INTERRUPT) questions.push(buffer.readUInt32LE(4));
  })();
  return { questions, ended: serving.catch(() => closeSync(device)) };
}

const testWithDevices = test.runIf(['/dev/fuse', '/dev/loop-control'].every(existsSync));

testWithDevices(
  'a real quota is read beside a hung mount, which blocks nothing and is not asked twice',
  async () => {
    const folder = scratchFolder();
    const device = openSync('/dev/fuse', 'r+');
    const holder = spawn('unshare', ['--mount', 'bash', '-ec', MOUNTS], {
      cwd: folder,
      stdio: ['pipe', 'pipe', 'inherit', device],
    });
    await once(holder.stdout, 'data');
    const { questions, ended } = neverAnswer(device);
    const inside = ['--target', String(holder.pid), '--mount'];
    let isMounted = true;
    const unmount = async () => {
      if (isMounted) execFileSync('nsenter', [...inside, 'umount', '-cfl', join(folder, 'hung')]);
      isMounted = false;
      await ended;
    };
    onTestFinished(() => unmount().finally(() => holder.stdin.end()));
    writeFileSync(
      join(folder, 'bin', 'bash'),
      `#!/bin/sh\nexec nsenter ${inside.join(' ')} /bin/bash "$@"\n`,
      {
        mode: 0o755,
      },
    );
    vi.stubEnv('PATH', `${join(folder, 'bin')}:${process.env.PATH}`);
    onTestFinished(() => vi.unstubAllEnvs());

    const { api } = startEngine();
    const cluster = 'local';
    await api.signIn({ cluster });
    const disksWith = async (name) => {
      await api.watchFolder({ cluster, path: join(folder, name), isWatched: true });
      const { disks } = await api.listDisks({ cluster });
      return Object.fromEntries(disks.map((disk) => [disk.label.replace(`${folder}/`, ''), disk]));
    };

    const { limited } = await disksWith('limited');
    expect(limited.quotas).toMatchObject([
      {
        owner: 'user',
        source: 'quota',
        bytes: { softLimit: 512_000, hardLimit: 1_024_000 },
        files: { softLimit: 10 },
      },
      { owner: 'disk', source: 'df' },
    ]);
    expect(tightestOf(limited)).toMatchObject({ unit: 'bytes', isNear: true, share: expect.closeTo(1.2, 1) });
    expect(diskRemarks(limited, Date.now())[0]).toMatch(
      /^It has reached its soft limit. Writing stops in 6d 23h/,
    );

    const asking = disksWith('hung');
    await expect.poll(() => questions.length).toBe(1);
    expect(await api.listFolder({ cluster, path: folder })).toBeTruthy();
    expect(await asking).toMatchObject({
      Home: { trouble: null },
      limited: { trouble: null },
      hung: { quotas: [], trouble: expect.stringContaining('did not answer') },
    });

    expect(await disksWith('hung')).toMatchObject({
      limited: { trouble: null },
      hung: { trouble: expect.stringContaining('still stuck') },
    });
    expect(questions).toHaveLength(1);

    await unmount();
    await expect.poll(async () => (await disksWith('hung')).hung.trouble).toBeNull();
  },
);
