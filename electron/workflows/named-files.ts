// The files of the project that a step names: in its command, template, setup and variables, and in what those name in turn.
import { posix } from 'node:path';
import { isAtOrBelow } from '../../shared/model/files.ts';
import { declaredBy, type DeclaredFiles, pathAndFolders } from './declared-files.ts';
import { pathsFor, rowsOf, type Step, type Workflow } from './model.ts';
import { insidePath, type ProjectFiles } from './project-files.ts';
import { followLinks, type Links } from './project-links.ts';
import { CELL, globExpression, type Words, wordsIn } from './words.ts';

const CONFIGURATION = /\.(ya?ml|json|toml|ini|cfg|conf|config|env|mk)$/i;
/** A file without an ending may be one too. */
const SHELL = /(\.(\w*sh|sbatch|slurm|pbs|sge|lsf|job|env)|(^|\/)[^./]+)$/i;
const MAX_FOLDERS = 20;

export interface Names {
  /** By all of its rows. */
  shared: Set<string>;
  /** By row, counted from 0. A row's declared inputs are not among them. */
  ofRows: Map<number, string[]>;
  /** Those of `shared` that a pattern matches. */
  matched: Set<string>;
  /** The files in folders that it names, less its declared inputs. It may or may not read them. */
  inFolders: Set<string>;
}

/** What has been found from one starting point. */
interface Search {
  paths: Set<string>;
  matched: Set<string>;
  folders: Set<string>;
  /** Words that hold cells, with the folders that they may start from. */
  open: { word: string; folders: string[]; isWritten: boolean }[];
}

const newSearch = (): Search => ({ paths: new Set(), matched: new Set(), folders: new Set(), open: [] });
// A star by itself is more often a product than a pattern.
const isPattern = (word: string): boolean => /[*?]/.test(word) && /[./]/.test(word) && /\w/.test(word);

export class NamedFiles {
  /** Files that a command writes with `>`. */
  readonly written = new Set<string>();
  /** Those that any step names. */
  readonly all = new Set<string>();
  readonly #byStep = new Map<string, Names>();
  readonly #project: ProjectFiles;
  readonly #declared: DeclaredFiles;
  readonly #known: Set<string>;
  readonly #links: Links;
  readonly #workflowFile: string;
  readonly #matches = new Map<string, string[]>();

  /** `known` holds the project's files, and those that it had: a file that is gone is still named. */
  constructor(
    { steps, sets }: Workflow,
    workflowFile: string,
    project: ProjectFiles,
    declared: DeclaredFiles,
    known: Set<string>,
    links: Links,
  ) {
    this.#project = project;
    this.#declared = declared;
    this.#known = known;
    this.#links = links;
    this.#workflowFile = workflowFile;
    for (const step of steps) {
      const columns = step.set === null ? [] : sets[step.set]!.columns;
      const names = this.#namesOf(step, columns, step.command === null ? [] : rowsOf(sets, step));
      this.#byStep.set(step.name, names);
      for (const paths of [names.shared, ...names.ofRows.values()])
        for (const path of paths) this.all.add(path);
    }
  }

  of({ name }: Step): Names {
    return this.#byStep.get(name)!;
  }

