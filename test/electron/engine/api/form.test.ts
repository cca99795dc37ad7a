import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { direct } from '../../../../electron/schedulers/direct/index.ts';
import { fitTo } from '../../../../shared/model/carry-over.ts';
import { randomKey } from '../../../../shared/model/request.ts';
import { parameterVariables, readTemplateFile, templateFileText } from '../../../../shared/model/template.ts';
import { failureOf, startEngine } from '../../../support/engine.ts';
import { scratchFolder } from '../../../support/folders.ts';

const MINE = { name: 'Align', parameters: [{ name: 'READS' }], request: { script: 'run "$READS"' } };

test('a draft outlasts the engine, with the sheet that was sent only once', async () => {
  const first = startEngine();
  const [id, other] = [randomKey(), randomKey()];
  await first.api.saveDraft({ id, title: 'a', content: { script: 'a' }, attachment: { sheet: [['007']] } });
  await first.api.saveDraft({ id: other, title: 'other', content: {} });
  await first.api.saveDraft({ id, title: 'ab', content: { script: 'ab' } });
  await first.close();

  const { api } = startEngine({ folder: first.folder });
  expect((await api.listDrafts({})).map(({ title }) => title)).toEqual(['ab', 'other']);
  expect(await api.readDraft({ id })).toEqual({ script: 'ab', sheet: [['007']] });
  await api.deleteDraft({ id });
  expect(await failureOf(api.readDraft({ id }))).toMatchObject({ code: 'not-found' });
  await api.saveDraft({ id, title: 'new', content: {} });
  expect(await api.readDraft({ id })).toEqual({});
});

test('a draft replaces the one that it continues, unless another page has changed that', async () => {
  const { api } = startEngine();
  const save = (id, key, continues) => api.saveDraft({ id, title: key, content: { key }, continues });
  const [first, second, third] = [randomKey(), randomKey(), randomKey()];
  await save(first, 'a');
  await save(second, 'b', { id: first, key: 'a' });
  await save(third, 'c', { id: second, key: 'older than b' });
  expect((await api.listDrafts({})).map(({ title }) => title)).toEqual(['c', 'b']);
});

test('a template is replaced only on request, and a shipped one never', async () => {
  const { api } = startEngine();
  await api.saveTemplate({ template: MINE });
  const again = { ...MINE, name: 'align', description: 'second' };
  expect((await failureOf(api.saveTemplate({ template: again }))).message).toMatch(/already a template/);
  await api.saveTemplate({ template: again, replace: true });
  const own = (await api.listTemplates({})).filter(({ isShipped }) => !isShipped);
  expect(own).toMatchObject([{ name: 'Align', description: 'second' }]);
  const shipped = api.saveTemplate({ template: { ...MINE, name: 'GPU' }, replace: true });
  expect((await failureOf(shipped)).nextStep).toBe('Choose another name.');
  expect((await failureOf(api.deleteTemplate({ name: 'GPU' }))).message).toMatch(/comes with Jobdeck/);
});

test('a template keeps nothing of one submission or one computer', async () => {
  const { api } = startEngine();
  const request = {
    script: 'run',
    source: { side: 'computer', folder: '/home/ada' },
    files: { inputs: [{ from: '~/notes' }] },
    code: { side: 'computer', folder: '/home/ada' },
    sweep: { columns: ['a'], rows: [['1']], source: { path: '/home/ada/a.csv' } },
    after: ['j1'],
    afterEnded: ['j2'],
    partOf: { run: 'r1', workflow: 'reads', step: 'trim' },
    resources: { cpus: 2, startAt: '2030-01-01T00:00:00Z' },
  };
  await api.saveTemplate({ template: { name: 'Mine', request } });
  const [{ request: kept }] = await api.listTemplates({});
  expect([kept.source, kept.files, kept.after, kept.resources]).toEqual([
    undefined,
    undefined,
    [],
    { cpus: 2 },
  ]);
  expect([kept.afterEnded, kept.partOf, kept.code]).toEqual([undefined, undefined, undefined]);
  expect(kept.sweep).toEqual({ columns: ['a'], rows: [['1']] });
});

