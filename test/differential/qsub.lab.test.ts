// The portable scripts, and Grid Engine's own idioms. Each must do the same through Jobdeck as under qsub.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { commandLine } from '../../shared/format/shell.ts';
import { sgeLab } from '../support/chroot-labs.ts';
import { startEngine } from '../support/engine.ts';
import { eventually } from '../support/lab-engine.ts';
import { PORTABLE } from './portable.ts';
import { bash, filesIn, neutraliser, write } from './side-by-side.ts';

const OWN = {
  'a log named with Grid Engine’s variables': {
    script: bash('#$ -N fit -o $JOB_NAME.$JOB_ID.log', 'echo "$JOB_NAME"'),
    leaves: { 'fit.ID.log': 'fit\n' },
  },
  'slots, a variable, and a directive after a command': {
    script: bash('#$ -pe smp 2', 'cd "$SGE_O_WORKDIR" && echo "$NSLOTS $DOSE $PWD"', '#$ -v DOSE=5'),
    leaves: '2 5 FOLDER\n',
  },
};

const entries = Object.entries({ ...PORTABLE, ...OWN }).map(([title, given], number) => ({
  title,
  number,
  args: [],
  ...given,
  // At the end, where Grid Engine still reads it, so that line numbers stay.
  script: `${given.script}#$ -cwd -j y -S /bin/bash\n`,
}));
const app = startEngine({ closeWith: afterAll });
let root, plainIds, jobs, statuses;
const folderOf = (side, { number }) => join(root, side, `case-${number}`);

beforeAll(async () => {
  root = await sgeLab.workdir();
  for (const entry of entries)
    for (const side of ['plain', 'jobdeck'])
      for (const [name, text] of Object.entries({ 'job.sh': entry.script, ...entry.files }))
        write(sgeLab.onOurDisk(join(folderOf(side, entry), name)), text);
  await sgeLab.admin(`chown -R grace: ${root}`);
  const commands = entries.map(
    (entry) =>
      `cd ${folderOf('plain', entry)} && ${commandLine(['qsub', '-terse', 'job.sh', ...entry.args])}`,
  );
  plainIds = (await sgeLab.terminal(commands.join(' && '))).split('\n');

  const settings = { connection: sgeLab.connection, pollSeconds: 10, jobsFolder: join(root, '.jobs') };
  await app.api.addCluster({ name: 'lab', settings });
  jobs = await Promise.all(
    entries.map(async (entry) => {
      const source = { side: 'cluster', folder: folderOf('jobdeck', entry) };
      return app.ended(
        await app.submit('lab', entry.script, { args: entry.args, fileName: 'job.sh', source }),
      );
    }),
  );
  const ids = [...plainIds, ...jobs.map(({ schedulerId }) => schedulerId)];
  statuses = await eventually(async () => {
    const records = await sgeLab.terminal(ids.map((id) => `qacct -j ${id}`).join(' && '));
    const found = records.matchAll(/^jobnumber +(\d+).*?^exit_status +(\d+)/gms);
    return new Map(Array.from(found, ([, id, status]) => [id, Number(status)]));
  });
});

function outcome(side, entry, id) {
  const folder = folderOf(side, entry);
  const [onOurDisk, inLab] = [sgeLab.onOurDisk(folder), folder].map((path) => neutraliser(path, [id]));
  return {
    status: statuses.get(id),
    files: filesIn(sgeLab.onOurDisk(folder), (text) => inLab(onOurDisk(text))),
  };
}

test.for(entries.map((entry) => [entry.title, entry]))('%s', ([, entry]) => {
  const { number, leaves, state = 'succeeded', exitCode = 0 } = entry;
  const plain = outcome('plain', entry, plainIds[number]);
  expect(plain).toMatchObject({
    status: exitCode,
    files: typeof leaves === 'string' ? { 'job.sh.oID': leaves } : leaves,
  });
  expect(outcome('jobdeck', entry, jobs[number].schedulerId)).toEqual(plain);
  expect(jobs[number]).toMatchObject({ state, exitCode });
});
