import { expect, test } from 'vitest';
import { direct } from '../../../electron/schedulers/direct/index.ts';
import { lsf } from '../../../electron/schedulers/lsf/index.ts';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { attributed } from '../../../electron/scripts/checks/readings.ts';
import { NOTHING_READ, requestOf } from '../../../renderer/submit/draft-request.ts';
import { draftOf, draftSchema } from '../../../renderer/submit/draft.ts';
import { echoFor } from '../../../renderer/submit/field-values.ts';
import { toFailure } from '../../../shared/model/failure.ts';
import { requestSchema } from '../../../shared/model/request.ts';

const SCRIPT = '#!/bin/bash\n#SBATCH -J align -t 90 --mem=4G -C skylake\nrun\n';
const draft = (values) => draftSchema.parse({ cluster: 'nova', ...values });
const on = (scheduler, typed, more) =>
  requestOf(draft({ script: SCRIPT, typed, ...more }), scheduler.info, {
    ...NOTHING_READ,
    script: attributed({ ...slurm.readScript(SCRIPT), scheduler: slurm }, scheduler),
  });

test('a request opened as a draft, saved and read again, is submitted unchanged', () => {
  const request = requestSchema.parse({
    script: 'run\n',
    fileName: 'run.sh',
    source: { side: 'cluster', folder: '/home/ada' },
    code: { side: 'cluster', folder: '/home/ada', links: ['data', 'runs/a b'], subfolder: 'src' },
    name: 'align',
    workdir: '~/work',
    args: ['two words', ' padded ', 'import a\na.run()', ''],
    outputs: ['out/a.bam'],
    resources: {
      queue: 'gpu',
      account: 'bio',
      walltimeSeconds: 90_061,
      nodes: 2,
      tasks: 8,
      cpus: 4,
      memoryMb: 1537,
      gpus: 2,
      constraint: 'a&b',
      qos: 'high',
      nice: 5,
      startAt: '2030-07-01T16:00:30.000Z',
      mail: 'ada',
      apptainerImage: 'a.sif',
      options: '--exclusive\n--requeue',
    },
    mpi: true,
    environment: [{ name: 'PATH', value: '/opt/a b', prepend: true }],
    modules: ['gcc/13', 'openmpi'],
    after: ['j1'],
    afterEnded: ['j2'],
    logFolder: 'logs/map',
    files: {
      inputs: [{ from: '/data/a', to: 'in/a' }, { from: '/data/b' }],
      fetchTo: '~/out',
      overwrite: true,
    },
    staging: { inputs: ['a'], outputs: ['b', 'c'], host: 'store', folder: '/scratch' },
    sweep: {
      columns: ['id'],
      rows: [['007'], [' $(x)\n']],
      only: '2',
      throttle: 1,
      source: { path: '/a.xlsx', worksheet: 'B' },
    },
    guards: { maxRunSeconds: 30, maxOutputMb: 2048 },
    retry: { times: 2, on: ['timed_out'], timeFactor: 1.5 },
  });
  const saved = draftSchema.parse(JSON.parse(JSON.stringify(draftOf('nova', 'slurm', request))));
  const everything = { ...slurm.info, staging: ['inputs', 'outputs', 'host', 'folder'] };
  const made = requestOf(saved, everything, NOTHING_READ);
  expect(requestSchema.parse(made.request)).toEqual(request);
  expect(made.leftOut).toEqual([]);
});

test('a script’s own scheduler reads its directives, and gets only what was typed over them', () => {
  expect(on(slurm, {}).request.resources).toEqual({});
  expect(on(slurm, { walltimeSeconds: '2h30' }).request.resources).toEqual({ walltimeSeconds: 9000 });
});

test('another scheduler gets the directives’ neutral part, unless it was emptied or replaced', () => {
  expect(on(lsf, {}).request).toMatchObject({ name: 'align' });
  expect(on(lsf, {}).request.resources).toEqual({ walltimeSeconds: 5400, memoryMb: 4096 });
  expect(on(lsf, { walltimeSeconds: '', memoryPerCpuMb: '1G' }).request.resources).toEqual({
    memoryPerCpuMb: 1024,
  });
});

