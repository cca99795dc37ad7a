// @vitest-environment happy-dom
// The dialogs of single features. They share a file, as loading Mantine takes longer than testing them.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EditorView } from '@codemirror/view';
import { notificationsStore } from '@mantine/notifications';
import { act, fireEvent, screen, waitFor, within } from '@testing-library/react';
import { beforeEach, describe, expect, test } from 'vitest';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { ActivityView } from '../../../renderer/activity/activity-view.tsx';
import { StandingDialog } from '../../../renderer/allocations/standing-dialog.tsx';
import { showStanding } from '../../../renderer/allocations/standing.ts';
import { useClusters } from '../../../renderer/clusters/clusters-store.ts';
import { DiffDialog, showDiff } from '../../../renderer/code/diff-dialog.tsx';
import { FilesView } from '../../../renderer/files/files-view.tsx';
import { lastFolders } from '../../../renderer/files/open-folder.ts';
import { useNavigation } from '../../../renderer/navigation/navigation-store.ts';
import { SessionDialog } from '../../../renderer/sessions/session-dialog.tsx';
import { useLastSessions } from '../../../renderer/sessions/session-form.ts';
import { useDraft } from '../../../renderer/submit/draft-store.ts';
import { draftSchema } from '../../../renderer/submit/draft.ts';
import { WhereButton } from '../../../renderer/submit/where-dialog.tsx';
import { problem } from '../../../shared/model/failure.ts';
import { scratchFolder } from '../../support/folders.ts';
import { connect, reset } from '../support/connect.ts';
import {
  button,
  dialog,
  dialogCloses,
  field,
  fill,
  isMarked,
  press,
  sees,
  show,
  tick,
} from '../support/page.tsx';

const toasts = () => notificationsStore.getState().notifications.map(({ title }) => title);

beforeEach(() => reset(useDraft, useLastSessions));
beforeEach(() => notificationsStore.setState((state) => ({ ...state, notifications: [], queue: [] })));

describe('the session dialog', () => {
  async function open(standIns) {
    const app = await connect({ standIns });
    useNavigation.setState({ dialog: 'session' });
    const page = show(<SessionDialog />);
    await sees('Start session');
    return { app, page };
  }
  const closes = () => waitFor(() => expect(useNavigation.getState().dialog).toBeNull());

  test('starts one session as typed, shows its job, and offers the same next time', async () => {
    const { app, page } = await open();
    const workdir = scratchFolder();
    fill({ Time: '10m', 'Working folder': workdir });
    fireEvent.submit(field('Time').form);
    fireEvent.submit(field('Time').form);
    await closes();
    const job = await app.show({ id: useNavigation.getState().openJobId });
    await app.api.cancelJobs({ ids: [job.id] });
    await app.ended(job);
    expect(job).toMatchObject({ name: 'shell', workdir, limitSeconds: 600, session: { opens: 'shell' } });
    expect(app.calls('checkRequest')).toHaveLength(1);

    page.unmount();
    show(<SessionDialog />);
    await sees('Start session');
    expect([field('Time').value, field('Working folder').value]).toEqual(['10m', workdir]);
  });

  test('a field that cannot be read, an error of the checks and a refusal each keep what was typed', async () => {
    const { app } = await open();
    const workdir = join(scratchFolder(), 'missing');
    fill({ Time: 'long', 'Working folder': workdir });
    await press('Start session');
    await waitFor(() => expect([isMarked('Time'), field('Time').value]).toEqual([true, 'long']));
    fill({ Time: '10m' });
    await press('Start session');
    await sees('Not started.');
    expect(app.calls('submit')).toEqual([]);
    await press('Start anyway');
    await waitFor(() => expect(isMarked('Working folder')).toBe(true));
    expect(app.calls('submit')).toHaveLength(1);
    expect([field('Time').value, field('Working folder').value]).toEqual(['10m', workdir]);
    expect([useNavigation.getState().dialog, useLastSessions.getState().forms]).toEqual(['session', {}]);
  });

  test('what was typed goes along to another kind, and into the full form', async () => {
    const { app } = await open();
    fill({ Time: '2h' });
    await press(/^TensorBoard/);
    fill({ 'Folder of the runs': 'logs' });
    await press('Open in the full form');
    await closes();
    const { draft } = useDraft.getState();
    expect(draft).toMatchObject({ typed: { walltimeSeconds: '2h' }, session: { program: 'tensorboard' } });
    expect(JSON.stringify(draft)).toContain('"LOGDIR":"logs"');
    expect([useNavigation.getState().view, app.calls('submit')]).toEqual(['submit', []]);
  });
});

