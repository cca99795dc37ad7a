// @vitest-environment happy-dom
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { act, screen, waitFor } from '@testing-library/react';
import { expect, test, vi } from 'vitest';
import { changeDraft, editWorkflow, useEditor } from '../../../renderer/workflows/editor-store.ts';
import { WorkflowsView } from '../../../renderer/workflows/workflows-view.tsx';
import { randomKey } from '../../../shared/model/request.ts';
import { scratchFolder } from '../../support/folders.ts';
import { connect, reset } from '../support/connect.ts';
import { button, dialog, fill, press, rowsOf, sees, show } from '../support/page.tsx';

// Stand-ins for the graph and a job’s details, which need a layout and are slow to load. The browser tests cover them.
vi.mock('../../../renderer/workflows/step-graph.tsx', () => ({
  StepGraph: ({ steps, onChoose }) =>
    steps.map((step) => (
      <button key={step.name} type="button" onClick={() => onChoose(step)}>
        Step {step.name}
      </button>
    )),
}));
vi.mock('../../../renderer/job-details/with-details.tsx', () => ({
  WithDetails: ({ children, aside }) => (
    <>
      {children}
      {aside}
    </>
  ),
}));

const ONE_STEP = 'steps:\n  make:\n    run: echo made > out.txt\n    outputs: out.txt\n';

async function withFile(text) {
  reset(useEditor);
  const app = await connect();
  const path = join(scratchFolder(), 'flow.yaml');
  writeFileSync(path, text);
  const run = () => app.api.runWorkflow({ key: randomKey(), path, cluster: 'local' });
  return { app, path, run };
}

async function openEditor(text) {
  const opened = await withFile(text);
  await editWorkflow(opened.path);
  show(<WorkflowsView />);
  await sees('Step make');
  return { ...opened, type: (typed) => act(() => changeDraft(opened.path, { text: typed })) };
}

test('the list follows a run that starts elsewhere, also after the engine was lost', async () => {
  const { app, path, run } = await withFile(ONE_STEP);
  show(<WorkflowsView />);
  await sees('No workflow has run yet');
  await run();
  await waitFor(() => expect(rowsOf('Runs')[0][1]).toBe('Succeeded'));
  await app.disconnect();
  expect([rowsOf('Runs').length, screen.queryByRole('alert')]).toEqual([1, null]);
  const { api } = await connect({ folder: app.folder });
  await api.runWorkflow({ key: randomKey(), path, cluster: 'local' });
  await waitFor(() => expect(rowsOf('Runs').map(([, state]) => state)).toEqual(['Succeeded', 'Succeeded']));
});

test('a problem is listed by line, and the last graph stays', async () => {
  const { type } = await openEditor(ONE_STEP);
  type('steps:\n  make: [');
  await sees('As it was before the problem');
  expect(screen.getByLabelText('Problems').textContent).toMatch(/Line \d/);
  expect(button('Step make')).toBeDefined();
});

test('an added step reaches the file only when saved, and an unsaved file is listed as such', async () => {
  const { path } = await openEditor(ONE_STEP);
  await press('Add step');
  await press('A command');
  await sees('Step step');
  expect(readFileSync(path, 'utf8')).toBe(ONE_STEP);
  await press('All workflows');
  await press(/flow\.yaml \(not saved\)/);
  await press('Save');
  await sees('Saved ·');
  expect(readFileSync(path, 'utf8')).toContain(`${ONE_STEP}  step:`);
});

test('saving never overwrites what another program wrote, and discarding shows it', async () => {
  const { path, type } = await openEditor(ONE_STEP);
  const theirs = ONE_STEP.replace('make', 'theirs');
  type(`${ONE_STEP}# mine\n`);
  writeFileSync(path, theirs);
  await press('Save');
  await screen.findByRole('alert');
  expect(readFileSync(path, 'utf8')).toBe(theirs);
  await press('Discard');
  await press('Discard changes');
  await sees('Step theirs');
  expect(screen.queryByRole('alert')).toBeNull();
});

test('the run dialog says what would be reused, and starts only what it has shown', async () => {
  const { app, run } = await openEditor(ONE_STEP);
  const { id } = await run();
  await expect.poll(async () => (await app.api.showRun({ id })).state).toBe('succeeded');
  await press('Run…');
  const share = () => rowsOf('What will run')[0][1];
  await waitFor(() => expect(share()).toBe('no'));
  fill({ 'Run make': 'force' });
  expect(button('Run').disabled).toBe(true);
  await waitFor(() => expect(share()).toBe('yes'));
  await press('Run');
  await sees('1 done');
  expect(app.calls('runWorkflow')).toMatchObject([{ force: ['make'] }]);
  expect(screen.getByLabelText('Totals').textContent).not.toContain('reused');
});

test('a workflow with a problem cannot be run', async () => {
  const { type } = await openEditor(ONE_STEP);
  type(`${ONE_STEP}    needs: [missing]\n`);
  await press('Save and run…');
  expect((await screen.findByRole('alert')).textContent).toContain('missing');
  expect(button('Run').disabled).toBe(true);
});

test('a run’s page calls a task that has no job yet unsubmitted, and follows it to its end', async () => {
  const { path, run } = await withFile(
    "steps:\n  first: { run: 'until [ -e go ]; do sleep 0.1; done' }\n  second: { needs: [first], run: 'printf \"\\\\033[31mred\\\\033[0m\"; echo; exit 1' }\n",
  );
  await run();
  show(<WorkflowsView />);
  await press('flow');
  await press('Step second');
  await sees('1 unsubmitted');
  await sees('Unsubmitted');
  writeFileSync(join(path, '..', 'go'), '');
  const log = await screen.findByLabelText('End of the log', { selector: 'section' });
  expect(log.querySelector('pre').textContent).toMatch(/^red\n/);
  await press('Open the log');
  await waitFor(() => expect(dialog().textContent).toMatch(/^Log of second.*red/));
});
