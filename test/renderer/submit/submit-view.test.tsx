// @vitest-environment happy-dom
import { existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { act, cleanup, fireEvent, screen, waitFor } from '@testing-library/react';
import { expect, test } from 'vitest';
import { useNavigation } from '../../../renderer/navigation/navigation-store.ts';
import {
  changeDraft,
  saveDraftNow,
  startBlankDraft,
  startNewJob,
  useDraft,
} from '../../../renderer/submit/draft-store.ts';
import { openDropped } from '../../../renderer/submit/opening.ts';
import { SubmitView } from '../../../renderer/submit/submit-view.tsx';
import { templateFileText } from '../../../shared/model/template.ts';
import { scratchFolder } from '../../support/folders.ts';
import { connect, reset } from '../support/connect.ts';
import {
  button,
  dialogCloses,
  field,
  fill,
  isMarked,
  press,
  rowsOf,
  sees,
  show,
  tick,
} from '../support/page.tsx';

const NO_OP = '#!/bin/bash\ntrue\n';
const SUBMIT = 'Submit to This computer';

/** The script goes through the store, as happy-dom cannot type into CodeMirror. */
async function openForm(script, options) {
  reset(useDraft);
  const app = await connect(options);
  if (script) changeDraft({ script });
  show(<SubmitView />);
  return app;
}

async function submitted(app) {
  await waitFor(() => expect(useNavigation.getState().openJobId).not.toBeNull());
  return app.show({ id: useNavigation.getState().openJobId });
}

test('a job runs with what each panel holds, and its draft goes', async () => {
  const app = await openForm('echo "$1|$MARK" | tee out.txt');
  const workdir = scratchFolder();
  fill({ Name: 'greet', 'Working folder': workdir, Walltime: '90' });
  await sees('(read as minutes)');
  await press(/^Environment/);
  await press('Add a variable');
  fill({ Arguments: 'two words', 'Name of variable 1': 'MARK', 'Value of variable 1': '$(x)' });
  await press(/^Files/);
  fill({ 'Declared outputs': 'out.txt' });
  await sees('Draft saved');
  await press(SUBMIT);
  const job = await submitted(app);
  expect(job).toMatchObject({
    name: 'greet',
    workdir,
    limitSeconds: 5400,
    request: { outputs: ['out.txt'] },
  });
  await app.ended(job);
  expect(await app.log(job)).toBe('two words|$(x)\n');
  expect(await app.api.listDrafts({})).toEqual([]);
});

test('a field that cannot be read is marked as it is typed, and stops the submission', async () => {
  const app = await openForm(NO_OP);
  await sees('No problems found');
  fill({ Walltime: 'soon' });
  await waitFor(() => expect(isMarked('Walltime')).toBe(true));
  await press(SUBMIT);
  await waitFor(() => expect(screen.getByRole('alert').textContent).toContain('“soon” could not be read.'));
  expect(app.calls('submit')).toEqual([]);
  fill({ Walltime: '5m' });
  await sees('No problems found');
  expect(isMarked('Walltime')).toBe(false);
});

test('a directive fills its field until something is typed over it, and typing asks no cluster', async () => {
  const app = await openForm('#!/bin/bash\n#SBATCH --time=5\ntrue\n');
  await waitFor(() => expect(field('Walltime').value).toBe('5m'));
  fill({ Walltime: '1h' });
  await sees('The script says 5m');
  await waitFor(() => expect(app.calls('checkRequest').at(-1).request.resources.walltimeSeconds).toBe(3600));
  expect(app.calls('checkRequest').filter(({ askCluster }) => askCluster)).toEqual([]);
  await press('Dry run');
  await sees('The folders were looked for.');
});

test('a missing working folder is made only when the user says so', async () => {
  const app = await openForm(NO_OP);
  const workdir = join(scratchFolder(), 'new');
  fill({ 'Working folder': workdir });
  await press(SUBMIT);
  await sees('Create it and submit');
  expect(existsSync(workdir)).toBe(false);
  await press('Create it and submit');
  expect(await app.ended(await submitted(app))).toMatchObject({ state: 'succeeded', workdir });
});

test('two presses of Submit make one job', async () => {
  const app = await openForm(NO_OP);
  fireEvent.click(button(SUBMIT));
  fireEvent.keyDown(document.body, { key: 'Enter', code: 'Enter', ctrlKey: true });
  await app.ended(await submitted(app));
  expect(app.calls('submit')).toHaveLength(1);
});

test('a grid shows its rows, and trying the first three keeps the draft', async () => {
  const app = await openForm('echo "$rate $seed"');
  await press(/^Sweep/);
  tick('Grid');
  fill({ Parameters: 'rate = 0.1, 0.01\nseed = 1..2' });
  expect(rowsOf('Rows').map((cells) => cells.join(' '))).toEqual([
    '1 0.1 1',
    '2 0.1 2',
    '3 0.01 1',
    '4 0.01 2',
  ]);
  expect(button('Submit 4 tasks')).toBeDefined();
  await press('Try the first 3');
  expect((await app.ended(await submitted(app))).taskCounts).toEqual({ succeeded: 3 });
  expect(field('Parameters').value).toContain('rate');
});

test('the exact submission follows the form', async () => {
  await openForm('echo first');
  await press('Exact submission');
  const script = () => screen.getByLabelText('Your script').textContent;
  await waitFor(() => expect(script()).toContain('echo first'));
  act(() => changeDraft({ script: 'echo second' }));
  await waitFor(() => expect(script()).toContain('echo second'));
});

test('an earlier run of the same name suggests a walltime', async () => {
  const app = await openForm(NO_OP);
  await app.ended(await app.submit('local', 'true', { name: 'again' }));
  fill({ Name: 'again' });
  await press(/^Use \d/);
  expect(field('Walltime').value).toMatch(/^\d+m$/);
  fill({ Name: 'never run' });
  await waitFor(() => expect(button(/^Use \d/)).toBeUndefined());
});

test('a script is opened from a file', async () => {
  writeFileSync(join(process.env.HOME, 'fit.sh'), '#!/bin/bash\necho fitted\n');
  await openForm();
  await press('Open script…');
  await press('fit.sh');
  await press('Open');
  await sees('echo fitted');
  expect(field('Name').placeholder).toBe('fit.sh');
});

test('a draft is set aside, opened again, and deleted only after a question', async () => {
  const app = await openForm();
  fill({ Name: 'half done' });
  await press('Drafts');
  await press('Start a blank job');
  expect(field('Name').value).toBe('');
  await press('Drafts');
  await press(/^half done/);
  await waitFor(() => expect(field('Name').value).toBe('half done'));
  await press('Drafts');
  await press('Delete this draft…');
  expect(await app.api.listDrafts({})).toHaveLength(1);
  await press('Delete draft');
  await expect.poll(() => app.api.listDrafts({})).toEqual([]);
});

test('a new page opens the form with the last draft', async () => {
  await connect();
  reset(useDraft);
  changeDraft({ script: 'echo kept' });
  await saveDraftNow();
  reset(useDraft);
  startNewJob(null);
  await expect.poll(() => useNavigation.getState().view).toBe('submit');
  expect(useDraft.getState()).toMatchObject({ draft: { script: 'echo kept' }, saving: 'saved' });
});

test('a lost engine loses no typing, and the checks resume when it is back', async () => {
  const app = await openForm(NO_OP);
  await sees('No problems found');
  await app.disconnect();
  fill({ Name: 'typed meanwhile' });
  await sees('The draft could not be saved.');
  await sees('1 error');
  await connect({ folder: app.folder });
  await sees('No problems found');
  expect(field('Name').value).toBe('typed meanwhile');
});

test('a form is saved as a template, which asks for its parameter and can be removed', async () => {
  const app = await openForm('echo "$READS"');
  await press('Templates');
  await press('Save the form as a template…');
  await press('Add a parameter');
  fill({ 'Template name': 'Count', 'Variable of parameter 1': 'READS', 'Default of parameter 1': 'a.fq' });
  await press('Save template');
  await press('Use Count');
  await dialogCloses();
  expect(field('READS').value).toBe('a.fq');
  fill({ READS: 'b.fq' });
  await press(SUBMIT);
  expect(await app.log(await app.ended(await submitted(app)))).toBe('b.fq\n');

  await press('Templates');
  await press('Remove Count');
  await press('Remove template');
  await waitFor(() => expect(button('Use Count')).toBeUndefined());
  expect(button('Use Serial')).toBeDefined();
});

test('an imported template never replaces one, and a file that is none is refused', async () => {
  const app = await openForm();
  const serial = (await app.api.listTemplates({})).find(({ name }) => name === 'Serial');
  const choose = (text) =>
    fireEvent.change(field('Template file'), { target: { files: [new File([text], 'mine.json')] } });
  await press('Templates');
  await waitFor(() => expect(button('Use Serial')).toBeDefined());
  choose(templateFileText(serial));
  await waitFor(() => expect(button('Use Serial 2')).toBeDefined());
  choose('{');
  expect((await screen.findByRole('alert')).textContent).toContain('mine.json');
});

const titles = async (app) => (await app.api.listDrafts({})).map(({ title }) => title);

/** The missing folder may be found before or after the engine has answered. Here the page always learns of it after. */
async function withInputAndNoFolder(standIns = {}) {
  const app = await openForm('cat in.txt', { standIns });
  standIns.submit = async (input) => ({ ...(await app.api.submit(input)), refusal: null });
  const [from, workdir] = [join(scratchFolder(), 'in.txt'), join(scratchFolder(), 'new')];
  writeFileSync(from, 'data\n');
  act(() => changeDraft({ uploads: [{ from, to: '' }], typed: { name: 'late', workdir } }));
  return app;
}

test('a refusal that comes after the form was left brings the draft back', async () => {
  const app = await withInputAndNoFolder();
  await press(SUBMIT);
  const refused = await submitted(app);
  await press('Create it and submit');
  await waitFor(() => expect(useNavigation.getState().openJobId).not.toBe(refused.id));
  expect(await app.log(await app.ended(await submitted(app)))).toBe('data\n');
  expect(await titles(app)).toEqual([]);
});

test('a refused draft is there with its refusal after a restart', async () => {
  const first = await withInputAndNoFolder({ showJob: () => new Promise(() => {}) });
  await press(SUBMIT);
  await first.ended(await submitted(first));
  expect(field('Name').value).toBe('');
  cleanup();
  await first.disconnect();

  reset(useDraft, useNavigation);
  const app = await connect({ folder: first.folder });
  startNewJob(null);
  show(<SubmitView />);
  await press('Create it and submit');
  expect(await app.ended(await submitted(app))).toMatchObject({ name: 'late', state: 'succeeded' });
});

test('opening a script keeps a typed one under Drafts, but not one that was only opened', async () => {
  const app = await openForm('echo typed');
  for (const name of ['one.sh', 'two.sh']) {
    await act(() => openDropped([new File([`echo from ${name}\n`], name)]));
    await sees(`echo from ${name}`);
  }
  await expect.poll(() => titles(app)).toEqual(['two.sh', 'echo typed']);
});

test('two pages with the same draft keep what each typed, and its sheet', async () => {
  const app = await openForm('echo both');
  const sheet = { title: 'a.csv', columns: ['a'], rows: [['1']], notes: [] };
  act(() => changeDraft({ sheet }));
  await saveDraftNow();
  const firstPage = useDraft.getState();
  cleanup();

  reset(useDraft);
  startNewJob(null);
  await expect.poll(() => useDraft.getState().draft.script).toBe('echo both');
  changeDraft({ script: 'echo second' });
  await saveDraftNow();
  useDraft.setState(firstPage, true);
  changeDraft({ script: 'echo first' });
  await saveDraftNow();

  const drafts = await Promise.all((await app.api.listDrafts({})).map(({ id }) => app.api.readDraft({ id })));
  expect(drafts).toMatchObject([
    { script: 'echo first', sheet },
    { script: 'echo second', sheet },
  ]);
});

test('a draft that was set aside while the engine was away is saved when it is back', async () => {
  const first = await openForm();
  await first.disconnect();
  fill({ Name: 'set aside' });
  act(startBlankDraft);
  const app = await connect({ folder: first.folder });
  await saveDraftNow();
  expect(await titles(app)).toEqual(['set aside']);
});

test('a draft for a removed cluster goes nowhere until another is chosen', async () => {
  await openForm('echo kept');
  act(() => changeDraft({ cluster: 'nova' }));
  await sees('This draft is for nova, which has been removed');
  expect(button(SUBMIT)).toBeUndefined();
  await press('This computer');
  await sees('echo kept');
});

test('a template keeps the folder that the form showed, and its description when it is replaced', async () => {
  const app = await openForm(NO_OP);
  await app.api.saveTemplate({ template: { name: 'Fit', description: 'Ours', request: { script: 'old' } } });
  const folder = scratchFolder();
  act(() => changeDraft({ source: { side: 'computer', folder } }));
  await waitFor(() => expect(field('Working folder').placeholder).toBe(folder));
  await press('Templates');
  await press('Save the form as a template…');
  fill({ 'Template name': 'fit' });
  await press('Replace template');
  await expect
    .poll(async () => (await app.api.listTemplates({}))[0])
    .toMatchObject({ description: 'Ours', request: { script: NO_OP, workdir: `~/${basename(folder)}` } });
});

test('a sweep over a template’s parameter takes its place, in plain view', async () => {
  const app = await openForm('echo "$N"');
  const parameters = [{ name: 'N', default: '', choices: [], required: true }];
  act(() => changeDraft({ parameters, sweepKind: 'grid', grid: 'N = 1..2' }));
  expect(field('N').placeholder).toBe('Set by the sweep');
  await press('Submit 2 tasks');
  expect((await submitted(app)).request.environment).toEqual([]);
});