describe('the comparison of places', () => {
  const place = (cluster, queue, seconds, more) => ({
    cluster,
    queue,
    fit: 'yes',
    obstacles: [],
    doubts: [],
    kept: {},
    free: null,
    pastWaits: null,
    cost: null,
    estimateSeconds: seconds,
    wait: { seconds, basis: 'estimate' },
    ...more,
  });
  const PLACES = {
    nova: [place('nova', 'batch', 7200, { isCurrent: true })],
    orion: [
      place('orion', 'short', 0),
      place('orion', 'tiny', 0, { fit: 'no', obstacles: ['Too long for it.'] }),
    ],
  };

  /** Both clusters are stand-ins. Those in `down` answer only after a sign-in. */
  async function open(typed, down = new Set()) {
    const standIns = {
      readFields: (input) => app.api.readFields({ ...input, cluster: 'local' }),
      signIn: ({ cluster }) => down.delete(cluster),
      comparePlaces: ({ cluster, request }) => {
        if (down.has(cluster)) throw problem('refused', `${cluster} is not connected.`, 'Sign in.');
        const askedAt = new Date().toISOString();
        return { askedAt, request, leftBehind: [], notes: [], caveats: [], places: PLACES[cluster] };
      },
    };
    const app = await connect({ standIns });
    const clusters = ['nova', 'orion'].map((name) => ({ name, scheduler: slurm.info, link: 'disconnected' }));
    useClusters.setState({ clusters: [await app.cluster('local'), ...clusters] });
    useDraft.setState({
      draft: draftSchema.parse({ cluster: 'nova', script: '#!/bin/bash\ntrue\n', typed }),
    });
    show(<WhereButton cluster={clusters[0]} />);
    await press('Where would it start soonest?');
    return app;
  }

  test('asks each cluster once, and moves the draft to the soonest place with what was typed', async () => {
    const app = await open({ walltimeSeconds: '2h', queue: 'batch' });
    await sees('Soonest: short on orion.');
    await sees('Too long for it.');
    expect(button('Move here: tiny on orion')).toBeUndefined();
    await press('Move to short on orion');
    expect(dialog()).toBeNull();
    expect(useDraft.getState().draft).toMatchObject({
      cluster: 'orion',
      typed: { walltimeSeconds: '2h', queue: 'short' },
    });
    const request = { resources: { walltimeSeconds: 7200 } };
    expect(app.calls('comparePlaces')).toMatchObject(
      ['nova', 'orion'].map((cluster) => ({ cluster, from: 'nova', request })),
    );
  });

  test('a cluster that fails hides no other, and is asked again after a sign-in', async () => {
    const app = await open({}, new Set(['orion']));
    await sees('orion is not connected.');
    await sees('Soonest: batch on nova.');
    expect([button(/^Move/), app.calls('signIn')]).toEqual([undefined, []]);
    await press('Sign in to orion');
    await sees('Soonest: short on orion.');
    expect(app.calls('comparePlaces').map(({ cluster }) => cluster)).toEqual(['nova', 'orion', 'orion']);
  });

  test('a field that cannot be read is named, and no cluster is asked', async () => {
    const app = await open({ walltimeSeconds: 'long' });
    await sees('“long” could not be read.');
    expect(app.calls('comparePlaces')).toEqual([]);
  });
});

describe('the diff dialog', () => {
  const lines = () =>
    [...dialog().querySelectorAll('.diff-line')].map((line) =>
      [...line.children].map((cell) => cell.textContent),
    );

  test('shows a job against its script as it is now, with line numbers, and reads it anew each time', async () => {
    const app = await connect();
    const folder = scratchFolder();
    const request = { fileName: 'run.sh', source: { side: 'computer', folder } };
    const { id } = await app.ended(await app.submit('local', 'true\necho one\n', request));
    writeFileSync(join(folder, 'run.sh'), 'true\necho two\necho three\n');
    showDiff({ from: id });
    show(<DiffDialog />);
    await sees('1 file differs.');
    expect(dialog().textContent).toContain('only the scripts were compared');
    expect(lines().slice(1)).toEqual([
      ['1', '1', ' ', 'true'],
      ['2', '', '-', 'echo one'],
      ['', '2', '+', 'echo two'],
      ['', '3', '+', 'echo three'],
    ]);

    fireEvent.keyDown(dialog(), { key: 'Escape' });
    await dialogCloses();
    writeFileSync(join(folder, 'run.sh'), 'true\necho one\n');
    act(() => showDiff({ from: id }));
    await sees('There is no difference.');
  });

  test('a comparison that fails says why', async () => {
    const app = await connect();
    const { id } = await app.ended(await app.submit('local', 'true'));
    showDiff({ from: id, to: `${id}@7` });
    show(<DiffDialog />);
    expect((await screen.findByRole('alert')).textContent).toContain(`There is no version ${id}@7.`);
  });
});

