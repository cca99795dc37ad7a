// How the project differs from the one that each earlier result was made with.
import { posix } from 'node:path';
import { commandLine } from '../../shared/format/shell.ts';
import type { FileChange } from '../../shared/model/code.ts';
import { isAtOrBelow } from '../../shared/model/files.ts';
import { MAX_CHANGED_FILES, type OtherChanges } from '../../shared/model/workflow.ts';
import { declaredBy } from './declared-files.ts';
import { digestOf, type Step } from './model.ts';
import { EMPTY_DIGEST, IMPORTABLE } from './project-files.ts';
import type { ProjectState, Surroundings } from './project-state.ts';
import { recordPath, type TaskRecord, type TaskRecords } from './task-records.ts';
import {
  changesSince,
  changesThere,
  type Version,
  versionIdOf,
  versionsFolder,
  versionText,
} from './versions.ts';

type Changes = Map<string, FileChange['status']>;

/** What one working folder knows of earlier runs. */
export interface History {
  records: TaskRecords;
  /** By id. */
  versions: Map<string, Version>;
  /** The folder is the workflow's own. */
  isHere: boolean;
}

const recordsIn = ({ records }: History): IteratorObject<TaskRecord> =>
  records.values().flatMap((own) => own.values());

export class ProjectChanges {
  /** Of the project's present version. */
  readonly id: string;
  readonly #around: Surroundings;
  readonly #state: ProjectState;
  readonly #historyOf: (step: Step) => History;
  /** The workflow's file, sheets and templates, of whose changes the plan knows the meaning. */
  readonly #understood: Set<string>;
  readonly #changes = new Map<Version, Changes>();
  readonly #sharedChanges = new Map<string, string | undefined>();
  readonly #workedOut = new Map<History, Map<string, Version>>();

