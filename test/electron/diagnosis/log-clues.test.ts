import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { clueIn } from '../../../electron/diagnosis/log-clues.ts';

test.each([
  ['torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB', 'Out of GPU memory'],
  [
    'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space',
    'The program’s own heap is full',
  ],
  [
    'jax.errors.JaxRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 19.59GiB',
    'Out of GPU memory',
  ],
  ['cupy.cuda.memory.OutOfMemoryError: Out of memory allocating 761,856,000 bytes', 'Out of GPU memory'],
  ['RuntimeError: CUDA failed with error out of memory', 'Out of GPU memory'],
  ['Error: cannot allocate vector of size 7.5 Gb', 'Out of memory'],
  ['OSError: [Errno 122] Disk quota exceeded', 'Over the disk quota'],
  [
    'Lmod has detected the following error: The following module(s) are unknown: "gcc/99"',
    'Module gcc/99 not found',
  ],
  ["ERROR: Unable to locate a modulefile for 'bwa'", 'Module bwa not found'],
  ["ModuleNotFoundError: No module named 'torch'", 'Package torch not found'],
  ['/home/x/script: line 3: samtools: command not found', 'Command samtools not found'],
  ['script: 2: bwa: not found', 'Command bwa not found'],
  ["run.sh: line 2: $'\\r': command not found", 'A script has Windows line endings'],
  ['\u001B[31mjson.decoder.JSONDecodeError: Expecting value\u001B[0m', 'The program raised JSONDecodeError'],
  ['$&: command not found', 'Command $& not found'],
])('%s', (line, title) => {
  expect(clueIn(`starting\n 10%\r100%\r\n${line}\ndone\n`)).toMatchObject({
    title,
    lines: [expect.stringContaining(line.slice(8, 20))],
  });
});

test('the last trouble decides, with its traceback, and warnings are passed over', () => {
  const traceback = [
    'Traceback (most recent call last):',
    '  File "a.py", line 1, in <module>',
    '    int("x")',
    'ValueError: invalid literal',
  ];
  const log = ['ls: x: No such file or directory', ...traceback, 'WARNING: cache: Permission denied'].join(
    '\n',
  );
  expect(clueIn(log)).toMatchObject({ title: 'The program raised ValueError', lines: traceback });
});

test.each([
  ['torch.distributed.elastic.multiprocessing.errors.ChildFailedError: ', 'ChildFailedError'],
  ["subprocess.CalledProcessError: Command 'train' returned non-zero exit status 1.", 'CalledProcessError'],
])('a launcher’s %s counts only where nothing else tells', (line, name) => {
  expect(clueIn(`[rank1]: torch.OutOfMemoryError: CUDA out of memory.\n${line}`).title).toBe(
    'Out of GPU memory',
  );
  expect(clueIn(`starting\n${line}`).title).toBe(`The program raised ${name}`);
});

const TIDY = "rm: cannot remove 'tmp': No such file or directory";
const MISSING = 'cat: in.txt: No such file or directory';
const ABORT = 'ERROR: the reference has no index, aborting';

test.each([
  [[TIDY, ABORT], 'The program reported an error', [ABORT]],
  [[MISSING, 'step 1', 'step 2', ABORT], 'The program reported an error', [ABORT]],
  [[MISSING, ABORT], 'A file is missing', [MISSING]],
  [['step 1', TIDY, 'srun: error: node1: task 0: Exited with exit code 1'], 'A file is missing', [TIDY]],
  [['MemoryError', 'cleaning up', ABORT], 'Out of memory', ['MemoryError']],
])('trouble that a script survived is not blamed: %j', (log, title, lines) => {
  expect(clueIn(log.join('\n'))).toMatchObject({ title, lines });
});

test('a missing file long before the end gives no guess', () => {
  expect(clueIn(`${MISSING}\n${'step\n'.repeat(20)}`)).toBeNull();
});

test.each([
  ['align', ['[E::bwa_idx_load] fail to locate the index files']],
  ['py', [expect.stringMatching(/^KeyError in file/), "'sample'"]],
])('of Snakemake’s output, the error of the rule %s is shown', (rule, lines) => {
  const log = readFileSync(new URL(`../../fixtures/snakemake/${rule}.txt`, import.meta.url), 'utf8');
  expect(clueIn(log)).toMatchObject({
    title: `Snakemake rule ${rule} failed`,
    lines: [`Error in rule ${rule}:`, ...lines],
  });
});

test('a log with nothing telling gives no guess', () => {
  expect(clueIn('MeanSquaredError = 0.3\n0 errors\n')).toBeNull();
});