describe('allocations and disk', () => {
  async function open(page, standIns) {
    const app = await connect({ standIns });
    await app.api.signIn({ cluster: 'local' });
    await waitFor(() => expect(useClusters.getState().clusters[0].link).toBe('connected'));
    showStanding('local', page);
    show(<StandingDialog />);
    return app;
  }

  test('a refused grant keeps what was typed, and a saved one is removed only after a question', async () => {
    const app = await open('hours');
    await press('Enter a grant');
    // The page’s switch has the same label.
    const hours = within(screen.getByLabelText('Grant')).getByLabelText('Hours');
    fireEvent.change(hours, { target: { value: '5000' } });
    fill({ 'First day': '2026-06-01', 'Last day': '2026-01-31' });
    await press('Save the grant');
    await screen.findByRole('alert');
    expect([isMarked('Last day'), hours.value]).toEqual([true, '5000']);
    fill({ 'Last day': '2026-12-31' });
    await press('Save the grant');
    await press('Remove the grant');
    await sees('Remove this grant?');
    const grants = async () => (await app.api.listAllocations({ cluster: 'local' })).allocations;
    expect(await grants()).toMatchObject([
      { limitHours: 5000, period: { firstDay: '2026-06-01', lastDay: '2026-12-31' } },
    ]);
    await press('Remove');
    await waitFor(() => expect(button('Remove the grant')).toBeUndefined());
    expect(await grants()).toEqual([]);
  });

  test('a folder is added to the disks, and taken off again', async () => {
    await open('disk');
    const path = scratchFolder();
    await screen.findByLabelText('Another folder');
    fill({ 'Another folder': ` ${path} ` });
    await press('Add');
    await waitFor(() => expect(field('Another folder').value).toBe(''));
    await press(`No longer show ${path}`);
    await waitFor(() => expect(dialog().textContent).not.toContain(path));
  });

  test('what is being typed stays when the connection is lost', async () => {
    const app = await open('hours');
    await press('Enter a grant');
    fill({ Account: 'physics' });
    const local = await app.cluster('local');
    act(() => useClusters.setState({ clusters: [{ ...local, link: 'disconnected' }] }));
    await sees('Connect and read');
    expect(field('Account').value).toBe('physics');
  });

  test('signs in only on request, and tells when that fails', async () => {
    // A stand-in, as this computer needs no sign-in.
    const signIn = () => Promise.reject(problem('refused', 'The password was refused.', 'Try again.'));
    const app = await open('hours', { signIn });
    await sees('Enter a grant');
    expect(app.calls('signIn')).toEqual([]);
    await press('Read again');
    await waitFor(() => expect(toasts()).toEqual(['The password was refused.']));
  });
});

