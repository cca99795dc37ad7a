import { expect, test } from 'vitest';
import { interpreterOf, mendScript } from '../../../electron/scripts/script.ts';
import { MAX_SCRIPT_BYTES } from '../../../shared/model/request.ts';

test.for([
  [
    '#!/bin/bash\r\n#PBS -l walltime=00:10:00\r\nhostname\r\n',
    '#!/bin/bash\n#PBS -l walltime=00:10:00\nhostname\n',
    1,
  ],
  ['#!/bin/sh\rtrue\r', '#!/bin/sh\ntrue\n', 1],
  ['\uFEFF\r\n #!/bin/sh\r\ntrue', '#!/bin/sh\ntrue\n', 3],
  ['true', '#!/bin/bash\ntrue\n', 1],
  ['#!/bin/sh\nprintf "50%\r"\n', '#!/bin/sh\nprintf "50%\r"\n', 0],
])('%j is submitted as %j, with a note for each change', ([original, script, notes]) => {
  expect(mendScript(original)).toEqual({
    script,
    notes: Array(notes).fill(expect.stringContaining('submitted copy')),
  });
});

test.for([
  ['is empty', ' \n'],
  ['is empty', '#!/bin/bash\r\n\r\n'],
  ['NUL bytes', 't\0r\0u\0e\0'],
  ['larger than', 'é'.repeat(MAX_SCRIPT_BYTES / 2 + 1)],
])('a script is turned down with “%s”', ([message, script]) => {
  expect(() => mendScript(script)).toThrow(message);
});

test('an interpreter has at most one argument', () => {
  expect(interpreterOf('#! /usr/bin/env -S python3 -u \npass\n')).toEqual(['/usr/bin/env', '-S python3 -u']);
});

test('a file in another language is not given to bash for want of a #! line', () => {
  expect(() => mendScript('import os\n', {}, 'train.py')).toThrow('train.py has no #! line');
  expect(() => mendScript('library(x)\n', {}, 'fit.R')).toThrow('fit.R has no #! line');
  expect(mendScript('#!/usr/bin/python3\npass\n', {}, 'train.py').notes).toEqual([]);
  expect(mendScript('#$ -S /usr/bin/python3\npass\n', {}, 'train.py').script).toContain('pass');
  expect(mendScript('true\n', {}, 'run.slurm').script).toBe('#!/bin/bash\ntrue\n');
});
