import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonSchema } from '../../../electron/workflows/file-schema.ts';
import { loadWorkflow } from '../../../electron/workflows/load.ts';
import {
  readWorkflowText,
  requireWorkflowText,
  saveWorkflowText,
} from '../../../electron/workflows/workflow-files.ts';
import { LIBREOFFICE_WORKBOOK } from '../../support/sheets.ts';
import { EXAMPLE, newProject } from '../../support/workflows.ts';

const FILES = { 'samples.csv': 'sample,lane\na,1\na,2\n', 'ragged.csv': 'a,b\n1,2\n3,4,5\n' };

function load(text, files = FILES) {
  const { path } = newProject(text, files);
  return loadWorkflow(path, requireWorkflowText(path));
}

test.each([
  [
    'a misspelt key',
    'steps:\n  a:\n    run: x\n    nedds: [b]',
    4,
    '“nedds” is not a key of a step. Did you mean “needs”?',
  ],
  ['another tool’s key', 'steps:\n  a: { command: x }', 2, 'Did you mean “run”?'],
  ['a misspelt top key', 'name: x\nmax_job: 3\nsteps: { a: }', 2, 'Did you mean “max_jobs”?'],
  ['a step’s key in the defaults', 'defaults:\n  run: x\nsteps: { a: }', 2, 'not a key of the defaults'],
  [
    'an unknown step',
    'steps:\n  index:\n  b:\n    needs:\n      - index\n      - idnex',
    6,
    'no step “idnex”. Did you mean “index”?',
  ],
  [
    'a cycle',
    'steps:\n  a:\n  b: { needs: [a, d] }\n  c: { needs: b }\n  d: { needs: c }',
    3,
    'b needs d needs c needs b',
  ],
  ['a step that needs itself', 'steps:\n  a: { needs: a }', 2, 'a needs a'],
  ['a repeated step', 'steps:\n  a:\n  b:\n  a:', 4, '“a” is given twice'],
  ['a bad time', 'steps:\n  a:\n    time: soon', 3, '“time” must be a time such as 90m'],
  ['no CPUs', 'steps:\n  a:\n    cpus: 0', 3, '“cpus” must be a whole number from 1'],
  ['a no-break space', 'steps:\n  a:\n    run:\u00A0x', 3, 'no-break space'],
  ['a code fence', '```yaml\nsteps: { a: }\n```', 1, 'Markdown'],
  ['a tab', 'steps:\n\ta: { run: x }', 2, 'Indent with spaces'],
  ['a key without a value', 'name:\nsteps: { a: }', 1, '“name” has an empty value'],
  ['a colon in a command', 'steps:\n  a:\n    run: echo a: b', 3, 'needs quotes'],
  ['an empty file', '', 1, '“steps” must be steps by name'],
  ['no steps', 'name: x\nsteps: {}', 2, 'from 1 to 2,000 steps'],
  ['a list of steps', 'steps:\n  - run: x', 1, '“steps” must be steps by name'],
  ['a name with a space', 'steps:\n  my step: { run: x }', 2, 'cannot name a step'],
  ['a name that climbs', 'steps:\n  ../x: { run: x }', 2, 'cannot name a step'],
  ['a missing sheet', 'steps:\n  a:\n    run: x\n    foreach: no.csv', 4, 'There is no file'],
  ['a ragged sheet', 'steps:\n  a:\n    foreach: ragged.csv', 3, 'Row 3 has 3 cells'],
  ['a pattern as a sheet', 'steps:\n  a: { foreach: "*.txt" }', 2, 'files: "*.txt"'],
  ['a pattern of any depth', 'steps:\n  a: { foreach: { files: "**/*.txt" } }', 2, 'a * for each level'],
  ['a pattern with choices', 'steps:\n  a: { foreach: { files: "*.{fq,fa}" } }', 2, 'does not take'],
  ['an empty list', 'steps:\n  a: { foreach: [] }', 2, 'The list is empty'],
  ['uneven items', 'steps:\n  a: { foreach: [{ x: 1 }, { y: 2 }] }', 2, 'Item 2 has other keys'],
  ['a column that the shell acts on', 'steps:\n  a: { foreach: { PATH: [x] } }', 2, 'the shell'],
  [
    'an unknown variable',
    'steps:\n  a:\n    run: x\n    foreach: samples.csv\n    outputs: $sample_1.bam',
    5,
    'Write ${sample}_1',
  ],
  [
    'rows with one output',
    'steps:\n  a:\n    run: x\n    foreach: samples.csv\n    outputs: $sample.bam',
    5,
    'Rows 1 and 2 would both write a.bam',
  ],
  ['a pattern as an output', 'steps:\n  a:\n    run: x\n    outputs: "*.bam"', 4, 'is a pattern'],
  ['run and script', 'steps:\n  a:\n    run: x\n    script: samples.csv', 4, 'either'],
  [
    'a template without its place',
    'defaults:\n  template: "a\\nb"\nsteps:\n  a: { run: x }\n  b: { run: x }',
    2,
    'no {{command}}',
  ],
  [
    'a group with a step between',
    'steps:\n  a: { run: x, group: g }\n  b: { run: x, needs: a }\n  c: { run: x, needs: b, group: g }',
    2,
    'b must run between',
  ],
  [
    'a group with other rows',
    'steps:\n  a: { run: x, group: g }\n  b: { run: x, group: g, foreach: [1] }',
    3,
    'the same rows',
  ],
  ['an upload from elsewhere', 'upload: [../x]\nsteps: { a: }', 1, 'inside the workflow’s folder'],
])('%s is told once, with its line', async (_, text, line, words) => {
  const { problems, workflow } = await load(text);
  expect(problems).toEqual([{ line, severity: 'error', message: expect.stringContaining(words) }]);
  expect(workflow).toBeNull();
});