  #namesOf(step: Step, columns: string[], rows: string[][]): Names {
    const valueOf = (name: string): string | undefined => {
      if (columns.includes(name)) return `${CELL}${columns.indexOf(name)}${CELL}`;
      return Object.hasOwn(step.env, name) ? step.env[name] : undefined;
    };
    const follow = (
      { read, written, run, folders: entered }: Words,
      from: string[],
      search: Search,
    ): void => {
      const inside = entered.flatMap((word) => this.#pathsFor(word, from));
      const folders = [...new Set([...from, ...inside])].slice(0, MAX_FOLDERS);
      for (const word of written)
        if (word.includes(CELL)) search.open.push({ word, folders, isWritten: true });
        else for (const path of this.#filesFor(word, folders)) this.written.add(path);
      for (const word of read) {
        // A program may take a cell from its environment, by the column's name.
        const open = columns.includes(word) ? valueOf(word)! : word;
        if (open.includes(CELL)) search.open.push({ word: open, folders, isWritten: false });
        for (const path of this.#filesFor(word, folders)) {
          if (isPattern(word)) search.matched.add(path);
          visit(path, run.has(word), folders, search);
        }
        for (const path of this.#pathsFor(word, folders)) {
          const { real } = followLinks(path, this.#links);
          if (this.#project.hasFolder(real)) search.folders.add(real);
        }
      }
    };
    const visit = (path: string, isRun: boolean, folders: string[], search: Search): void => {
      if (search.paths.has(path)) return;
      search.paths.add(path);
      const isRead = isRun || CONFIGURATION.test(path) || SHELL.test(path) || this.#project.isScript(path);
      const text = isRead && path !== this.#workflowFile ? this.#project.text(path) : null;
      if (text && !text.includes('\0'))
        follow(wordsIn(text, isRun || SHELL.test(path), valueOf), [posix.dirname(path), ...folders], search);
    };

    const shared = newSearch();
    const texts = [step.body, ...Object.values(step.env), step.resources.apptainerImage ?? ''];
    if (step.command !== null) follow(wordsIn(texts.join('\n'), true, valueOf), ['.'], shared);
    const open = Array.from(
      new Map(shared.open.map((one) => [JSON.stringify(one), one])).values(),
      (one) => ({
        ...one,
        parts: one.word.split(CELL).map((part, at) => (at % 2 === 1 ? Number(part) : part)),
      }),
    );
    const reached = new Map<string, Search>();
    const withHelpers = (path: string, folders: string[]): string[] => {
      // Each row may have its own, and reading all of those would take long.
      if (!CONFIGURATION.test(path) && !this.#project.isScript(path)) return [path];
      if (!reached.has(path)) {
        reached.set(path, newSearch());
        visit(path, false, folders, reached.get(path)!);
      }
      return [...reached.get(path)!.paths];
    };
    const ofRows = new Map<number, string[]>();
    for (const [row, cells] of rows.entries()) {
      const paths: string[] = [];
      for (const { parts, folders, isWritten } of cells.length > 0 ? open : [])
        for (const path of this.#filesFor(pathsFor([parts], cells)[0]!, folders))
          if (isWritten) this.written.add(path);
          else paths.push(...withHelpers(path, folders));
      if (paths.length === 0) continue;
      const inputs = declaredBy(step, 'inputs', cells).filter((input) => this.#declared.isInput(input));
      const own = paths.filter((path) => !inputs.some((input) => isAtOrBelow(path, input)));
      if (own.length > 0) ofRows.set(row, [...new Set(own)]);
    }
    // Such a folder is not compared as a whole, so its files are, one by one.
    const mixed = new Set(
      rows
        .flatMap((cells) => declaredBy(step, 'inputs', cells))
        .filter((input) => this.#declared.holdsOutputs(input)),
    );
    for (const folder of mixed)
      for (const path of this.#known) if (isAtOrBelow(path, folder)) shared.paths.add(path);
    const inFolders = this.#filesIn(shared.folders, step, rows);
    return { shared: shared.paths, ofRows, matched: shared.matched, inFolders };
  }

  #filesIn(folders: Set<string>, step: Step, rows: string[][]): Set<string> {
    if (folders.size === 0) return new Set();
    const own = new Set(rows.flatMap((cells) => declaredBy(step, 'inputs', cells)));
    const inputs = [...folders]
      .filter((folder) => !own.has(folder))
      .flatMap((folder) => this.#declared.inputsAt(folder))
      .flatMap((input) => (own.has(input) ? [] : this.#project.filesAt(input)));
    return new Set(
      [...this.#known, ...inputs].filter((path) => {
        const parts = pathAndFolders(path);
        return (
          parts.some((part) => folders.has(part)) &&
          !parts.some((part) => own.has(part)) &&
          !this.#declared.isResult(path)
        );
      }),
    );
  }

  #pathsFor(word: string, folders: string[]): string[] {
    const top = `${this.#project.folder}/`;
    if (word.startsWith('/'))
      return word.startsWith(top) ? this.#pathsFor(word.slice(top.length), ['.']) : [];
    return folders.flatMap((folder) => insidePath(folder === '.' ? word : `${folder}/${word}`) ?? []);
  }

  #filesFor(word: string, folders: string[]): string[] {
    return this.#pathsFor(word, folders)
      .flatMap((path) => {
        const found = this.#filesAt(path);
        if (!isPattern(word) || this.#project.hasFile(path)) return found;
        const matches = this.#matching(followLinks(path, this.#links).real);
        return [...found, ...matches.flatMap((match) => this.#filesAt(match))];
      })
      .filter((path) => !this.#declared.isOutput(path));
  }

  /** The links on the way count too, as pointing one elsewhere changes what is read. */
  #filesAt(path: string): string[] {
    const { real, passed } = followLinks(path, this.#links);
    if (this.#known.has(real)) return [...passed, real];
    if (!this.#project.hasFile(path) || this.#declared.isOutput(real)) return passed;
    return [...passed, this.#project.behindLinks(path, this.#known)];
  }

  #matching(pattern: string): string[] {
    if (!this.#matches.has(pattern)) {
      // Many stars take very long to match, and are a regular expression's.
      const expression = pattern.split('*').length <= 4 ? globExpression(pattern) : null;
      this.#matches.set(pattern, expression ? [...this.#known].filter((path) => expression.test(path)) : []);
    }
    return this.#matches.get(pattern)!;
  }
}
