import { expect, test } from 'vitest';
import { SHIPPED_TEMPLATES } from '../../../electron/templates/shipped.ts';
import { loadWorkflow } from '../../../electron/workflows/load.ts';
import { canBeStep, PATTERNS, stepFrom, withStep } from '../../../renderer/workflows/new-step.ts';
import { newProject } from '../../support/workflows.ts';

test('a step is added under the others, and the rest stays as written', () => {
  const text =
    'steps:\n    a:  { run: x }   # first\n    step:\n        run: |\n            y\n\n# last\nmax_jobs: 3';
  expect(withStep(text, PATTERNS[0], 'a').text).toBe(
    text.replace('y\n', 'y\n    step-2:\n      needs:\n        - a\n      run: echo done\n'),
  );
});

test.each(['', 'steps:', 'steps: {}', 'steps: { a: { run: x } }', 'steps:\n  a:'])(
  'every offered step makes a valid workflow of %j',
  async (start) => {
    const steps = [...PATTERNS, ...SHIPPED_TEMPLATES.filter(canBeStep).map(stepFrom)];
    const text = steps.reduce((sofar, step) => withStep(sofar, step, null).text, start);
    const { problems, workflow } = await loadWorkflow(newProject('', { 'samples.csv': 'a\nb\n' }).path, text);
    expect(problems).toEqual([]);
    expect(workflow.steps.find(({ name }) => name === 'threads')).toMatchObject({
      needs: ['serial'],
      env: { PROGRAM: 'date' },
      resources: { walltimeSeconds: 3600, cpus: 2, memoryMb: 2048 },
    });
  },
);
