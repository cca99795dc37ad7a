// @vitest-environment happy-dom
// The dialogs that open above any view. They share a file, as loading Mantine takes longer than testing them.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { act, fireEvent, screen, waitFor } from '@testing-library/react';
import { userEvent } from '@testing-library/user-event';
import { describe, expect, test, vi } from 'vitest';
import { ClusterDialog } from '../../../renderer/clusters/cluster-dialog.tsx';
import { openClusterDialog, useClusters } from '../../../renderer/clusters/clusters-store.ts';
import { pickPaths } from '../../../renderer/files/file-picker.tsx';
import { openDialog } from '../../../renderer/jobs/dialog-store.ts';
import { JobActions } from '../../../renderer/jobs/job-actions.tsx';
import { JobDialogs } from '../../../renderer/jobs/job-dialogs.tsx';
import { useNavigation } from '../../../renderer/navigation/navigation-store.ts';
import { PromptDialog } from '../../../renderer/prompts/prompt-dialog.tsx';
import { ask } from '../../../renderer/prompts/prompts-store.ts';
import { AppButtons } from '../../../renderer/shell/app-buttons.tsx';
import { AppDialogs } from '../../../renderer/shell/app-dialogs.tsx';
import { problem } from '../../../shared/model/failure.ts';
import { scratchFolder } from '../../support/folders.ts';
import { connect } from '../support/connect.ts';
import {
  button,
  dialog,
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

const endedJob = async (app, script, request) => app.ended(await app.submit('local', script, request));

describe('the cluster dialog', () => {
  const open = (cluster) => {
    openClusterDialog(cluster);
    show(<ClusterDialog />);
  };

  test('suggests a name, and keeps what was typed when a field cannot be read', async () => {
    const app = await connect({ standIns: { addCluster: vi.fn() } });
    open(null);
    fill({ Host: 'ssh ada@login1.nova.invalid', Port: 'abc' });
    expect(field('Name in Jobdeck').placeholder).toBe('nova');
    await press('Connect');
    await sees('“abc” could not be read.');
    await waitFor(() => expect([isMarked('Port'), field('Port').value]).toEqual([true, 'abc']));
    expect(button('Connection options').getAttribute('aria-expanded')).toBe('true');
    expect(app.calls('addCluster')).toEqual([]);
  });

  test('adds a cluster and shows its jobs, and removes it only after a question', async () => {
    const app = await connect();
    open(null);
    tick('The scheduler is on this computer: use no SSH');
    fill({ Scheduler: 'direct', 'Name in Jobdeck': 'bench', Slots: '3' });
    await press('Connect');
    await dialogCloses();
    expect(useNavigation.getState().cluster).toBe('bench');
    const added = await app.cluster('bench');
    expect(added.settings.maxActiveJobs).toBe(3);

    act(() => openClusterDialog(added));
    await press('Remove…');
    await sees('Remove bench?');
    expect(app.calls('removeCluster')).toEqual([]);
    await press('Remove cluster');
    await waitFor(() => expect(useClusters.getState().clusters.map(({ name }) => name)).toEqual(['local']));
  });

  test('shows the values of the cluster that it has turned to, and Cancel stops its login', async () => {
    const app = await connect({ standIns: { updateCluster: () => new Promise(() => {}) } });
    const local = await app.cluster('local');
    open(local);
    fill({ Slots: '3' });
    act(() =>
      openClusterDialog({ ...local, name: 'other', settings: { ...local.settings, maxActiveJobs: 7 } }),
    );
    expect(field('Slots').value).toBe('7');
    await press('Save');
    await press('Cancel');
    expect(app.calls('stopConnecting')).toEqual([{ cluster: 'other' }]);
  });

  test('saves the limits of this computer, which cannot be removed', async () => {
    const app = await connect();
    open(await app.cluster('local'));
    expect(button('Remove…')).toBeUndefined();
    fill({ 'Run-time limit': '2h', 'Output limit': '1G' });
    await press('Save');
    await dialogCloses();
    expect((await app.cluster('local')).settings.guards).toEqual({ maxRunSeconds: 7200, maxOutputMb: 1024 });
  });
});

describe('prompts', () => {
  const HOST_KEY = { kind: 'host-key', host: 'nova', keyType: 'ssh-ed25519', fingerprint: 'SHA256:abc' };
  const questions = [
    { text: 'Password:', echo: false },
    { text: '1. Push\n2. Call\nOption:', echo: true },
  ];
  const SECRET = { kind: 'secret', title: 'Sign in to nova', instructions: '', questions, canKeep: true };
  const { signal } = new AbortController();

  test('come one at a time, and a password is hidden and kept only on request', async () => {
    const answers = [ask(HOST_KEY, signal), ask(SECRET, signal), ask(SECRET, signal)];
    show(<PromptDialog />);
    expect(dialog().textContent).toContain('SHA256:abc');
    expect(document.body.textContent).not.toContain('Sign in to nova');
    await press('Trust this host');
    expect([field('Password').type, field('Option').type]).toEqual(['password', 'text']);
    fill({ Password: 'first', Option: '1' });
    await press('Continue');
    expect(field('Password').value).toBe('');
    tick('Keep it in this computer’s keychain');
    await press('Continue');
    expect(await Promise.all(answers)).toEqual([
      { answers: [] },
      { answers: ['first', '1'], keep: false },
      { answers: ['', ''], keep: true },
    ]);
  });

  test('a stray Enter trusts no host', async () => {
    const answer = ask(HOST_KEY, signal);
    show(<PromptDialog />);
    await waitFor(() => expect(document.activeElement.tagName).toBe('BUTTON'));
    await userEvent.keyboard('{Enter}');
    expect(await answer).toBeNull();
  });

  test('one that is withdrawn goes', async () => {
    const withdrawn = new AbortController();
    const answer = ask({ kind: 'notice', title: 'Confirm user presence' }, withdrawn.signal);
    show(<PromptDialog />);
    await sees('Touch your security key');
    act(() => withdrawn.abort());
    expect([await answer, dialog()]).toEqual([null, null]);
  });
});

describe('job dialogs', () => {
  test('deleting asks first, and going back deletes nothing', async () => {
    const app = await connect();
    const job = await endedJob(app, 'true');
    show(<JobActions jobs={[job]} />);
    await press('More actions');
    await press('Delete');
    await waitFor(() => expect(document.activeElement.textContent).toBe('Go back'));
    await press('Go back');
    expect([dialog(), app.calls('deleteJobs')]).toEqual([null, []]);
    await press('More actions');
    await press('Delete');
    await press('Delete 1 job');
    await expect.poll(() => app.api.listJobs({})).toEqual([]);
  });

  test('cancelling a job that has started asks first', async () => {
    const app = await connect();
    const job = await app.submit('local', 'sleep 600', { name: 'train' });
    await app.reaches(job, { state: 'running' });
    show(<JobActions jobs={[await app.show(job)]} />);
    await press('Cancel');
    await sees('Cancel train?');
    expect(app.calls('cancelJobs')).toEqual([]);
    await press('Cancel 1 job');
    await app.reaches(job, { state: 'cancelled' });
  });

  test('tagging several jobs leaves the tags that only some have', async () => {
    const app = await connect();
    const jobs = await Promise.all([endedJob(app, 'true'), endedJob(app, 'true')]);
    await app.api.annotateJobs({ ids: [jobs[0].id], tags: ['both', 'own'] });
    await app.api.annotateJobs({ ids: [jobs[1].id], tags: ['both'] });
    const current = () => Promise.all(jobs.map(app.show));
    openDialog({ kind: 'tags', jobs: await current() });
    show(<JobDialogs />);
    await userEvent.type(field('Tags'), '{Backspace}new,');
    await press('Save tags');
    await dialogCloses();
    expect((await current()).map(({ tags }) => tags.toSorted())).toEqual([['new', 'own'], ['new']]);
  });

  test('changing limits sends only what was changed, and says where it stopped', async () => {
    const changeJob = ({ id }) =>
      id === 'j2' ? Promise.reject(problem('invalid', 'Too long.', 'Ask for less.')) : null;
    const app = await connect({ standIns: { changeJob } });
    const local = await app.cluster('local');
    const scheduler = { ...local.scheduler, changes: ['walltimeSeconds', 'memoryMb'] };
    useClusters.setState({ clusters: [{ ...local, name: 'nova', scheduler }] });
    const queued = (id) => ({
      id,
      name: `fit ${id}`,
      cluster: 'nova',
      state: 'queued',
      schedulerId: '7',
      limitSeconds: 60,
    });
    openDialog({ kind: 'change', jobs: ['j1', 'j2', 'j3'].map(queued) });
    show(<JobDialogs />);
    fill({ 'Time limit': '2h' });
    await press('Change');
    await sees('Stopped at fit j2, after 1 of 3. Too long.');
    expect(app.calls('changeJob')).toEqual(['j1', 'j2'].map((id) => ({ id, walltimeSeconds: 7200 })));
  });

  test('following needs ids, and takes them however they are separated', async () => {
    const app = await connect({
      standIns: { followJobs: () => ({ id: 'j9', cluster: 'nova', state: 'queued' }) },
    });
    openDialog({ kind: 'follow', cluster: 'nova' });
    show(<JobDialogs />);
    await press('Follow');
    await sees('No job ids were given.');
    fill({ 'Job ids': '101, 102;103 ' });
    await press('Follow');
    await dialogCloses();
    expect(app.calls('followJobs')).toEqual([{ cluster: 'nova', schedulerIds: ['101', '102', '103'] }]);
    expect(useNavigation.getState().openJobId).toBe('j9');
  });

  test('other users’ jobs are listed once, however they are filtered', async () => {
    const other = (user, queue) => ({
      user,
      queue,
      name: 'x',
      schedulerId: '1',
      elapsedSeconds: null,
      limitSeconds: null,
    });
    const listOtherJobs = () => [other('ada', 'gpu,long'), other('bob', 'gpu'), other('cy', 'long')];
    const app = await connect({ standIns: { listOtherJobs } });
    const users = () => rowsOf('Other users’ jobs').map(([user]) => user);
    openDialog({ kind: 'others', cluster: 'nova', queue: null });
    show(<JobDialogs />);
    await sees('3 jobs');
    fill({ Queue: 'long' });
    expect(users()).toEqual(['ada', 'cy']);
    fill({ 'Search other users’ jobs': 'CY' });
    expect(users()).toEqual(['cy']);
    await press('Ask again');
    expect(app.calls('listOtherJobs')).toHaveLength(1);
  });

  test('a rerun takes a new walltime, and only the tasks that failed', async () => {
    const app = await connect();
    const sweep = { columns: ['code'], rows: [['0'], ['1']] };
    const job = await endedJob(app, 'exit "$code"', { sweep });
    openDialog({ kind: 'rerun', jobs: [job] });
    show(<JobDialogs />);
    expect(field('Only the 1 task that did not succeed').checked).toBe(true);
    fill({ Walltime: 'longer' });
    await press('Rerun');
    await waitFor(() => expect(isMarked('Walltime')).toBe(true));
    fill({ Walltime: '10m' });
    await press('Rerun');
    await dialogCloses();
    expect(app.calls('rerun')).toEqual([
      { id: job.id, failedOnly: true, resources: { walltimeSeconds: 600 }, current: false },
    ]);
    await app.ended(job);
  });

  test('a rerun of several jobs lists an edit once, and goes only when the code has been chosen', async () => {
    const app = await connect();
    const folder = scratchFolder();
    const request = { fileName: 'run.sh', source: { side: 'computer', folder } };
    const jobs = [await endedJob(app, 'exit 1', request), await endedJob(app, 'exit 1', request)];
    writeFileSync(join(folder, 'run.sh'), 'true');
    openDialog({ kind: 'rerun', jobs });
    show(<JobDialogs />);
    await press('Rerun 2 jobs');
    await sees('The same code, or the current?');
    expect(screen.getByLabelText('What has changed').querySelector('ul').textContent).toBe(
      `Script ${jobs[0].id}, ${jobs[1].id}: run.sh has changed.`,
    );
    expect(app.calls('rerun')).toEqual([]);
    tick('The current code');
    await press('Rerun 2 jobs');
    await dialogCloses();
    expect(await Promise.all(jobs.map(app.ended))).toMatchObject([
      { state: 'succeeded' },
      { state: 'succeeded' },
    ]);
  });
});

test('after a refusal of one of several jobs, the rerun dialog is for that one alone', async () => {
  const app = await connect();
  const workdir = scratchFolder();
  const jobs = [await endedJob(app, 'exit 1'), await endedJob(app, 'exit 1', { workdir })];
  rmSync(workdir, { recursive: true });
  openDialog({ kind: 'rerun', jobs });
  show(<JobDialogs />);
  await press('Rerun 2 jobs');
  await sees('1 of 2 jobs could not be rerun');
  mkdirSync(workdir);
  await press('Rerun 1 job');
  await dialogCloses();
  expect(app.calls('rerun').map(({ id }) => id)).toEqual([jobs[0].id, jobs[1].id, jobs[1].id]);
  await Promise.all(jobs.map(app.ended));
});

describe('the file picker', () => {
  async function pick(choose) {
    await connect();
    const start = scratchFolder();
    mkdirSync(join(start, 'data'));
    for (const name of ['a.txt', 'b.txt', '.hidden', 'data/reads.fq']) writeFileSync(join(start, name), '');
    const picked = pickPaths({ cluster: 'local', choose, title: 'Pick', start });
    show(null);
    await sees('a.txt');
    return { start, picked };
  }

  test('gives the full paths of several files, and shows hidden ones on request', async () => {
    const { start, picked } = await pick('several');
    expect([button('Choose').disabled, button('.hidden')]).toEqual([true, undefined]);
    await press('Show hidden files');
    tick('Choose .hidden');
    tick('Choose b.txt');
    await press('Choose');
    expect((await picked).toSorted()).toEqual([join(start, '.hidden'), join(start, 'b.txt')]);
  });

  test('stays in the last good folder when a path cannot be read', async () => {
    const { start, picked } = await pick('folder');
    await press('data');
    await sees('reads.fq');
    await press('Type a path');
    fill({ Path: 'no/such' });
    fireEvent.keyDown(field('Path'), { key: 'Enter' });
    await screen.findByRole('alert');
    expect(button('reads.fq')).toBeDefined();
    await press('Choose this folder');
    expect(await picked).toEqual([join(start, 'data')]);
  });

  test('reads a folder again on request, and gives nothing when cancelled', async () => {
    const { start, picked } = await pick('file');
    writeFileSync(join(start, 'late.txt'), '');
    await press('Read again');
    await press('late.txt');
    await press('Cancel');
    expect(await picked).toEqual([]);
  });
});

describe('the app’s own dialogs', () => {
  const showApp = () =>
    show(
      <>
        <AppButtons />
        <AppDialogs />
      </>,
    );
  const shortcut = (key, code) => fireEvent.keyDown(window, { key, code, ctrlKey: true });

  test('a setting is saved by the engine, and a browser is offered no tray', async () => {
    const app = await connect();
    showApp();
    await press('Settings');
    fill({ 'A job is nearly out of time at': '75' });
    await waitFor(() => expect(field('A job is nearly out of time at').value).toBe('75'));
    expect((await app.api.watch({})).desk.settings.warnAtPercent).toBe(75);
    expect(dialog().textContent).not.toContain('Tray');
  });

  test('a shortcut goes by the key’s place where its character is not Latin', async () => {
    await connect();
    showApp();
    shortcut('4', 'Digit4');
    expect(useNavigation.getState().view).toBe('history');
    shortcut('и', 'KeyB');
    expect(useNavigation.getState().dialog).toBe('notifications');
    shortcut('/', 'Slash');
    await sees('Search the open log');
  });

  test('the palette finds commands and jobs', async () => {
    const app = await connect();
    const job = await endedJob(app, 'true', { name: 'align reads' });
    showApp();
    const search = async (text) => {
      shortcut('k', 'KeyK');
      await screen.findByLabelText('Command or job');
      fill({ 'Command or job': text });
    };
    await search('nothing like it');
    await sees('No command or job matches.');
    await search('charts');
    await press(/^Charts/);
    expect(useNavigation.getState().view).toBe('charts');
    await search('READS ali');
    await press(/^align reads/);
    expect(useNavigation.getState()).toMatchObject({ view: 'jobs', openJobId: job.id });
  });

  test('a notification is new until it is seen, opens its job, and can be cleared', async () => {
    vi.spyOn(document, 'hasFocus').mockReturnValue(true);
    const app = await connect();
    showApp();
    const job = await endedJob(app, 'exit 3', { name: 'broken' });
    await press('Notifications, 1 new');
    await waitFor(() => expect(button('Notifications')).toBeDefined());
    await press(/broken.*New$/);
    expect(useNavigation.getState()).toMatchObject({ dialog: null, openJobId: job.id });
    await press('Notifications');
    expect(button(/New$/)).toBeUndefined();
    await press('Clear all');
    await sees('are listed here');
  });
});
