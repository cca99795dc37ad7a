// Which of a workflow's declared inputs must travel from this computer to the working folder.
import { globSync } from 'node:fs';
import { posix } from 'node:path';
import { includesIndex } from '../../shared/format/ranges.ts';
import { declaredBy, type DeclaredFiles, pathAndFolders } from './declared-files.ts';
import { digestOf, type PlannedStep, type RowSet, rowsOf, type Step, type Workflow } from './model.ts';
import { insidePath, type ProjectFiles } from './project-files.ts';

export class Uploads {
  readonly #workflow: Workflow;
  readonly #project: ProjectFiles;
  readonly #declared: DeclaredFiles;
  readonly #known = new Map<string, string | null>();

  constructor(workflow: Workflow, project: ProjectFiles, declared: DeclaredFiles) {
    this.#workflow = workflow;
    this.#project = project;
    this.#declared = declared;
  }

  /** The plain path of an input that is here, and that no step makes: a run on this computer may have left those too. */
  source(step: Step, input: string): string | null {
    if (step.where === 'computer') return null;
    if (!this.#known.has(input)) {
      const path = insidePath(input);
      const isMade = path === null || this.#declared.holdsOutputs(path) || this.#declared.isOutput(path);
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
      for (const path of this.#workflow.upload) paths.add(path);
      for (const cells of rows) for (const path of this.#sourcesOf(step, cells)) paths.add(path);
    }
    return [...paths];
  }

  /** Input folders that steps write into travel only as part of the project. These have files that are no part of it. */
  withheld(sent: string[]): string[] {
    const declared = this.#declared;
    const going = new Set(sent);
    return [...this.#known.keys()]
      .flatMap((input) => insidePath(input) ?? [])
      .filter((path) => declared.holdsOutputs(path))
      .filter((folder) =>
        this.#project
          .filesAt(folder)
          .some((path) => !going.has(path) && !declared.isResult(path) && !declared.isInput(path)),
      );
  }

  #sourcesOf(step: Step, cells: string[]): string[] {
    return declaredBy(step, 'inputs', cells).flatMap((input) => this.source(step, input) ?? []);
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
