// The cluster's file systems: a home, a project folder that can hang, and a small disk for job folders.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { until } from './until.ts';

const run = promisify(execFile);
const DISK_SIZE = '1g';

export async function mountDisks(lab) {
  const [home, behind] = [lab.userFolder(), lab.userFolder()];
  const [project, small] = ['project', 'small'].map((name) => join(lab.folder, name));
  for (const folder of [project, small]) mkdirSync(folder);
  await run('mount', ['-t', 'tmpfs', '-o', `size=${DISK_SIZE},mode=1777`, 'small', small]);
  const uncached = 'allow_other,attr_timeout=0,entry_timeout=0';
  const server = spawn('bindfs', ['-f', '-o', uncached, behind, project], { stdio: 'inherit' });
  const exited = once(server, 'exit');
  await until(() => statSync(project).uid !== 0);
  const resize = (size) => run('mount', ['-o', `remount,size=${size}`, small]);
  const filler = join(small, 'filler');
  return {
    folders: { home, project },
    jobsFolder: join(small, 'jobs'),
    hang: () => server.kill('SIGSTOP'),
    resume: () => server.kill('SIGCONT'),
    /** Shrinks the disk first, to be done before the round's jobs are in. `dd` ends by failing. */
    async fill() {
      const { blocks, bfree, bsize } = statfsSync(small);
      await resize((blocks - bfree) * bsize + 2 ** 20);
      await run('dd', ['if=/dev/zero', `of=${filler}`, 'bs=1M']).catch(() => {});
    },
    isFull: () => existsSync(filler),
    empty: () => resize(DISK_SIZE).then(() => rmSync(filler)),
    async unmount() {
      server.kill('SIGKILL');
      await exited;
      await run('umount', ['--lazy', '--no-canonicalize', project, small]);
    },
  };
}
