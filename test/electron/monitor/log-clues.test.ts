import { expect, test } from 'vitest';
import { clueIn } from '../../../electron/monitor/log-clues.ts';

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

test('a log with nothing telling gives no guess', () => {
  expect(clueIn('MeanSquaredError = 0.3\n0 errors\n')).toBeNull();
});