test('a copy asks for what the last attempt did, and says what it no longer waits for', async () => {
  const app = startEngine();
  const workdir = scratchFolder();
  const failed = await app.submit('local', 'exit 1', {
    name: 'first',
    workdir,
    resources: { walltimeSeconds: 600 },
  });
  await app.ended(failed);
  const child = await app.submit('local', 'true', { workdir, after: [failed.id], logFolder: 'logs' });
  expect(await app.api.copyJob({ id: child.id })).toMatchObject({
    request: { after: [], logFolder: 'logs' },
    notes: [expect.stringContaining(`waited for ${failed.id} (first), which did not succeed`)],
  });

  await app.api.rerun({ id: failed.id, failedOnly: false, resources: { walltimeSeconds: 1200 } });
  await app.ended(failed);
  expect(await app.api.copyJob({ id: failed.id })).toMatchObject({
    request: { resources: { walltimeSeconds: 1200 } },
    notes: ['The resources are those of its last attempt.'],
  });
});

test('a template file reads the same after Windows has saved it, and a bad one names its fault', () => {
  const read = (text) => readTemplateFile(Buffer.from(text), 'a.json');
  const text = templateFileText(MINE);
  expect(read(text)).toMatchObject(MINE);
  expect(read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(read(text));
  expect(() => read('#!/bin/bash')).toThrow(/not JSON/);
  expect(() => read('{}')).toThrow(/names no format/);
  expect(() => read(text.replace('"version": 1', '"version": 2'))).toThrow(/newer Jobdeck/);
  expect(() => read(text.replace('"READS"', '"BASH_ENV"'))).toThrow(/parameters.0.name/);
});

test.for([
  ['Serial', /^Started on .*\nword\n$/],
  ['Threads', /^Running with \d+ threads\nword\n$/],
  ['MPI', /^Rank 0 on .*\nword\n$/],
  ['GPU', /^GPUs given: .*word\n$/s],
  ['Array', /^Row 2\nword beta\n$/],
])('the shipped template %s runs its program', async ([name, output]) => {
  const app = startEngine();
  const { request, parameters } = (await app.api.listTemplates({})).find(
    (template) => template.name === name,
  );
  const job = await app.submit('local', request.script, {
    ...fitTo(direct.info, request).request,
    resources: {},
    workdir: scratchFolder(),
    args: ['word'],
    environment: parameterVariables(parameters, { PROGRAM: 'echo' }),
  });
  expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
  expect(await app.log(job, request.sweep && { task: 2 })).toMatch(output);
});

test.for([
  ['#SBATCH -t 90', 'Slurm'],
  ['#PBS -l walltime=01:30:00', 'PBS'],
  ['#$ -l h_rt=1:30:00', 'Grid Engine'],
  ['#BSUB -W 1:30', 'LSF'],
])('%s is read whatever the cluster', async ([directive, label]) => {
  const { api } = startEngine();
  const { script: reading } = await api.readFields({
    cluster: 'local',
    script: `#!/bin/bash\r\n${directive}\r\nrun\r\n`,
  });
  expect(reading).toMatchObject({ schedulerLabel: expect.stringContaining(label), isNative: false });
  expect(reading.resources).toEqual({ walltimeSeconds: 5400 });
});

test('a script on this computer is read with its folder, and what is none is refused by cause', async () => {
  const { api } = startEngine();
  const folder = scratchFolder();
  const open = (content) => {
    writeFileSync(join(folder, 'a.sh'), content);
    return api.readComputerScript({ path: join(folder, 'a.sh') });
  };
  expect(await open('run\r\n')).toEqual({ script: 'run\r\n', folder });
  expect((await failureOf(open(Buffer.from('\uFEFFrun', 'utf16le')))).message).toMatch(/not UTF-8/);
  expect((await failureOf(open(Buffer.alloc(2 ** 21, 'x')))).message).toMatch(/limit of 1 MB/);
  expect((await failureOf(api.readComputerScript({ path: folder }))).message).toMatch(/could not be read/);
});
