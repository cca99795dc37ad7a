// What a workflow's file says about the paths in its folder. All paths here are in their plain form.
import { posix } from 'node:path';
import { pathsFor, rowsOf, type Step, type Workflow } from './model.ts';
import { insidePath } from './project-files.ts';
import type { TaskRecords } from './task-records.ts';
import { globExpression } from './words.ts';

export function pathAndFolders(path: string): string[] {
  const paths = [path];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1))
    paths.push(path.slice(0, end));
  return paths;
}

const covers = (paths: Set<string>, path: string): boolean =>
  pathAndFolders(path).some((part) => paths.has(part));

export function declaredBy(step: Step, key: 'inputs' | 'outputs', cells: string[]): string[] {
  if (step[key].length === 0) return [];
  // Until a fan-out's rows are known, so are only the paths that are the same for all of them.
  const patterns =
    cells.length > 0
      ? step[key]
      : step[key].filter((parts) => parts.every((part) => typeof part === 'string'));
  return pathsFor(patterns, cells).flatMap((path) => insidePath(path) ?? []);
}

export class DeclaredFiles {
  readonly #upload: Set<string>;
  readonly #inputs = new Set<string>();
  readonly #outputs = new Set<string>();
  readonly #holdersOfOutputs = new Set<string>();
  readonly #recordedOutputs = new Set<string>();
  readonly #madeByParents: RegExp[];

  /** `ofOthers` are other workflows' results, which are left alone like this one's. */
  constructor({ steps, sets, upload }: Workflow, records: TaskRecords[], ofOthers: string[]) {
    this.#upload = new Set(upload);
    const addOutput = (path: string): void => {
      this.#outputs.add(path);
      for (const folder of pathAndFolders(path).slice(1)) this.#holdersOfOutputs.add(folder);
    };
    ofOthers.forEach(addOutput);
    for (const step of steps)
      for (const cells of rowsOf(sets, step)) {
        for (const path of declaredBy(step, 'inputs', cells)) this.#inputs.add(path);
        for (const path of pathsFor(step.outputs, cells).flatMap((output) => insidePath(output) ?? []))
          addOutput(path);
      }
    for (const folder of this.#holdersOfOutputs) this.#inputs.delete(folder);
    for (const { name } of steps.filter(({ set }) => set !== null))
      for (const { outputs } of records.flatMap((own) => [...(own.get(name)?.values() ?? [])]))
        for (const path of outputs.flatMap((output) => insidePath(output) ?? []))
          this.#recordedOutputs.add(path);
    this.#madeByParents = sets.flatMap(({ files }) =>
      files && steps[files.step]!.parents.length > 0 ? globExpression(posix.normalize(files.pattern)) : [],
    );
  }

  isOutput(path: string): boolean {
    return covers(this.#outputs, path);
  }

  holdsOutputs(folder: string): boolean {
    return this.#holdersOfOutputs.has(folder);
  }

  /** An output, one of a row that is gone, or a file that a parent makes for a fan-out. */
  isResult(path: string): boolean {
    return (
      this.isOutput(path) ||
      covers(this.#recordedOutputs, path) ||
      this.#madeByParents.some((pattern) => pattern.test(path))
    );
  }

  /** Not so for what merely lies in an input folder that a step writes into. */
  isInput(path: string): boolean {
    return covers(this.#inputs, path);
  }

  /** The folder itself if it is in an input, and otherwise the inputs that lie in it. */
  inputsAt(folder: string): string[] {
    return this.isInput(folder)
      ? [folder]
      : [...this.#inputs].filter((path) => path.startsWith(`${folder}/`));
  }

  isUnderUpload(path: string): boolean {
    return covers(this.#upload, path);
  }
}
