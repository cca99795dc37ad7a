// Blocks while it reads, so it belongs on a thread of its own.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { messageOf } from '../../shared/model/failure.ts';
import { kindOf, type Stat } from '../transfer/remote-stat.ts';
import {
  GIT_OPTIONS,
  GIT_VARIABLES,
  MAX_GIT_BYTES,
  noProject,
  type ProjectDisk,
  unreadable,
} from './project-disk.ts';

const GIT_SECONDS = 120;

function hasGitAbove(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && hasGitAbove(dirname(folder)));
}

export function computerDisk(root: string): ProjectDisk {
  if (!existsSync(root) || !statSync(root).isDirectory()) throw noProject(root);
  async function reading<Value>(work: () => Value): Promise<Value> {
    try {
      return work();
    } catch (error) {
      throw unreadable(root, messageOf(error));
    }
  }

  function entriesOf(folders: string[], limit: number): Stat[] {
    const entries: Stat[] = [];
    for (const folder of folders)
      for (const name of readdirSync(join(root, folder))) {
        if (entries.length > limit) return entries;
        const path = posix.join(folder, name);
        // It has gone meanwhile, or its name is not UTF-8 text.
        const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
        const { mode = 0, size: bytes = 0, mtimeMs: modifiedMs = 0 } = stat ?? {};
        entries.push({ path, kind: kindOf(mode), mode, bytes, modifiedMs });
      }
    return entries;
  }

  return {
    root,
    name: root,
    entriesOf: (folders, limit) => reading(() => entriesOf(folders, limit)),
    textsOf: (files) => reading(() => files.map((path) => readFileSync(join(root, path), 'utf8'))),
    targetsOf: (links) => reading(() => links.map((path) => readlinkSync(join(root, path)))),
    async git(folder, words) {
      const cwd = join(root, folder);
      // On a Mac without git, calling it opens an installer.
      if (!hasGitAbove(cwd)) return null;
      const { status, stdout } = spawnSync('git', [...GIT_OPTIONS, ...words], {
        cwd,
        // The engine may have been started from a hook of another repository.
        env: {
          ...process.env,
          GIT_DIR: undefined,
          GIT_WORK_TREE: undefined,
          GIT_INDEX_FILE: undefined,
          ...GIT_VARIABLES,
          NoDefaultCurrentDirectoryInExePath: '1',
        },
        encoding: 'utf8',
        maxBuffer: MAX_GIT_BYTES,
        timeout: GIT_SECONDS * 1000,
        windowsHide: true,
      });
      return status === 0 ? stdout : null;
    },
  };
}
