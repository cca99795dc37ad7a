import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { problem } from '../../shared/model/failure.ts';
import { connect } from '../store/sqlite.ts';
import { printNotice } from './output.ts';

const NEXT_STEP = [
  'It needs make, Python 3, g++ 10 or later, and the right to write to that folder. To get the tools:',
  '  RHEL, Rocky or Alma 8:  sudo dnf install make python3.11 gcc-toolset-13 && . /opt/rh/gcc-toolset-13/enable',
  '  Ubuntu 20.04:           sudo apt install make python3 g++-10 && export CC=gcc-10 CXX=g++-10',
  '  Debian 11:              sudo apt install make python3 g++',
  '  A login node:           load a module of GCC and one of Python, and keep them loaded',
  'Then run this command again.',
].join('\n');

/** better-sqlite3 carries its source, and prefers a library compiled from it to the prebuilt one. */
export function compileSqlite(): void {
  const folder = dirname(createRequire(import.meta.url).resolve('better-sqlite3/package.json'));
  const nodeBin = dirname(process.execPath);
  const nodeHome = dirname(nodeBin);
  printNotice('Compiling SQLite for this computer. This takes a few minutes…');
  const { status, error } = spawnSync('npm', ['run', 'build-release'], {
    cwd: folder,
    env: {
      // Node's own headers spare a download, which a login node may not be allowed.
      ...(existsSync(join(nodeHome, 'include', 'node', 'node_api.h')) && { npm_config_nodedir: nodeHome }),
      ...process.env,
      PATH: `${nodeBin}${delimiter}${process.env.PATH}`,
    },
    stdio: ['ignore', 2, 2],
    shell: process.platform === 'win32',
  });
  if (status !== 0) {
    const cause = error?.message ?? 'the cause is printed above';
    throw problem('storage', `SQLite could not be compiled in ${folder}: ${cause}.`, NEXT_STEP);
  }
  connect(':memory:').close();
  printNotice('SQLite is compiled and works. Start Jobdeck again.');
}
