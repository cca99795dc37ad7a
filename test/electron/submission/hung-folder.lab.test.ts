// Needs root, to mount a FUSE file system whose server never answers.
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { awaitFile, engineOnLab, eventually } from '../../support/lab-engine.ts';

const app = engineOnLab();

/** Returns what brings the folder back. */
function hang(folder) {
  const server = openSync('/dev/fuse', 'r+');
  const options = 'fd=3,rootmode=40000,user_id=0,group_id=0,allow_other';
  execFileSync('mount', ['-i', '-t', 'fuse', '-o', options, 'hung', folder], { stdio: [0, 1, 2, server] });
  let isHung = true;
  const mend = () => {
    if (!isHung) return;
    isHung = false;
    execFileSync('umount', ['--lazy', '--no-canonicalize', folder]);
    closeSync(server);
  };
  onTestFinished(mend);
  return mend;
}

test('a hung file system holds up only the jobs that use it, and leaves nothing behind', async () => {
  const [project, gate] = [app.newFolder(), app.newFolder()];
  const submit = (script) => app.submit('lab', `#!/bin/bash\n${script}`, { workdir: project.path });
  // It leaves the folder, and prints nothing, so that only its log's path leads there.
  const early = await submit(`cd ${gate.path}; ${awaitFile('go')}; echo 1 >"$JOBDECK_RESULTS"`);
  await app.reaches(early, { state: 'running' });
  const mend = hang(project.path);

  const stuck = await Promise.all(Array.from({ length: 5 }, () => submit('true')));
  for (const job of stuck)
    await app.reaches(job, {
      state: 'waiting',
      reason: expect.stringContaining(`file system of ${project.path}`),
    });
  const { job: healthy } = await app.start(`#!/bin/bash\n${awaitFile(`${gate.path}/go`)}`, {
    outputs: ['none'],
  });
  gate.write('go');
  // This warning comes from the check of an ended job's files, which it shares with the early one.
  await app.reaches(healthy, { state: 'succeeded', warnings: [expect.stringContaining('declared output')] });
  await app.reaches(early, { state: 'succeeded' });

  mend();
  for (const job of stuck) {
    const { folder } = await app.reaches(job, { state: 'succeeded', attempts: 1 });
    expect(readdirSync(folder).filter((name) => name.startsWith('submission'))).toHaveLength(1);
  }
  await eventually(async () => expect(await app.show(early)).toMatchObject({ results: 1, warnings: [] }));
});
