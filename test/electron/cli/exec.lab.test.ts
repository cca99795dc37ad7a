import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../../../shared/format/shell.ts';
import { CLI, commandLineFor } from '../../support/cli.ts';
import { scratchFolder } from '../../support/folders.ts';
import { startSshd } from '../../support/sshd.ts';

test('rsync, git and a terminal travel over the one login', async () => {
  const server = await startSshd(onTestFinished, { files: { '.bashrc': 'echo Welcome\n' } });
  const home = scratchFolder();
  const cli = commandLineFor(join(home, 'data'));
  onTestFinished(() => cli.run('quit'));
  await cli.json(
    'cluster',
    'add',
    'nova',
    '--host',
    'cluster',
    '--ssh-config',
    server.sshConfigFile,
    '--scheduler',
    'direct',
  );
  const JOBDECK = commandLine([process.execPath, CLI]);
  const env = {
    ...process.env,
    JOBDECK,
    JOBDECK_HOME: join(home, 'data'),
    GIT_SSH_COMMAND: `${JOBDECK} exec --ssh --`,
  };
  const bash = (lines) => promisify(execFile)('bash', ['-ec', lines], { cwd: home, env });

  const weights = randomBytes(2_000_000);
  mkdirSync(join(home, 'model'));
  writeFileSync(join(home, 'model', 'weights'), weights);
  await bash(`(cd model && git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm first)
    rsync -a -e "$GIT_SSH_COMMAND" model/ 'grace@nova:my model/'
    git clone -q 'nova:my model' back`);
  for (const folder of [join(server.home, 'my model'), join(home, 'back')])
    expect(readFileSync(join(folder, 'weights')).equals(weights)).toBe(true);

  expect(
    await cli.run(
      'exec',
      '--cluster',
      'nova',
      '--',
      'sh',
      '-c',
      'echo "$1"; echo no >&2; exit 3',
      'sh',
      '--json',
    ),
  ).toEqual({
    status: 3,
    stdout: '--json\n',
    stderr: 'no\n',
  });
  // script gives the command line a terminal, and its input stays open until the shell has ended.
  const typed = await bash(`{ echo 'stty size; pwd; exit 4'; until [ -e ended ]; do sleep 0.1; done; } |
    { script -qec "stty rows 33 cols 99; $JOBDECK shell --folder 'my model'" /dev/null || echo "status $?"; touch ended; }`);
  expect(typed.stdout).toMatch(/33 99\s+\S+my model\s[^]*status 4/);
  expect(server.logins()).toBe(1);
});
