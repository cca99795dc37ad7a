import { expect, test } from 'vitest';
import { htcondor } from '../../../../electron/schedulers/htcondor/index.ts';
import { planInput } from '../../../support/plan-input.ts';

const DESCRIPTION = `# Align reads
cores = 4
Executable   = align.sh
arguments    = --threads $(cores) \\
               $(sample)
request_cpus = $(cores)
Request_Memory = 1.5 GB
request_gpus = 1
request_disk = 2G
requirements = OpSys == "LINUX"
requirements = $(requirements) && Mips > 5
accounting_group = physics
priority = -3
notification = Complete
notify_user = grace
allowed_job_duration = 3600
+JobBatchName = "align all"
queue sample from (
  a b
  c
)
request_cpus = 99
`;

function plan(script, given) {
  const made = htcondor.plan(planInput(script, given));
  return { ...made, lines: made.files['job.sub'].trim().split('\n') };
}

test.for([
  ['as written', DESCRIPTION],
  ['with CRLF and a BOM', `\uFEFF${DESCRIPTION.replaceAll('\n', '\r\n')}`],
  ['indented', DESCRIPTION.replace(/^/gm, '\t')],
])('a description %s fills the form, and keeps what has no field', ([, text]) => {
  const { name, resources, directives } = htcondor.readScript(text);
  expect(name).toBe('align all');
  expect(resources).toEqual({
    cpus: 4,
    memoryMb: 1536,
    gpus: 1,
    constraint: 'OpSys == "LINUX" && Mips > 5',
    account: 'physics',
    nice: 3,
    mail: 'grace',
    walltimeSeconds: 3600,
  });
  expect(directives).toEqual(
    expect.arrayContaining([
      { line: 4, unmapped: ['arguments    = --threads $(cores) $(sample)'], ignoredBecause: null },
      { line: 9, unmapped: ['request_disk = 2G'], ignoredBecause: null },
      { line: 22, unmapped: [], ignoredBecause: 'it comes after the queue statement' },
    ]),
  );
});

test('expressions and values for each job stay out of the form', () => {
  const text =
    'executable = a\nrequest_memory = MemoryUsage * 2\nrequest_cpus = $(n)\npriority = 5\nqueue n in (1,2)';
  expect(htcondor.readScript(text).resources).toEqual({});
});

test.for([
  '#!/bin/bash\nexecutable=./run\nqueue=long\n$executable',
  '#!/bin/bash\ncondor_submit - <<END\nexecutable = a\noutput = b\nerror = c\nlog = d\nx = 1\ny = 2\nqueue\nEND',
  '#!/usr/bin/env python3\nexecutable = "a"\nuniverse = 42',
  '#SBATCH -c 2\necho hello',
])('the script %j is no description', (script) => {
  expect(htcondor.readScript(script)).toBeNull();
});

test('macros that double each other are not followed for ever', () => {
  const chain = Array.from({ length: 40 }, (_, n) => `m${n} = $(m${n + 1})$(m${n + 1})$(m0)`);
  const text = ['executable = a', ...chain, 'request_cpus = $(m0)', 'queue'].join('\n');
  expect(htcondor.readScript(text).resources).toEqual({});
});

test.for([
  ['queue', null],
  ['Queue 5', [[0, 4]]],
  ['n = 3\nqueue $(n)', [[0, 2]]],
  ['queue 2 x in (a, b c)', [[0, 5]]],
  ['queue x, y from (\n1 2\n# no\n\n3 4\n)', [[0, 1]]],
])('%j has the tasks %j', ([queue, indexes]) => {
  expect(plan(['executable = a', queue].join('\n')).indexes).toEqual(indexes);
});

test('the form beats the description, whose other lines stay', () => {
  const { lines, description } = plan(DESCRIPTION, {
    name: 'new $(x)',
    resources: { memoryPerCpuMb: 100, constraint: 'Arch == "ARM"', options: 'request_disk = 9G' },
  });
  const last = (key) => lines.findLast((line) => line.toLowerCase().startsWith(`${key} `));
  expect(
    ['request_memory', 'request_disk', 'requirements', 'batch_name', 'allowed_job_duration'].map(last),
  ).toEqual([
    'request_memory = 400',
    'request_disk = 9G',
    'requirements = (Arch == "ARM")',
    'batch_name = new $(DOLLAR)(x)',
    'allowed_job_duration = ',
  ]);
  expect(lines).not.toContain('request_cpus = 99');
  expect(description).toMatchObject({ cpus: 4, memoryMb: 400, gpus: 1, limitSeconds: 3600 });
});

test.for([
  ['initialdir = sub\noutput = 5%.$(Cluster)', '/data/sub', { stdout: '5%%.%C', stderr: null }],
  ['initialdir = run$(Process)\noutput = o\nerror = e', '/data', { stdout: 'run%P/o', stderr: 'run%P/e' }],
  ['output = $(x).out', '/data', null],
])('%j decides where the logs are', ([lines, workdir, logs]) => {
  expect(plan(`executable = a\n${lines as string}\nqueue x in (a b)`).description).toMatchObject({
    workdir,
    logs,
  });
});

test('a script uses file transfer only where it is asked for, or the pool needs it', () => {
  const transfer = (given) =>
    plan('true', given).lines.find((line) => line.startsWith('should_transfer_files'));
  expect(transfer()).toBe('should_transfer_files = NO');
  expect(transfer({ traits: { sharedFileSystem: 'no' } })).toBe('should_transfer_files = YES');
  expect(transfer({ resources: { options: 'transfer_input_files = a' } })).toBe(
    'should_transfer_files = YES',
  );
});

test.for([
  ['executable = a', {}, 'no queue statement'],
  ['universe = vanilla\nqueue', {}, 'names no executable'],
  ['executable = a\nqueue\nqueue', {}, 'more than one queue'],
  ['executable = a\nqueue 0', {}, 'makes no job'],
  ['executable = a\nrequest_cpus 4\nqueue', {}, '“request_cpus 4” is not a submit command'],
  ['executable = $(x)\nqueue x in (a b)', {}, 'which file'],
  ['universe = parallel\nexecutable = a\nqueue', {}, 'parallel universe'],
  ['include : common.sub\nexecutable = a\nqueue', {}, 'include : common.sub'],
  ['executable = a\nqueue 3', { array: { indexes: [[0, 0]], throttle: null } }, 'only be run whole'],
  ['executable = a\nqueue', { resources: { apptainerImage: 'a.sif' } }, 'its own image'],
  ['true', { resources: { options: 'queue 5' } }, 'queue 5'],
  ['true', { resources: { options: 'Arguments = 5' } }, 'Arguments = 5'],
  ['true', { staging: { inputs: ['a,b'] } }, 'the comma in a,b'],
  ['true', { staging: { outputs: ['a/../../b'] } }, 'outside the working folder'],
])('%j with %j is refused: %s', ([script, given, message]) => {
  expect(() => plan(script, given)).toThrow(message);
});
