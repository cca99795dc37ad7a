import { expect, test } from 'vitest';
import { readCommand } from '../../../../electron/schedulers/slurm/read-command.ts';

const SCRIPT = '#!/bin/bash\ntrue\n';
const read = (line, context) =>
  readCommand(line, { script: null, indexes: null, throttle: null, ...context });

test.for([
  ['sbatch -c 2 run.sh a b', ['run.sh']],
  ['sbatch -J my run -c 2 run.sh train.py', ['run', 'run.sh']],
  ['sbatch -J align gone.sh train.py', ['gone.sh']],
  ['sbatch my job.sh a', ['my', 'my job.sh']],
  ['sbatch -D /data run.sh', []],
  ['srun -J my run python', []],
])('the script of “%s” is looked for at %j', ([line, paths]) => {
  expect(read(line).scriptPaths).toEqual(paths);
});

test('the file that is found tells where a value with spaces ends', () => {
  expect(
    read('sbatch --export=ALL,X=a b -c 2 run.sh A', { script: SCRIPT, foundPath: 'run.sh' }),
  ).toMatchObject({
    args: ['A'],
    resources: { cpus: 2, options: '"--export=ALL,X=a b"' },
    notes: ['Slurm keeps no quotes, so “ALL,X=a b” is taken as the value of --export.'],
  });
});

test('without such a file, the doubt about the arguments is told', () => {
  expect(read('sbatch -J my run gone.sh', { script: SCRIPT }).notes).toEqual([
    expect.stringMatching(/^“run” is taken as the script’s name, but no such file/),
  ]);
});

test('a name with spaces hides neither --wrap nor the log', () => {
  const line = 'sbatch -J my run -o w.txt --wrap echo hi';
  const { script } = read(line);
  expect(script).toMatch(/\necho hi\n$/);
  expect(read(line).logsWith('', { stdout: 'slurm-%j.out', stderr: null })).toEqual({
    stdout: 'w.txt',
    stderr: null,
  });
  expect(read(`${line} -c 2`, { script })).toMatchObject({ args: [], resources: { cpus: 2 } });
});

test('a script that needs the folder in which sbatch was typed is told that it is lost', () => {
  const script = '#!/bin/bash\n#SBATCH -D sub\ncd "$SLURM_SUBMIT_DIR"\n';
  expect(read('sbatch run.sh', { script }).notes).toEqual([expect.stringContaining('$SLURM_SUBMIT_DIR')]);
});