test('what was typed and does not carry over is listed, and is there again on the way back', () => {
  const typed = { memoryMb: '8G', gpus: 'some', 'slurm:options': '--exclusive' };
  const { request, leftOut } = on(direct, typed);
  expect(request.resources).toEqual({ walltimeSeconds: 5400 });
  expect(leftOut).toEqual(['memory (8 GB)', 'scheduler options (--exclusive)']);
  expect(on(slurm, { ...typed, gpus: '0' }).request.resources).toEqual({
    memoryMb: 8192,
    gpus: 0,
    options: '--exclusive',
  });
});

test('a project’s defaults give way to the script and to typing, and hold only on its cluster', () => {
  const resources = { walltimeSeconds: 60, memoryPerCpuMb: 100, cpus: 4, queue: 'gpu', account: 'bio' };
  const project = {
    path: '/ml/jobdeck.yaml',
    cluster: 'Nova',
    workdir: '/scratch/ml',
    modules: [],
    resources,
  };
  const { request } = on(slurm, { cpus: '2', queue: '' }, { project });
  expect(request.resources).toEqual({ cpus: 2, account: 'bio' });
  expect(request).toMatchObject({ workdir: '/scratch/ml', createWorkdir: true });
  const elsewhere = on(slurm, {}, { project, cluster: 'orion' }).request;
  expect([elsewhere.resources, elsewhere.workdir]).toEqual([{}, undefined]);
});

test('a script’s folder on one cluster is not taken for a folder on another', () => {
  const moved = draft({ source: { side: 'cluster', folder: '/home/ada/a' }, sourceCluster: 'orion' });
  const { request, leftOut } = requestOf(moved, slurm.info, NOTHING_READ);
  expect(request.source).toBeUndefined();
  expect(leftOut).toEqual(['the script’s folder on orion (/home/ada/a)']);
});

test.for([
  ['walltimeSeconds', '90m', '= 1h 30m'],
  ['walltimeSeconds', '1-12:00:00', '= 1d 12h'],
  ['walltimeSeconds', '2h30', '= 2h 30m'],
  ['walltimeSeconds', '90', '= 1h 30m (read as minutes)'],
  ['memoryMb', '4G', '= 4 GB'],
  ['memoryMb', '4000 MB', '= 3.9 GB'],
  ['memoryMb', '4', '= 4 MB (read as MB)'],
  ['startAt', '2001-01-31 18:00', '= at once, as that has passed'],
  ['startAt', '2030-02-30', 'Write it like 2030-01-31 18:00.'],
])('%s typed as %s is echoed as %s', ([field, text, echo]) => {
  expect(echoFor(field, text)).toBe(echo);
});

test.for([
  ['walltimeSeconds', { typed: { walltimeSeconds: 'soon' } }],
  ['nodes', { typed: { nodes: '0' } }],
  ['mail', { typed: { mail: 'a, b' } }],
  ['environment', { environment: [{ name: 'MY VAR', value: '1' }] }],
  ['environment', { environment: [{ name: 'N' }, { name: 'N' }] }],
  ['environment', { environment: [{ name: 'N' }], parameters: [{ name: 'N' }] }],
  ['environment', { environment: [{ name: 'N' }], sweepKind: 'grid', grid: 'N = 1..2' }],
  ['code', { codeFolder: 'ml' }],
  ['code', { codeFolder: '/ml', codeCluster: 'orion' }],
  ['links', { codeFolder: '/ml', links: '../data' }],
  ['sweep', { sweepKind: 'grid' }],
  ['sweep', { sweepKind: 'grid', grid: 'PATH = a, b' }],
  ['only', { sweepKind: 'grid', grid: 'a = 1..4', only: '3-5' }],
  ['parameter:IN', { parameters: [{ name: 'IN', required: true }] }],
])('a fault in %s names that field', ([field, values]) => {
  let failure;
  try {
    requestOf(draft(values), slurm.info, NOTHING_READ);
  } catch (error) {
    failure = toFailure(error);
  }
  expect(failure).toMatchObject({ code: 'invalid', field });
});
