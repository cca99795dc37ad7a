// @vitest-environment happy-dom
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { act, fireEvent, waitFor } from '@testing-library/react';
import { expect, test } from 'vitest';
import { lastFolders } from '../../../renderer/files/open-folder.ts';
import { useNavigation } from '../../../renderer/navigation/navigation-store.ts';
import { changeDraft, useDraft } from '../../../renderer/submit/draft-store.ts';
import { openAsDraft } from '../../../renderer/submit/opening.ts';
import { SubmitView } from '../../../renderer/submit/submit-view.tsx';
import { MAX_PROJECT_BYTES } from '../../../shared/model/code.ts';
import { scratchFolder } from '../../support/folders.ts';
import { connect, reset } from '../support/connect.ts';
import { field, fill, isMarked, press, sees, show } from '../support/page.tsx';

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

async function openForm() {
  reset(useDraft);
  const app = await connect();
  show(<SubmitView />);
  return app;
}

async function open(what, folder, name) {
  lastFolders.set('local', folder);
  await press(`Open ${what}…`);
  await press(name);
  await press('Open');
}

async function submit(app, label = 'Submit to This computer') {
  act(() => void useNavigation.setState({ openJobId: null }));
  await press(label);
  await waitFor(() => expect(useNavigation.getState().openJobId).not.toBeNull());
  return app.ended(await app.show({ id: useNavigation.getState().openJobId }));
}

const PROJECT = {
  'jobdeck.yaml': 'code: .\nlinks: [data]\nresources: { time: 2h, cpus: 1 }\n',
  'jobs/fit.sh': '#!/bin/bash\n#SBATCH --time=5\ncat model.txt data/a.txt; pwd\n',
  'model.txt': 'model\n',
  'data/a.txt': 'data\n',
};

test('a script’s jobdeck.yaml fills the form, the job runs in its own copy, and so would a copy of the job', async () => {
  const [app, folder] = [await openForm(), folderWith(PROJECT)];
  await open('script', join(folder, 'jobs'), 'fit.sh');
  await sees(`${join(folder, 'jobdeck.yaml')} gave defaults for the project folder, links and resources.`);
  expect([field('Walltime').value, field('Slots').value]).toEqual(['5m', '1']);
  await press(/^Its own copy of .*: 3 files/);
  await sees(`Runs in${folder}/jobdeck-runs/fit-`);

  const job = await submit(app);
  expect(await app.log(job)).toMatch(`model\ndata\n${folder}/jobdeck-runs/fit-`);
  expect((await app.show(job)).request).toMatchObject({
    fileName: 'fit.sh',
    source: { side: 'computer', folder: join(folder, 'jobs') },
    resources: { walltimeSeconds: 300, cpus: 1 },
  });
  await act(() => openAsDraft(job));
  await press(/^Files/);
  expect([field('Project folder').value, field('Links').value]).toEqual([folder, 'data']);
});

test('a script from elsewhere loses the project’s defaults, but not what was typed', async () => {
  await openForm();
  act(() => changeDraft({ modules: 'mine' }));
  await open(
    'script',
    folderWith({ 'jobdeck.yaml': 'code: .\nmodules: [theirs]\n', 'a.sh': 'true' }),
    'a.sh',
  );
  await waitFor(() => expect(useDraft.getState().draft.modules).toBe('theirs mine'));
  await open('script', folderWith({ 'jobdeck.yaml': 'colour: red\n', 'b.sh': 'echo second' }), 'b.sh');
  await sees('jobdeck.yaml, line 1');
  expect(useDraft.getState().draft).toMatchObject({ script: 'echo second', modules: 'mine', codeFolder: '' });
});

test('a project is counted once its path is typed, and one that is too large is refused at its field', async () => {
  const [app, folder] = [await openForm(), folderWith({ 'weights/big.bin': '' })];
  truncateSync(join(folder, 'weights/big.bin'), MAX_PROJECT_BYTES + 1);
  await press(/^Give the job its own copy/);
  for (const value of [dirname(folder), folder])
    fireEvent.input(field('Project folder'), { target: { value } });
  fireEvent.blur(field('Project folder'));
  await sees('Its largest parts are weights/');
  expect(isMarked('Project folder')).toBe(true);
  expect(app.calls('previewCode').map(({ code }) => code.folder)).toEqual([folder]);
});

test('a sheet that is opened again keeps the rows to run, and the job knows its path', async () => {
  const [app, folder] = [await openForm(), folderWith({ 'runs.csv': 'n\n1\nbad\n3\n' })];
  await press(/^Sweep/);
  await open('sheet', folder, 'runs.csv');
  await sees('3 rows');
  fill({ 'Rows to run': '2' });
  writeFileSync(join(folder, 'runs.csv'), 'n\n1\nmended\n3\n');
  await open('sheet', folder, 'runs.csv');
  await sees('mended');
  const { request } = await app.show(await submit(app, 'Submit 1 task'));
  expect(request.sweep).toMatchObject({ only: '2', source: { path: join(folder, 'runs.csv') } });
});

const comeBack = () => act(() => void dispatchEvent(new Event('focus')));

