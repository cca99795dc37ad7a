import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ClusterDisk } from '../../../electron/code/cluster-disk.ts';
import { scratchFolder } from '../../support/folders.ts';
import { writeTree } from '../../support/transfers.ts';

test.skipIf(process.platform === 'win32')(
  'a file that is removed while it is listed is left out',
  async () => {
    const project = writeTree(scratchFolder(), { 'train.sh': '', 'scratch.tmp': '' });
    // The real stat, but only after the file that find has just seen is gone.
    const tools = writeTree(scratchFolder(), {
      stat: '#!/bin/sh\ncase "$*" in *scratch.tmp*) rm scratch.tmp ;; esac\nPATH=${PATH#*:} exec stat "$@"\n',
    });
    chmodSync(join(tools, 'stat'), 0o755);
    const env = { PATH: `${tools}:${process.env.PATH}` };
    // A stand-in for the login, which runs the same shell code here.
    const link = { run: async ({ script }) => spawnSync('bash', ['-c', script], { env, encoding: 'utf8' }) };
    const entries = await new ClusterDisk({ link, record: { name: 'here' } }, project).entriesOf([''], 10);
    expect(entries.map(({ path }) => path)).toEqual(['train.sh']);
  },
);
