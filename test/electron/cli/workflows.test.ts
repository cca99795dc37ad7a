import { afterAll, expect, test } from 'vitest';
import { commandLineFor } from '../../support/cli.ts';
import { scratchFolder } from '../../support/folders.ts';
import { newProject } from '../../support/workflows.ts';

const project = newProject(
  `name: align
steps:
  index:  { run: ./index.sh, time: 10m }
  map:    { run: ./map.sh "$sample", needs: [index], foreach: samples.csv, cpus: 4, memory: 8G, retries: 1 }
  report: { run: ./report.sh, needs: [map] }
`,
  {
    'index.sh': 'true',
    'map.sh': '[ "$1" = a ] || [ -e fixed ] || { echo "no $1"; exit 3; }',
    'report.sh': 'true',
    'samples.csv': 'sample\na\nb\n',
    'typo.yaml': 'steps:\n  a: { run: touch ran }\n  b: { need: a }\n',
  },
);
const cli = commandLineFor(scratchFolder(), { cwd: project.folder });
afterAll(() => cli.run('quit'));

test('a run reports its failure, a dry run what is left, and a rerun streams its events', async () => {
  const failed = await cli.run('run', 'workflow.yaml', '--wait');
  expect(failed.status).toBe(1);
  expect(failed.stderr).toMatch(/ignored: memory[^]*index +succeeded/);
  expect(failed.stdout).toMatch(
    /map, row 2 \(sample=b\) failed on \S+, 2 times: Exit code 3[^]*\| no b[^]*report did not run, because of map/,
  );
  expect(
    (await cli.json('workflow', 'show', 'w1', '--step', 'map', '--state', 'failed')).tasks,
  ).toMatchObject([{ row: 2 }]);
  expect((await cli.run('run', 'workflow.yaml', '--dry-run')).stdout).toMatch(
    /map +1 of 2 rows +it did not succeed last time/,
  );

  project.write('fixed');
  const { status, stdout } = await cli.run('workflow', 'rerun', 'w1', '--events');
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(status).toBe(0);
  expect(events).toContainEqual(
    expect.objectContaining({ event: 'step', step: 'report', state: 'succeeded' }),
  );
  expect(events.at(-1)).toMatchObject({ event: 'run', run: 'w2', state: 'succeeded', reused: 2 });

  project.write('model.py', 'new');
  expect((await cli.run('run', 'workflow.yaml', '--dry-run')).stderr).toMatch(
    / model.py \(new\)[^]*--force index/,
  );
  expect(await cli.json('run', 'workflow.yaml', '--detach')).toMatchObject({
    id: 'w3',
    state: 'succeeded',
    steps: ['index', 'map', 'report'].map((name) => ({ name, state: 'succeeded', cached: true })),
  });
});

test('a mistake is told with its line, and nothing runs', async () => {
  expect(await cli.run('run', 'typo.yaml', '--json')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('typo.yaml, line 3: “need” is not a key'),
  });
  expect(project.has('ran')).toBe(false);
});
