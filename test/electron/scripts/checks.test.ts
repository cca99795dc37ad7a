import { expect, test } from 'vitest';
import { schedulers, schedulersNamed } from '../../../electron/schedulers/registry.ts';
import { checkScript } from '../../../electron/scripts/checks/check-script.ts';
import { mendScript } from '../../../electron/scripts/script.ts';
import { NO_CHOICES } from '../../../shared/model/capacity.ts';

const CLEAN =
  '#!/bin/bash\n#SBATCH --time=10\n#SBATCH --mem=1G\n#SBATCH --job-name="my run"\nrun --fast "a b"\n';
const queue = { isOpen: true, maxSeconds: 3600, maxCpus: 16, maxMemoryMb: 64_000, maxNodes: 2 };
const CHOICES = {
  ...NO_CHOICES,
  queues: [
    { ...queue, name: 'short', isDefault: true },
    { ...queue, name: 'long', isDefault: false, maxSeconds: null },
  ],
  accounts: ['bio'],
};

function check(script, { on, resources = {}, mpi = false } = {}) {
  const to = on ? { label: 'Nova', scheduler: schedulersNamed(on)[0], choices: CHOICES } : null;
  return checkScript({ script, resources, mpi }, schedulers, to);
}
const brief = (problems) => problems.map(({ line, severity, message }) => `${line} ${severity} ${message}`);

