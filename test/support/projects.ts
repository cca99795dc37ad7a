import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { laptopFolder } from './transfers.ts';

export function git(folder, ...words) {
  const settings = [
    'user.name=Test',
    'user.email=test@example.org',
    'protocol.file.allow=always',
    'safe.directory=*',
  ];
  return execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...words], {
    cwd: folder,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
}

/** A folder on the laptop with these files committed, on the branch `main`. */
export function gitProject(files, folder = laptopFolder(files)) {
  git(folder, 'init', '-b', 'main');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-m', 'Start');
  return folder;
}

/** The bytes of the files below a folder, counting hard links once. */
export function bytesOnDisk(folder) {
  const stats = readdirSync(folder, { recursive: true }).map((name) => lstatSync(join(folder, name)));
  const sizes = new Map(stats.filter((stat) => stat.isFile()).map(({ ino, size }) => [ino, size]));
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}