test('a script and a sheet that have changed since they were opened stop the job until a version is chosen', async () => {
  const [app, folder] = [await openForm(), folderWith({ 'a.sh': 'echo old $n', 'runs.csv': 'n\n1\n' })];
  await open('script', folder, 'a.sh');
  await waitFor(() => expect(useDraft.getState().draft.fileName).toBe('a.sh'));
  await press(/^Sweep/);
  await open('sheet', folder, 'runs.csv');
  await sees('1 row');
  writeFileSync(join(folder, 'a.sh'), 'echo new $n');
  await press('Submit 1 task');
  await sees('Not submitted: a.sh has changed');
  await press('Use the file');
  await waitFor(() => expect(useDraft.getState().draft.script).toBe('echo new $n'));

  writeFileSync(join(folder, 'runs.csv'), 'n\n1\n2\n');
  comeBack();
  await sees('runs.csv has changed');
  await press('Use the file');
  const job = await submit(app, 'Submit 2 tasks');
  expect([await app.log(job, { task: 1 }), await app.log(job, { task: 2 })]).toEqual(['new 1\n', 'new 2\n']);
  expect(app.calls('submit')).toHaveLength(1);
});

test('an edit in the form is no change of the file, and a copy of the job tells of one', async () => {
  const [app, folder] = [await openForm(), folderWith({ 'a.sh': 'echo file' })];
  await open('script', folder, 'a.sh');
  await waitFor(() => expect(useDraft.getState().draft.fileName).toBe('a.sh'));
  act(() => changeDraft({ script: 'echo form' }));
  const job = await submit(app);
  expect(await app.api.planJobRerun({ id: job.id })).toMatchObject({ differences: [] });

  writeFileSync(join(folder, 'a.sh'), 'echo later');
  expect(await app.api.planJobRerun({ id: job.id })).toMatchObject({
    differences: [{ text: 'a.sh has changed.' }],
    notes: [expect.stringContaining('edits made in the form')],
  });
  await act(() => openAsDraft(job));
  await sees('a.sh has changed');
  await press('Keep the form’s');
  expect(await app.log(await submit(app))).toBe('form\n');
});

test('the form follows jobdeck.yaml, and a faulty one stops the job until it is mended or left out', async () => {
  const [app, folder] = [await openForm(), folderWith(PROJECT)];
  const save = (text) => writeFileSync(join(folder, 'jobdeck.yaml'), text);
  await press(/^Give the job its own copy/);
  fireEvent.input(field('Project folder'), { target: { value: `${folder}/` } });
  fireEvent.blur(field('Project folder'));
  await waitFor(() => expect([field('Walltime').value, field('Links').value]).toEqual(['2h', 'data']));

  save('code: .\nresources: { time: 3h }\n');
  await press('Submit to This computer');
  await sees('Not submitted: jobdeck.yaml has just changed');
  expect([field('Walltime').value, field('Links').value]).toEqual(['3h', '']);

  save('colour: red\n');
  comeBack();
  await sees('jobdeck.yaml, line 1');
  fill({ Name: 'typed' });
  await press('Submit to This computer');
  await sees('Not submitted: jobdeck.yaml cannot be read');
  await press('Do without it');
  const { request } = await app.show(await submit(app));
  expect([request.name, request.code.folder, request.resources]).toEqual(['typed', `${folder}/`, {}]);
});

async function openScriptIn(folder, name) {
  await open('script', folder, name);
  await waitFor(() => expect(useDraft.getState().draft.fileName).toBe(name));
}

test('using the file keeps what was typed, but for a directive that was edited', async () => {
  const script = (cpus, word) => `#!/bin/bash\n#SBATCH --time=5 -c ${cpus}\necho ${word}\n`;
  const [, folder] = [await openForm(), folderWith({ 'a.sh': script(1, 'old') })];
  await openScriptIn(folder, 'a.sh');
  fill({ Walltime: '17m', Slots: '3' });
  writeFileSync(join(folder, 'a.sh'), script(2, 'new'));
  comeBack();
  await sees('a.sh has changed');
  await press('Use the file');
  await waitFor(() => expect([field('Walltime').value, field('Slots').value]).toEqual(['17m', '2']));
});

test('a script that is no UTF-8 any more has changed, and runs as it was only by choice', async () => {
  const [app, folder] = [await openForm(), folderWith({ 'a.sh': 'echo old' })];
  await openScriptIn(folder, 'a.sh');
  writeFileSync(join(folder, 'a.sh'), 'echo café', 'latin1');
  await press('Submit to This computer');
  await sees('Not submitted: a.sh has changed');
  await press('Use the file');
  await sees('is not UTF-8 text');
  await press('Keep the form’s');
  expect(await app.log(await submit(app))).toBe('old\n');
});

test('a sheet that was kept is still followed', async () => {
  const [app, folder] = [await openForm(), folderWith({ 'runs.csv': 'n\n1\n' })];
  await press(/^Sweep/);
  await open('sheet', folder, 'runs.csv');
  await sees('1 row');
  for (const rows of ['n\n2\n', 'n\n3\n']) {
    writeFileSync(join(folder, 'runs.csv'), rows);
    comeBack();
    await sees('runs.csv has changed');
    await press('Keep the form’s');
  }
  const job = await submit(app, 'Submit 1 task');
  expect((await app.api.planJobRerun({ id: job.id })).differences).toHaveLength(1);
});

test('doing without a script’s jobdeck.yaml drops its project folder with its links', async () => {
  const [, folder] = [await openForm(), folderWith(PROJECT)];
  await openScriptIn(join(folder, 'jobs'), 'fit.sh');
  expect(useDraft.getState().draft).toMatchObject({ codeFolder: folder, links: 'data' });
  writeFileSync(join(folder, 'jobdeck.yaml'), 'colour: red\n');
  comeBack();
  await sees('jobdeck.yaml, line 1');
  await press('Do without it');
  expect(useDraft.getState().draft).toMatchObject({ codeFolder: '', links: '' });
});