async function openFolder(files, standIns) {
  const app = await connect({ standIns });
  const folder = scratchFolder();
  mkdirSync(join(folder, 'data'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  lastFolders.set('local', folder);
  show(<FilesView />);
  await screen.findByLabelText('Measure data');
  return { app, folder, read: (name) => readFileSync(join(folder, name), 'utf8') };
}

describe('the name dialog', () => {
  test('makes a folder, but none whose name leads elsewhere', async () => {
    const { app, folder } = await openFolder({});
    await press('New folder…');
    expect(button('Make folder').disabled).toBe(true);
    fill({ Name: 'data/new' });
    await press('Make folder');
    await sees('A name cannot hold a slash');
    expect(app.calls('makeFolder')).toEqual([]);
    fill({ Name: 'new runs' });
    await press('Make folder');
    await dialogCloses();
    await screen.findByLabelText('Choose new runs');
    expect(existsSync(join(folder, 'new runs'))).toBe(true);
  });

  test('a name that is taken is refused and stays to be corrected', async () => {
    const { folder, read } = await openFolder({ 'a.txt': 'one', 'b.txt': 'two' });
    tick('Choose a.txt');
    await press('Rename…');
    expect([field('Name').value, button('Rename').disabled]).toEqual(['a.txt', true]);
    fill({ Name: 'b.txt' });
    await press('Rename');
    await waitFor(() => expect([isMarked('Name'), field('Name').value]).toEqual([true, 'b.txt']));
    fill({ Name: 'c.txt' });
    await waitFor(() => expect(isMarked('Name')).toBe(false));
    await press('Rename');
    await dialogCloses();
    expect(readdirSync(folder).toSorted()).toEqual(['b.txt', 'c.txt', 'data']);
    expect([read('b.txt'), read('c.txt')]).toEqual(['two', 'one']);
  });
});

describe('the file dialog', () => {
  const editor = async () => EditorView.findFromDOM(await screen.findByLabelText('Text of the file'));
  /** Through the editor's own interface, as happy-dom cannot type into CodeMirror. */
  async function edit(name, insert) {
    await press(name);
    tick('Edit');
    const view = await editor();
    // It also reports a change of selection in the middle of an update, which a browser never does.
    view.contentDOM.blur();
    act(() => view.dispatch({ changes: { from: 0, insert } }));
  }

  test('changes that were not saved are there when the file is opened again, and are saved on request', async () => {
    const { read } = await openFolder({ 'a.txt': 'one\r\n' });
    await edit('a.txt', 'no. ');
    await press('Close');
    expect([dialog(), toasts()]).toEqual([null, ['Your changes to a.txt are not saved.']]);
    await press('a.txt');
    expect([(await editor()).state.sliceDoc(), read('a.txt')]).toEqual(['no. one\r\n', 'one\r\n']);
    await press('Save');
    await sees('Saved');
    expect(read('a.txt')).toBe('no. one\r\n');
  });

  test('what another program wrote meanwhile is replaced only after a question', async () => {
    const { folder, read } = await openFolder({ 'a.txt': 'one' });
    await edit('a.txt', 'my ');
    writeFileSync(join(folder, 'a.txt'), 'theirs');
    await press('Save');
    await press('Save mine anyway…');
    await sees('Replace the other change?');
    expect(read('a.txt')).toBe('theirs');
    await press('Replace it');
    await sees('Saved');
    expect(read('a.txt')).toBe('my one');
  });

  test('a file that has gone is not offered as an empty one to edit', async () => {
    const { folder } = await openFolder({ 'a.txt': 'one' });
    rmSync(join(folder, 'a.txt'));
    await press('a.txt');
    tick('Edit');
    await waitFor(() => expect(dialog().textContent).toContain(join(folder, 'a.txt')));
    expect(button('Save')).toBeUndefined();
  });
});

describe('a folder’s size', () => {
  test('is measured on request, forgotten when the folder is read again, and a failure is told', async () => {
    const { app, folder } = await openFolder({ 'data/reads': 'x'.repeat(50_000) });
    await press('Measure data');
    await screen.findByTitle('Click to measure it again.');
    await press('Read again');
    await screen.findByLabelText('Measure data');
    await waitFor(() => expect(button('Open a terminal here')).toBeDefined());
    expect(app.calls('folderSize')).toEqual([{ cluster: 'local', path: join(folder, 'data') }]);
    rmSync(join(folder, 'data'), { recursive: true });
    await press('Measure data');
    await waitFor(() => expect(toasts()).toHaveLength(1));
    await screen.findByLabelText('Measure data');
  });

  test('that is still being measured outlasts a new reading of the folder', async () => {
    // A stand-in for a slow file system.
    const { promise, resolve } = Promise.withResolvers();
    const { folder } = await openFolder({}, { folderSize: () => promise });
    await press('Measure data');
    await screen.findByLabelText('Measuring data');
    writeFileSync(join(folder, 'late.txt'), '');
    await press('Read again');
    await sees('late.txt');
    resolve({ bytes: 512, isPartial: true });
    await sees('≥ 512 B');
  });
});

test('an entry of the activity opens the command that ran', async () => {
  const app = await connect();
  const path = join(scratchFolder(), 'made');
  await app.api.makeFolder({ cluster: 'local', path });
  show(<ActivityView />);
  await press('Make a folder');
  await waitFor(() => expect(dialog().textContent).toContain(path));
});
