import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { replyIn, reclaimCommand } from '../../../electron/submission/claim.ts';
import { scratchFolder } from '../../support/folders.ts';

const CLAIM = join(import.meta.dirname, '../../../electron/submission/claim.sh');

const clusterIn = (home) => ({ host: { home }, record: { key: 'k', settings: { jobsFolder: '.' } } });

test.each([
  ['a last line without an end', '41002'],
  ['a greeting in Latin-1', 'Budget valid\xe9\n41002\n'],
  ['backslashes', 'C:\\\n41002\n'],
])('a kept reply with %s gives the job’s id', (_what, text) => {
  const directory = scratchFolder();
  const token = '0123456789abcdef-1';
  writeFileSync(join(directory, 'reply.status'), '0 1\n');
  writeFileSync(join(directory, 'reply.out'), text, 'latin1');
  writeFileSync(join(directory, 'reply.err'), '');
  const stdout = execFileSync(
    'bash',
    ['-c', reclaimCommand(clusterIn(directory), [{ directory, token }], []).script],
    {
      env: { ...process.env, LC_ALL: 'C.UTF-8' },
      encoding: 'utf8',
    },
  );
  expect(replyIn({ scheduler: slurm }, { status: 0, stdout, stderr: '' }, token, null)).toMatchObject({
    outcome: { kind: 'accepted', schedulerId: '41002' },
  });
});

const SCRIPT = '#!/bin/bash\n  echo [é]* \\\n\n';

test.each([
  ['is missing', null, SCRIPT],
  ['was cut short in the middle of a letter', Buffer.from(SCRIPT).subarray(0, 21), SCRIPT],
  ['is whole', SCRIPT, SCRIPT],
  ['another release wrote differently', '#!/bin/bash\n*', '#!/bin/bash\n*'],
])('a job’s script that %s is at most completed', (_what, before, after) => {
  const path = join(scratchFolder(), 'script');
  if (before !== null) writeFileSync(path, before);
  execFileSync('bash', ['-c', '. "$0"; jd_write_once "$@"', CLAIM, path, SCRIPT], {
    env: { ...process.env, LC_ALL: 'C.UTF-8' },
  });
  expect(readFileSync(path, 'utf8')).toBe(after);
});
