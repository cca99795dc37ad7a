import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { replyIn, reclaimCommand } from '../../../electron/submission/claim.ts';
import { scratchFolder } from '../../support/folders.ts';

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
