import { describe } from 'vitest';
import { failureOf } from '../../support/engine.ts';
import { newProject, reasonsFor, runToEnd, startRun } from '../../support/workflows.ts';
import { it } from './on-this-computer.ts';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));

const ALIAS_BOMB = [
  'a0: &a0 [x]',
  ...times(12, (at) => `a${at + 1}: &a${at + 1} [${times(9, () => `*a${at}`).join()}]`),
  'steps: { a: { run: x, foreach: *a12 } }',
].join('\n');

const REPEATED_LIST = [
  'steps:',
  `  first: { foreach: &list [${times(15_000, () => 'x').join()}] }`,
  ...times(1500, (at) => `  s${at}: { foreach: *list }`),
].join('\n');

const MANY_GRIDS = {
  steps: Object.fromEntries(times(1000, (at) => [`s${at}`, { run: 'x', foreach: { n: '1..200000' } }])),
};

describe.concurrent('a monstrous workflow', () => {
  it.for([
    ['aliases of aliases', ALIAS_BOMB, 'aliases repeat too much'],
    ['many aliases of a long list', REPEATED_LIST, 'aliases repeat too much'],
    ['200 million tasks', MANY_GRIDS, 'limit of 1,000,000 tasks'],
  ])('of %s is refused, and the engine goes on', async ([, workflow, words], { api, expect }) => {
    const project = newProject(workflow);
    const { problems } = await api.checkWorkflow({ path: project.path, text: project.read('workflow.yaml') });
    expect(problems).toMatchObject([{ severity: 'error', message: expect.stringContaining(words) }]);
    expect((await failureOf(startRun(api, project))).message).toContain(words);
    expect((await api.listRuns({})).runs).toEqual([]);
    project.define({ steps: { a: { run: 'true' } } });
    expect(await reasonsFor(api, project)).toEqual({ a: '1: it has no earlier result' });
  });

  it('whose files make too many tasks fails when they are listed, and is then refused', async ({
    api,
    expect,
  }) => {
    const foreach = { files: 'parts/*' };
    const project = newProject({
      steps: {
        s0: { run: 'mkdir parts; cd parts; touch {1..2001}' },
        ...Object.fromEntries(times(500, (at) => [`s${at + 1}`, { foreach, needs: `s${at}` }])),
      },
    });
    expect((await runToEnd(api, project)).failures).toMatchObject([
      { step: 's1', reason: expect.stringContaining('limit of 1,000,000 tasks') },
    ]);
    expect((await failureOf(startRun(api, project))).message).toContain('limit of 1,000,000 tasks');
  });
});