test('values stay as they are written', async () => {
  const { workflow } = await load(
    'steps:\n  1: { run: true, foreach: [007, 1.10, no, 1e3, 0x1F], env: { v: 2.50, b: True }, time: 1:30:00 }',
  );
  expect(workflow.sets[0].rows.flat()).toEqual(['007', '1.10', 'no', '1e3', '0x1F']);
  expect(workflow.steps[0]).toMatchObject({
    name: '1',
    command: 'true',
    env: { v: '2.50', b: 'True' },
    resources: { walltimeSeconds: 5400 },
  });
});

test('counts may stand in quotes', async () => {
  const { workflow } = await load('max_jobs: "4"\nsteps:\n  a: { run: x, retries: "2" }');
  expect(workflow).toMatchObject({ maxJobs: 4, steps: [{ retries: 2 }] });
});

test('names with values give every combination', async () => {
  const { workflow } = await load('steps:\n  a: { foreach: { seed: 1..2, label: ["x, y", \'"z"\'] } }');
  expect(workflow.sets[0].rows).toEqual([
    ['1', 'x, y'],
    ['1', '"z"'],
    ['2', 'x, y'],
    ['2', '"z"'],
  ]);
});

test('a step adds to the defaults, or replaces them', async () => {
  const { workflow } = await load(
    `defaults: { time: 1h, cpus: 2, setup: first, options: --a, modules: gcc, template: wrap.sh }
steps:
  adds: { run: x, cpus: 4, setup: second, options: { slurm: --b }, modules: [r] }
  replaces: { run: "echo $&", setup: only, options: --c, replace: [setup, options, modules], template: "{{ command }}" }`,
    { 'wrap.sh': '#!/bin/bash -l\r\n#SBATCH --exclusive\r\n{{command}}\r\ndate\r\n' },
  );
  expect(workflow.steps).toMatchObject([
    {
      body: '#!/bin/bash -l\n#SBATCH --exclusive\nfirst\nsecond\nx\ndate\n',
      header: ['#SBATCH --exclusive'],
      resources: { walltimeSeconds: 3600, cpus: 4 },
      modules: ['gcc', 'r'],
      options: [
        { family: null, text: '--a' },
        { family: 'slurm', text: '--b' },
      ],
    },
    { body: 'only\necho $&', header: [], modules: [], options: [{ family: null, text: '--c' }] },
  ]);
});

