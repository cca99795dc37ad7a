// Which of a workflow's files must travel from this computer to the working folder.
import { globSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { includesIndex } from '../../shared/format/ranges.ts';
import {
  digestOf,
  pathsFor,
  type PlannedStep,
  type RowSet,
  rowsOf,
  type Step,
  type Workflow,
} from './model.ts';
import { insidePath, type ProjectFiles } from './project-files.ts';

function foldersAbove(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' ? [] : [parent, ...foldersAbove(parent)];
}

const pathAndFolders = (path: string): string[] => [path, ...foldersAbove(path)];

export class Uploads {
  readonly #workflow: Workflow;
  readonly #project: ProjectFiles;
  readonly #outputs = new Set<string>();
  readonly #holdersOfOutputs = new Set<string>();
  readonly #known = new Map<string, string | null>();

  constructor(workflow: Workflow, project: ProjectFiles) {
    this.#workflow = workflow;
    this.#project = project;
    for (const step of workflow.steps)
      for (const cells of rowsOf(workflow.sets, step))
        for (const path of pathsFor(step.outputs, cells).flatMap((output) => insidePath(output) ?? [])) {
          this.#outputs.add(path);
          for (const folder of foldersAbove(path)) this.#holdersOfOutputs.add(folder);
        }
  }

  /** The plain path of an input that is here, and that no step makes: a run on this computer may have left those too. */
  source(step: Step, input: string): string | null {
    if (step.where === 'computer') return null;
    if (!this.#known.has(input)) {
      const path = insidePath(input);
      const isMade =
        path === null ||
        this.#holdersOfOutputs.has(path) ||
        pathAndFolders(path).some((part) => this.#outputs.has(part));
      this.#known.set(
        input,
        !isMade && !this.#isListedLater(step, path) && this.#project.stat(path) ? path : null,
      );
    }
    return this.#known.get(input)!;
  }

  digests(step: Step): string[] | null {
    const digests = rowsOf(this.#workflow.sets, step).map((cells) => {
      const own = this.#sourcesOf(step, cells).map((path) => this.#project.digest(path));
      return own.length > 0 ? digestOf(own) : '';
    });
    return digests.some(Boolean) ? digests : null;
  }

  /** For the tasks that are to run. */
  needed(steps: PlannedStep[], sets: RowSet[]): string[] {
    const paths = new Set<string>();
    for (const step of steps) {
      const rows = rowsOf(sets, step).filter((_, row) => !includesIndex(step.reused, row + 1));
      if (rows.length === 0 || step.command === null || step.where === 'computer') continue;
      for (const path of [...this.#workflow.upload, ...step.scripts.paths]) paths.add(path);
      for (const cells of rows) for (const path of this.#sourcesOf(step, cells)) paths.add(path);
    }
    return [...paths];
  }

  /** Input folders that stay here because a step writes into them, though they hold other files too. */
  withheld(): string[] {
    const isMade = (path: string): boolean => this.#outputs.has(path) || this.#holdersOfOutputs.has(path);
    const folders: string[] = [];
    for (const input of this.#known.keys()) {
      const path = insidePath(input);
      if (
        path !== null &&
        this.#holdersOfOutputs.has(path) &&
        !comesWithUpload(this.#workflow, path) &&
        this.#project.stat(path)?.isDirectory() &&
        readdirSync(join(this.#project.folder, path)).some((name) => !isMade(`${path}/${name}`))
      )
        folders.push(path);
    }
    return folders;
  }

  #sourcesOf(step: Step, cells: string[]): string[] {
    const isListedLater = step.set !== null && cells.length === 0;
    const inputs = isListedLater
      ? step.inputs.filter((parts) => parts.every((part) => typeof part === 'string'))
      : step.inputs;
    return pathsFor(inputs, cells).flatMap((input) => this.source(step, input) ?? []);
  }

  /** The files of a fan-out are its parents' work, if it has any. */
  #isListedLater(step: Step, path: string): boolean {
    const { sets, steps } = this.#workflow;
    const files = step.set === null ? null : sets[step.set]!.files;
    return (
      files !== null &&
      steps[files.step]!.parents.length > 0 &&
      posix.matchesGlob(path, posix.normalize(files.pattern))
    );
  }
}

export function matchesOnComputer(pattern: string, project: ProjectFiles): string[] {
  if (insidePath(pattern) === null) return [];
  return globSync(pattern, { cwd: project.folder }).map((path) => path.replaceAll('\\', '/'));
}

export function comesWithUpload({ upload }: Workflow, path: string): boolean {
  return pathAndFolders(path).some((part) => upload.includes(part));
}