test.for([
  ['a byte-order mark', `\uFEFF${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['mixed line ends', CLEAN.replace('\n', '\r\n')],
  ['blank lines before #!', `\n\n${CLEAN}`],
  ['no #! line', CLEAN.replace('#!/bin/bash\n', '')],
  ['Ctrl-Z at the end', `${CLEAN}\x1A`],
  ['a non-breaking space in a directive', CLEAN.replace('#SBATCH --time', '#SBATCH\u00A0--time')],
  ['an en dash in a directive', CLEAN.replace('--time', '–time')],
  ['curly quotes in a directive', CLEAN.replace('"my run"', '“my run”')],
  ['a zero-width space', CLEAN.replace('run --', 'run\u200B --')],
])('%s is mended in the submitted copy, with a note', ([, script]) => {
  expect(mendScript(script).script).toBe(CLEAN);
  expect(check(script).map(({ severity }) => severity)).toEqual(['info']);
});

test.for([
  ['curly quotes', 'echo “a b”', 'echo "a b"'],
  ['a typographic dash', 'mpirun –np 4 a.out', 'mpirun -np 4 a.out'],
  ['a non-breaking space between words', 'ls\u00A0-l', 'ls -l'],
  ['a space after a backslash', 'run \\ ', 'run \\'],
  ['an HTML entity', 'run &gt; out', 'run > out'],
  ['a copied prompt', '$ run', 'run'],
  ['a Markdown fence', '```', ''],
  ['colour codes', '\x1B[32mrun\x1B[0m', 'run'],
  ['a directive without its #', 'SBATCH --nodes=2', '#SBATCH --nodes=2'],
])('%s: flagged by line with a fix, and submitted as written', ([, line, fix]) => {
  const withLine = (text) => CLEAN.split('\n').toSpliced(4, 0, text).join('\n');
  const script = withLine(line);
  expect(check(script)).toMatchObject([{ line: 5, severity: 'error', fix }]);
  expect(mendScript(script).script).toBe(script);
  expect(check(withLine(fix))).toEqual([]);
});

test.for([
  ['quoted text', `${CLEAN}echo "“fine” – a\u00A0b" 'it’s'\n`],
  ['a comment', `${CLEAN}run # “fine” –x\n`],
  ['a here-document', `${CLEAN}cat <<END\n“fine” –x &gt;\nEND\n`],
  ['a directive that was switched off', CLEAN.replace('\nrun', '\n##SBATCH --nodes=9\nrun')],
  ['another language', '#!/usr/bin/env python3\n#SBATCH -t 5 --mem=1G\nprint("""\n“fine” –x\n""")\n'],
])('%s is left alone', ([, script]) => {
  expect(check(script)).toEqual([]);
  expect(mendScript(script).script).toBe(script);
});

test.for([
  ['echo first\n#SBATCH --nodes=2', 3, /after the first command/],
  ['  #SBATCH --nodes=2', 2, /indented/],
  ['# SBATCH --nodes=2', 2, /space after the #/],
  ['#SBTACH --nodes=2', 2, /starts with exactly #SBATCH/],
  ['#SBATCH --output=$SCRATCH/log', 2, /^Slurm obeys this line, but it expands no variables.*\$SCRATCH/],
  ['#SBATCH -e logs/%j/err', 2, /folder cannot be made beforehand/],
])('the scheduler would not take %j as meant', ([lines, line, reason]) => {
  const script = `#!/bin/bash\n${lines}\nrun\n`;
  expect(check(script, { on: 'slurm', resources: { walltimeSeconds: 60, memoryMb: 1 } })).toMatchObject([
    { line, severity: 'warning', message: expect.stringMatching(reason) },
  ]);
});

test.for([
  ['', /empty/],
  ['#!/bin/bash\n# to do\n', /empty but for comments/],
  ['#\0!\0/\0', /UTF-16/],
  ['{\\rtf1 run}', /rich text/],
  ['<!DOCTYPE html><p>run', /web page/],
  [`run ${'x'.repeat(2 ** 20)}`, /limit of 1 MB/],
])('what is no script is an error that says so: %#', ([script, cause]) => {
  expect(check(script)).toMatchObject([{ severity: 'error', message: expect.stringMatching(cause) }]);
});

test('no walltime or memory is mentioned only where a scheduler would fill them in', () => {
  const fields = (options) => check('#!/bin/bash\nrun\n', options).map(({ field }) => field);
  expect(fields({ on: 'slurm' })).toEqual(['walltimeSeconds', 'memoryMb']);
  expect(fields({ on: 'slurm', resources: { walltimeSeconds: 60, memoryPerCpuMb: 100 } })).toEqual([]);
  expect(fields({ on: 'direct' })).toEqual([]);
});

test('a limit is that of the chosen queue, and is blamed on the line or the field that exceeds it', () => {
  const script = CLEAN.replace('--time=10', '--time=2:00:00');
  expect(brief(check(script, { on: 'slurm' }))).toEqual([
    '2 error The job asks for 2h of walltime, over the limit of 1h in short. Ask for less, or choose another queue.',
  ]);
  expect(check(script, { on: 'slurm', resources: { queue: 'long' } })).toEqual([]);
  expect(check(script, { on: 'slurm', resources: { walltimeSeconds: 60, nodes: 3 } })).toMatchObject([
    { line: null, field: 'nodes', severity: 'error' },
  ]);
  expect(check(CLEAN, { on: 'slurm', resources: { cpus: 8, memoryPerCpuMb: 9000 } })).toMatchObject([
    { field: 'memoryPerCpuMb', severity: 'error' },
  ]);
});

test('an account that the cluster does not list is named, with those that it does', () => {
  expect(brief(check(CLEAN, { on: 'slurm', resources: { account: 'boi' } }))).toEqual([
    'null warning Account “boi” is not one that the cluster lists for you: bio.',
  ]);
});

test('on another scheduler, each directive that the request does not repeat is listed by line', () => {
  const script = CLEAN.replace('\nrun', '\n#SBATCH --exclusive\nrun');
  expect(brief(check(script, { on: 'direct', resources: { walltimeSeconds: 600 } }))).toEqual([
    '3 warning Not carried over from Slurm to Nova: memory (1 GB).',
    '5 warning Not carried over from Slurm to Nova: `--exclusive`.',
  ]);
});

test('on another scheduler, the first one’s variables and launcher are flagged', () => {
  const script = `${CLEAN}cd "$SLURM_SUBMIT_DIR"\necho \${SLURM_NTASKS:-1}\ntime srun ./a.out\n`;
  const resources = { walltimeSeconds: 600, memoryMb: 1024 };
  expect(brief(check(script, { on: 'sge', resources }))).toEqual([
    '6 warning `$SLURM_SUBMIT_DIR` belongs to Slurm, and may not be there on this cluster.',
    '8 warning `srun` belongs to Slurm, and may not be there on this cluster.',
  ]);
  expect(check(script, { on: 'slurm' })).toEqual([]);
});

test('a script that starts its own MPI tasks is not launched once per task', () => {
  const script = `${CLEAN}mpirun ./a.out\n`;
  expect(check(script, { on: 'slurm', mpi: true })).toMatchObject([{ line: 6, field: 'mpi' }]);
  expect(check(script, { on: 'slurm' })).toEqual([]);
});

test('a flood of findings is cut off, saying so', () => {
  const problems = check(CLEAN + 'echo “a”\n'.repeat(5000));
  expect(problems).toHaveLength(201);
  expect(problems.at(-1).message).toBe('Only the first 200 of 5,000 findings are shown.');
});

test.for([
  ['#BSUB -R "rusage[mem=4000]"', false],
  ['#BSUB -M 4000', false],
  ['#SBATCH --mem-per-gpu=8G', false],
  ['#SBATCH --nodes=4', false],
  ['#SBATCH --ntasks-per-node=128', false],
  ['#SBATCH -c 8', false],
  ['#SBATCH --gres=gpu:1', false],
  ['#SBATCH --exclusive', false],
  ['#BSUB -R "select[avx2]"', true],
])('with %s, a note that no memory is given is %s', ([directive, isWarned]) => {
  expect(
    brief(check(`#!/bin/bash\n${directive}\ntrue\n`))
      .join()
      .includes('info No memory'),
  ).toBe(isWarned);
});

test.for(['~/logs/%j.out', '$HOME/%j.out', '/scratch/${USER}/%j.out', 'logs/%x/%u/100%%/%j.out'])(
  'a log at %s needs no warning',
  (path) => expect(check(CLEAN.replace('\n', `\n#SBATCH -o ${path}\n`), { on: 'slurm' })).toEqual([]),
);

test('a queue, walltime or memory that is set without a value is neither missed nor held to the default queue', () => {
  const script = (directives) => `#!/bin/bash\n#SBATCH ${directives}\nrun\n`;
  expect(check(script('-p long,short -t 2-0 --mem=0'), { on: 'slurm' })).toEqual([]);
  expect(check(script('-p long -t UNLIMITED --mem=1G'), { on: 'slurm' })).toEqual([]);
  expect(check(script('-t 2-0 --mem=1G'), { on: 'slurm', resources: { options: '-p long' } })).toEqual([]);
  expect(check(script('-t 2-0 --mem=1G'), { on: 'slurm' })).toMatchObject([{ severity: 'error' }]);
});
