import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { randomKey } from '../../shared/model/request.ts';
import { hasRunEnded } from '../../shared/model/workflow.ts';
import { scratchFolder } from './folders.ts';

export const EXAMPLE = join(import.meta.dirname, '..', '..', 'docs', 'example-workflow');
export const EXAMPLE_REPORT =
  'liver\tGATC\t2\nliver\tCCGG\t1\nheart\tGATC\t0\nheart\tCCGG\t2\nlung\tGATC\t1\nlung\tCCGG\t1\n';

/** A command that leaves a line in `ran`, so that a test sees what ran, how often and in which order. */
export const NOTE = 'echo "$JOBDECK_STEP${item:+ $item}" >>ran';

/** A folder on this computer, which only we may read, with a workflow.yaml made of text or of an object. */
export function newProject(workflow, files = {}) {
  const folder = scratchFolder();
  const project = {
    folder,
    path: join(folder, 'workflow.yaml'),
    has: (name) => existsSync(join(folder, name)),
    read: (name) => (project.has(name) ? readFileSync(join(folder, name), 'utf8') : ''),
    write(name, text = '') {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text, { mode: name.endsWith('.sh') ? 0o755 : 0o644 });
    },
    define: (next) => project.write('workflow.yaml', typeof next === 'string' ? next : stringify(next)),
    /** What has run since this was last asked, sorted. */
    ran() {
      const lines = project.read('ran').split('\n').filter(Boolean);
      project.write('ran');
      return lines.toSorted();
    },
  };
  project.define(workflow);
  for (const [name, text] of Object.entries(files)) project.write(name, text);
  return project;
}

export function exampleProject() {
  const project = newProject('');
  cpSync(EXAMPLE, project.folder, { recursive: true });
  return project;
}

export function startRun(api, { path }, options = {}) {
  return api.runWorkflow({ key: randomKey(), path, cluster: 'local', ...options });
}

export async function runWhen(api, { id }, test = hasRunEnded) {
  let run = await api.showRun({ id });
  while (!test(run)) {
    if (hasRunEnded(run)) throw new Error(`It ended first: ${JSON.stringify(run)}`);
    run = await api.showRun({ id, revision: run.revision });
  }
  return run;
}

export async function runToEnd(api, project, options) {
  return runWhen(api, await startRun(api, project, options));
}

export const statesOf = ({ steps }) => Object.fromEntries(steps.map(({ name, state }) => [name, state]));
export const stepOf = ({ steps }, name) => steps.find((step) => step.name === name);

/** By step, why a run would run it. */
export async function reasonsFor(api, { path }, options = {}) {
  const { steps } = await api.planWorkflow({ path, cluster: 'local', ...options });
  return Object.fromEntries(
    steps
      .filter(({ cached }) => !cached)
      .map(({ name, reasons }) => [
        name,
        reasons.map(({ reason, tasks }) => `${tasks}: ${reason}`).join('; '),
      ]),
  );
}