test.each([
  ['cd w\nsrun {{command}}', 'cd w\nload\nsrun x'],
  ['cd w\nsrun \\\n  -n 2 {{command}}', 'cd w\nload\nsrun \\\n  -n 2 x'],
])('the setup stands before the template’s wrapper (%#)', async (template, body) => {
  const { workflow } = await load({ steps: { a: { run: 'x', setup: 'load', template } } });
  expect(workflow.steps[0].body).toBe(body);
});

test('a step’s memory per CPU replaces the default memory', async () => {
  const { workflow } = await load('defaults: { memory: 1G }\nsteps:\n  a: { run: x, memory_per_cpu: 2G }');
  expect(workflow.steps[0].resources).toEqual({ memoryPerCpuMb: 2048 });
});

test.each([
  ['a: { run: x, env: { REF: ~/ref } }', 'REF is set as written'],
  ['a: { run: x, env: { REF: $HOME/ref } }', 'REF is set as written'],
  ['a: { run: x, group: g }\n  b: { run: x, group: g, time: 1m }', 'a has no time'],
  ['a: { run: x, options: "--signal=B:USR1@60" }', 'not the step’s command'],
])('what will hardly do what was meant is warned of (%#)', async (steps, words) => {
  expect((await load(`steps:\n  ${steps}`)).problems).toMatchObject([
    { severity: 'warning', message: expect.stringContaining(words) },
  ]);
});

test('a file with a byte-order mark and Windows line endings is the same workflow', async () => {
  const text = 'steps:\n  a:\n    run: |\n      one\n      two\n';
  expect((await load(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).workflow).toEqual(
    (await load(text)).workflow,
  );
  const project = newProject('');
  project.write('workflow.yaml', Buffer.from(`\uFEFF${text}`, 'utf16le'));
  expect(() => requireWorkflowText(project.path)).toThrow('not UTF-8');
});

test('a script with Windows line endings is warned of', async () => {
  const { problems } = await load('steps:\n  a:\n    run: ./a.sh', { 'a.sh': '#!/bin/bash\r\ndate\r\n' });
  expect(problems).toEqual([
    { line: 3, severity: 'warning', message: expect.stringContaining('a.sh has Windows line endings') },
  ]);
});

test('a chain of the most steps is ordered', async () => {
  const steps = Array.from(
    { length: 2000 },
    (_, at) => `  s${at}: { run: x${at < 1999 ? `, needs: s${at + 1}` : ''} }`,
  );
  expect((await load(`steps:\n${steps.join('\n')}`)).workflow.steps[0].name).toBe('s1999');
});

test('saving never writes over what another program wrote, or a file that is no workflow', () => {
  const { path, folder, read } = newProject('theirs');
  expect(() => saveWorkflowText(path, 'mine', 'older')).toThrow('changed by another program');
  expect(() => saveWorkflowText(path, 'mine', null)).toThrow('already');
  expect(() => readWorkflowText(join(folder, '.bashrc'))).toThrow('not a YAML file');
  expect(read('workflow.yaml')).toBe('theirs');
  saveWorkflowText(path, 'mine', 'theirs');
  expect(read('workflow.yaml')).toBe('mine');
});

test('the manual holds the current JSON Schema and the example', () => {
  const read = (...path) => readFileSync(join(EXAMPLE, ...path), 'utf8');
  expect(
    JSON.parse(read('..', 'workflow.schema.json')),
    'Write it anew with `jobdeck workflow schema`',
  ).toEqual(jsonSchema());
  expect(read('..', 'workflows.md')).toContain(read('workflow.yaml'));
});

test('the check says which worksheet is read, and passes on its warnings', async () => {
  const { problems } = await load('steps: { a: { run: echo $sample, foreach: plates.xlsx } }', {
    'plates.xlsx': readFileSync(LIBREOFFICE_WORKBOOK),
  });
  expect(problems).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('The worksheet “Plate 2” is read') },
    { severity: 'warning', message: expect.stringContaining('Hidden or filtered out: rows 4-5') },
  ]);
});