  constructor(
    around: Surroundings,
    state: ProjectState,
    historyOf: (step: Step) => History,
    understood: string[],
  ) {
    this.#around = around;
    this.#state = state;
    this.#historyOf = historyOf;
    this.#understood = new Set(understood.filter((path) => !state.names.all.has(path)));
    this.id = digestOf(versionText(state.version));
    for (const history of new Set(around.workflow.steps.map(historyOf))) {
      const marks = new Set(recordsIn(history).flatMap(({ version, mark }) => (version ? [] : [mark])));
      const latest = recordsIn(history).reduce((most, { mark }) => Math.max(most, mark), 0);
      const versions = Array.from(marks, (mark) => [`before-${mark}`, mark] as const)
        .filter(([id]) => !history.versions.has(id))
        .map(([id, mark]) => [id, this.#versionAt(history, mark, mark === latest)] as const);
      this.#workedOut.set(history, new Map([...versions, [this.id, state.version]]));
    }
  }

  /** The reason to run a task again, if a file that it names has changed. */
  changeFor(step: Step, row: number, record: TaskRecord): string | null {
    const { shared, ofRows } = this.#state.names.of(step);
    const id = versionIdOf(record);
    const changes = this.#changesSince(step, id);
    if (!changes)
      return shared.size > 0 || ofRows.has(row) ? 'the files that it names could not be checked' : null;
    const counts = (path: string): boolean => changes.has(path) && !this.#isFlag(step, id, path);
    // A signature knows only this computer's copy.
    const isCovered = (path: string): boolean =>
      this.#isSigned(step, path) &&
      !this.#version(step, id)!.kept.has(path) &&
      !this.#state.version.kept.has(path);
    const key = `${step.name} ${id}`;
    if (!this.#sharedChanges.has(key))
      this.#sharedChanges.set(
        key,
        changes.keys().find((path) => shared.has(path) && counts(path) && !isCovered(path)),
      );
    const path = this.#sharedChanges.get(key) ?? ofRows.get(row)?.find(counts);
    if (path === undefined) return null;
    return changes.get(path) === 'changed' ? `${path} changed` : `${path} was ${changes.get(path)}`;
  }

  /** Whether it is certain that no file differs from these versions. */
  isUnchanged(step: Step, ids: Set<string>): boolean {
    return ids.values().every(
      (id) =>
        this.#state.version.isExact &&
        this.#version(step, id)?.isExact &&
        this.#lateMatches(step, id).length === 0 &&
        this.#changesSince(step, id)!
          .keys()
          .every((path) => this.#understood.has(path)),
    );
  }

  /** `reused` holds the versions of each step's reused tasks. Null if nothing is to be told. */
  others(reused: Map<Step, Set<string>>): OtherChanges | null {
    const files = new Map<string, OtherChanges['files'][number]['status']>();
    const steps = new Set<string>();
    for (const [step, ids] of reused)
      for (const id of ids) {
        const mayUse = this.#mayUse(step);
        const doubtful = (this.#version(step, id)?.doubtful ?? [])
          .filter((path) => !this.#isSigned(step, path) && (this.#names(step, path) || mayUse(path)))
          .map((path) => [path, 'saved'] as const);
        const changed = [...(this.#changesSince(step, id) ?? [])].filter(
          ([path]) => mayUse(path) || (this.#isFlag(step, id, path) && this.#names(step, path)),
        );
        const late = this.#lateMatches(step, id).map((path) => [path, 'added'] as const);
        for (const [path, status] of [...doubtful, ...changed, ...late]) {
          files.set(path, status);
          steps.add(step.name);
        }
      }
    if (files.size === 0) return null;
    // Scripts are the likeliest to matter.
    const paths = [...files.keys()].toSorted().toSorted((a, b) => +IMPORTABLE.test(b) - +IMPORTABLE.test(a));
    return {
      files: paths.slice(0, MAX_CHANGED_FILES).map((path) => ({ path, status: files.get(path)! })),
      count: files.size,
      steps: [...steps],
    };
  }

  /** Shell lines that keep the versions that the folder's records name, and no others. */
  linesFor(history: History): string[] {
    const folder = versionsFolder(this.#around.workflow);
    const used = new Set([this.id, ...recordsIn(history).map(versionIdOf)]);
    const due = [...this.#workedOut.get(history)!].filter(([id]) => !history.versions.has(id));
    return [
      ['mkdir', '-p', folder],
      ...due.map(([id, version]) => ['jd_write', `${folder}/${id}`, versionText(version)]),
      ...[...history.versions.keys()].flatMap((id) =>
        used.has(id) ? [] : [['rm', '-f', `${folder}/${id}`]],
      ),
    ].map(commandLine);
  }

  /** Release 1 noted no version. The cluster's copies show what its runs had, and otherwise only the time is known. */
  #versionAt({ isHere }: History, mark: number, isLatest: boolean): Version {
    const { project, delivery } = this.#around;
    const { files, made, kept } = this.#state.version;
    const version: Version = { files: new Map(files), made, kept, doubtful: [], isExact: false };
    for (const path of files.keys()) {
      const there = isHere ? 'unknown' : delivery!.compare(path);
      const isSettled = there === 'missing' || (there === 'same' && isLatest);
      if (there === 'different') version.files.set(path, 'unknown');
      else if (!isSettled && (project.stat(path)?.mtimeMs ?? 0) > mark) version.doubtful.push(path);
    }
    return version;
  }

  #version(step: Step, id: string): Version | undefined {
    const history = this.#historyOf(step);
    return history.versions.get(id) ?? this.#workedOut.get(history)!.get(id);
  }

  #changesSince(step: Step, id: string): Changes | undefined {
    const before = this.#version(step, id);
    if (before && !this.#changes.has(before)) {
      const [{ project }, now] = [this.#around, this.#state.version];
      const changes = changesSince(before, now, (path) => project.hasFile(path));
      for (const path of changesThere(before, now, (path) => project.isScript(path)))
        changes.set(path, 'changed');
      this.#changes.set(before, changes);
    }
    return before && this.#changes.get(before);
  }

  /** Files that match a pattern of the step, but came after it had ended. They pass for a later step's, and may be the user's. */
  #lateMatches(step: Step, id: string): string[] {
    const { project, workflow } = this.#around;
    const [before, { records, isHere }] = [this.#version(step, id), this.#historyOf(step)];
    const late = [...this.#state.names.of(step).matched].filter(
      (path) => this.#state.version.made.has(path) && !before?.made.has(path) && !before?.files.has(path),
    );
    if (!isHere || late.length === 0) return [];
    const end = [...(records.get(step.name) ?? [])]
      .filter(([, record]) => versionIdOf(record) === id)
      .reduce((last, [task]) => Math.max(last, project.changedAt(recordPath(workflow, step, task))), 0);
    return late.filter((path) => project.changedAt(path) > end);
  }

  /** An empty file that comes or goes, as in `[ -e ready ]`, is mostly meant for the tasks that have not succeeded yet. */
  #isFlag(step: Step, id: string, path: string): boolean {
    const versions = [this.#version(step, id)!, this.#state.version];
    return versions.every(({ files }) => (files.get(path) ?? EMPTY_DIGEST) === EMPTY_DIGEST);
  }

  /** The task's signature or its inputs cover the file already. */
  #isSigned(step: Step, path: string): boolean {
    const { declared } = this.#around;
    const inputs = declaredBy(step, 'inputs', []).filter((input) => declared.isInput(input));
    return step.scripts.paths.includes(path) || inputs.some((input) => isAtOrBelow(path, input));
  }

  #names(step: Step, path: string): boolean {
    const { shared, ofRows } = this.#state.names.of(step);
    return shared.has(path) || ofRows.values().some((paths) => paths.includes(path));
  }

  /** A file that other steps name or declare is taken to be theirs, unless this one could import it or names its folder. */
  #mayUse(step: Step): (path: string) => boolean {
    const { names } = this.#state;
    const scripts = [...names.of(step).shared].filter((path) => IMPORTABLE.test(path));
    const endings = new Set(scripts.map((path) => posix.extname(path)));
    return (path) =>
      names.all.has(path) || this.#around.declared.isInput(path)
        ? (endings.has(posix.extname(path)) || names.of(step).inFolders.has(path)) &&
          !this.#names(step, path) &&
          !this.#isSigned(step, path)
        : !this.#understood.has(path);
  }
}
