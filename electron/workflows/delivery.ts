// Decides what to send to a working folder, by comparing each file here, there, and as it was last sent.
import { join, posix } from 'node:path';
import { commandLine } from '../../shared/format/shell.ts';
import { problem } from '../../shared/model/failure.ts';
import { someOf } from '../../shared/format/words.ts';
import { ODD_NAME } from '../code/listing.ts';
import { LocalStore, objectOf, readContent } from '../code/local-store.ts';
import { byPath, type CodeFile, contentOf } from '../code/manifest.ts';
import { type DeclaredFiles, pathAndFolders } from './declared-files.ts';
import { digestOf, type PlannedDelivery } from './model.ts';
import { insidePath, type ProjectFiles, stampOf } from './project-files.ts';
import { followLinks, type Links } from './project-links.ts';
import type { ProjectState } from './project-state.ts';
import { SENT_LIST, type SentFile, sentListText } from './sent-files.ts';
import { asArgument } from './task-records.ts';
import type { WorkingFolder } from './working-folder.ts';

/** Declared files go through the stores, which keep a copy on each side, only while they are small and this few. */
const MAX_STORED = { files: 10_000, bytes: 256 * 1024 * 1024 };

type Comparison = 'missing' | 'same' | 'different' | 'unknown';
type Action = 'none' | 'send' | 'replace' | 'keep';

/** The plan's part, before the content is in the local store. */
export interface Shipment extends Omit<PlannedDelivery, 'hash'> {
  files: CodeFile[];
  removed: string[];
  notices: string[];
}

export class Delivery {
  readonly #name: string;
  readonly #project: ProjectFiles;
  readonly #declared: DeclaredFiles;
  readonly #folder: WorkingFolder;
  readonly #sent: Map<string, SentFile>;
  /** By path. Null for a file that goes without the stores. */
  readonly #here = new Map<string, CodeFile | null>();
  /** Checksums by path, of what is there. Null where it was not or could not be read. */
  readonly #there = new Map<string, string | null>();
  readonly #room = { ...MAX_STORED };
  #written = new Set<string>();

  constructor(
    name: string,
    project: ProjectFiles,
    declared: DeclaredFiles,
    folder: WorkingFolder,
    sent: Map<string, SentFile>,
  ) {
    this.#name = name;
    this.#project = project;
    this.#declared = declared;
    this.#folder = folder;
    this.#sent = sent;
  }

  /** Must come before anything is asked about these files. `written` are those that steps write without declaring them. */
  async look(paths: string[], written = this.#written): Promise<void> {
    this.#written = written;
    const due = paths.filter((path) => !this.#here.has(path));
    for (const path of due) this.#here.set(path, this.#read(path));
    await this.#lookThere(due, (path) => this.#here.get(path) !== null);
  }

  compare(path: string): Comparison {
    if (!this.#there.has(path)) return 'missing';
    const [here, there] = [this.#here.get(path), this.#there.get(path)];
    if (!here) return 'unknown';
    return contentOf(here.object) === there ? 'same' : 'different';
  }

  /** The working folder has such a file, and not from Jobdeck. */
  wasThereFirst(path: string): boolean {
    return this.#there.has(path) && !this.#sent.has(path);
  }

  /** The folder has another file of its own by that name. It may be a result, of which ours is an old copy. */
  isForeign(path: string): boolean {
    return (
      this.wasThereFirst(path) &&
      this.compare(path) === 'different' &&
      !this.#isDeclared(path) &&
      !this.#project.isScript(path)
    );
  }

  /** The checksums of those that stay as they were changed there. */
  keptAmong(paths: string[]): Map<string, string> {
    return new Map(
      paths
        .filter(
          (path) => this.#here.has(path) && this.#actionFor(path) === 'keep' && !this.#isWrittenBySteps(path),
        )
        .map((path) => [path, this.#there.get(path) ?? '']),
    );
  }

  /** `inputs` are the declared files and folders that the tasks to run need, and `programs` those that commands start. */
  async decide(
    { sent: { files, links: allLinks }, names }: ProjectState,
    inputs: string[],
    programs: Set<string>,
    mark: number,
  ): Promise<Shipment> {
    const project = this.#project;
    const paths = [...new Set([...files, ...inputs.flatMap((path) => project.filesAt(path))])].toSorted();
    await this.look(paths);
    // A link that is declared, or started as a script, travels as its file.
    const links: Links = new Map([...allLinks].filter(([path]) => !this.#here.has(path)));
    const staleLinks = this.#staleLinks(links);
    const isBehind = (some: Links, path: string): boolean =>
      pathAndFolders(path).some((part) => some.has(part));
    for (const path of paths) if (isBehind(staleLinks, path)) this.#there.delete(path);
    const {
      send = [],
      replace = [],
      keep = [],
      none = [],
    } = Object.groupBy(paths, (path) => this.#actionFor(path));
    const list = new Map(this.#sent);
    for (const path of staleLinks.keys()) list.delete(path);
    for (const path of [...send, ...replace]) list.set(path, this.#entryFor(path, false));
    for (const path of none) list.set(path, this.#entryFor(path, this.#sent.get(path)?.stays ?? true));

    const lost = [...this.#sent].flatMap(([path, { target }]) =>
      target === undefined &&
      !this.#here.has(path) &&
      (!project.stat(path)?.isFile() || isBehind(links, path))
        ? path
        : [],
    );
    // Steps read such a folder whole, so a file that was renamed in it would count twice.
    const filled = new Set(
      inputs.filter((path) => project.hasFolder(path) && project.filesAt(path).length > 0),
    );
    const { gone = [], withdrawn = [] } = Object.groupBy(lost, (path) => {
      if (this.#isGone(path)) return 'gone';
      return this.#isOurs(path) &&
        !this.#declared.isResult(path) &&
        pathAndFolders(path).some((part) => filled.has(part))
        ? 'withdrawn'
        : 'stays';
    });
    await this.#lookThere(gone, () => true);
    await this.#lookThere(withdrawn, () => false);
    for (const path of [...gone, ...withdrawn]) list.delete(path);
    for (const [path, target] of links)
      list.set(path, { ...this.#entryFor(path, false), version: '', target });
    const surplus = withdrawn.filter((path) => this.#there.has(path));
    const removed = gone.filter(
      (path) => this.#there.has(path) && (this.#isAsSent(path) || project.isScript(path)),
    );
    const setAside = [...replace, ...removed.filter((path) => !this.#isAsSent(path))];
    const asideFolder = `.jobdeck/replaced/${mark}`;

    const going = [...send, ...replace];
    const emptyFolders = inputs.flatMap((path) => project.emptyFoldersAt(path));
    const vacated = new Set([...removed, ...surplus].flatMap(pathAndFolders));
    const formerFolders = new Set([...removed, ...surplus].flatMap((path) => pathAndFolders(path).slice(1)));
    const linkedFolders = new Set(
      going
        .filter((path) => isBehind(links, path))
        .map((path) => posix.dirname(followLinks(path, links).real)),
    );
    const scripts = [...going, ...none].filter(
      (path) => names.all.has(path) && (project.isScript(path) || programs.has(path)),
    );
    const text = sentListText(list);
    const told = keep.filter((path) => !this.#isWrittenBySteps(path));
    const { foreign = [], changed = [] } = Object.groupBy(told, (path) =>
      this.#sent.has(path) ? 'changed' : 'foreign',
    );
    return {
      files: going.flatMap((path) => this.#here.get(path) ?? []).toSorted(byPath),
      stamps: going.filter((path) => !this.#here.get(path)).map((path) => [path, this.#versionOf(path)]),
      removed: [...removed, ...surplus],
      before: [
        // On a second try, nothing may be removed through a link that the first has made.
        ...[...staleLinks, ...[...links].filter(([path]) => vacated.has(path))].map(([path, target]) => [
          'jd_drop_link',
          asArgument(path),
          target,
        ]),
        ...[...setAside, ...surplus].map((path) => [
          'jd_set_aside',
          asArgument(path),
          `${asideFolder}/${path}`,
        ]),
        ...removed.map((path) => ['jd_remove_file', asArgument(path)]),
        ...[...formerFolders]
          .filter((path) => !project.hasFolder(path))
          .toSorted()
          .toReversed()
          .map((path) => ['jd_drop_empty_folder', asArgument(path)]),
        ...Array.from(linkedFolders, (path) => ['mkdir', '-p', asArgument(path)]),
        ...Array.from(links, ([path, target]) => ['jd_offer_link', asArgument(path), target]),
      ].map(commandLine),
      after: [
        ...emptyFolders.map((path) => ['mkdir', '-p', asArgument(path)]),
        ...(text === sentListText(this.#sent)
          ? []
          : [['jd_replace', SENT_LIST, `${SENT_LIST}-${mark}`, text]]),
      ].map(commandLine),
      scripts,
      notices: [
        changed.length > 0 &&
          `These files were changed in the working folder and not on this computer, so they stay as they are there: ${someOf(changed)}. To have yours back, remove them there.`,
        foreign.length > 0 &&
          `The working folder has other files of its own by these names, so yours are not sent: ${someOf(foreign)}. To send yours, declare them under inputs or upload.`,
        setAside.length > 0 &&
          `The working folder’s copies of these files may hold changes made there, so they are moved to .jobdeck/replaced: ${someOf(setAside)}.`,
        surplus.length > 0 &&
          `These files are no longer in their declared folder here, so the working folder’s copies are moved to .jobdeck/replaced: ${someOf(surplus)}.`,
      ].filter((notice) => typeof notice === 'string'),
    };
  }

  #actionFor(path: string): Action {
    const [comparison, sent] = [this.compare(path), this.#sent.get(path)];
    if (comparison === 'missing') return 'send';
    const isUnchangedHere = sent?.version === this.#versionOf(path);
    // Only its permissions may differ.
    if (comparison === 'same') return !sent || isUnchangedHere || !this.#isAsSent(path) ? 'none' : 'send';
    if (this.#isAsSent(path)) return 'send';
    if (this.#isWrittenBySteps(path) || this.isForeign(path)) return 'keep';
    if (comparison === 'unknown') return isUnchangedHere ? 'none' : 'send';
    return isUnchangedHere ? 'keep' : 'replace';
  }

  #isWrittenBySteps(path: string): boolean {
    return this.#declared.isOutput(path) || (this.#written.has(path) && !this.#isDeclared(path));
  }

  #isDeclared(path: string): boolean {
    return this.#declared.isInput(path) || this.#declared.isUnderUpload(path);
  }

  #isAsSent(path: string): boolean {
    const sent = this.#sent.get(path);
    return sent !== undefined && contentOf(sent.version) === this.#there.get(path);
  }

  #versionOf(path: string): string {
    return this.#here.get(path)?.object ?? this.#project.firstStamp(path);
  }

  /** Data stays when its copy here is deleted, as does a file that was there first, which may be a result. */
  #entryFor(path: string, wasFound: boolean): SentFile {
    return {
      version: this.#versionOf(path),
      project: digestOf(this.#project.folder),
      workflow: this.#name,
      stays: (wasFound || this.#isDeclared(path)) && !this.#project.isScript(path),
    };
  }

  /** Another project may use the folder too, and another computer may have sent this one. */
  #isOurs(path: string): boolean {
    const { project, workflow } = this.#sent.get(path)!;
    return (
      insidePath(path) === path &&
      (project === digestOf(this.#project.folder) ||
        (workflow === this.#name && this.#project.isScript(path)))
    );
  }

  /** For a file that is no longer here. */
  #isGone(path: string): boolean {
    const isData =
      (this.#declared.isInput(path) && !this.#project.isScript(path)) || this.#declared.isResult(path);
    return this.#isOurs(path) && !this.#sent.get(path)!.stays && !isData;
  }

  /** The links that were made there, and have since been removed, replaced or pointed elsewhere here. */
  #staleLinks(links: Links): Links {
    const isStale = (path: string, target: string): boolean =>
      links.has(path)
        ? links.get(path) !== target
        : this.#here.has(path) || (this.#isOurs(path) && !this.#project.isLink(path));
    return new Map(
      [...this.#sent].flatMap(([path, { target }]) =>
        target !== undefined && isStale(path, target) ? [[path, target] as const] : [],
      ),
    );
  }

  #read(path: string): CodeFile | null {
    const [project, room] = [this.#project, this.#room];
    const stat = project.stat(path);
    project.firstStamp(path);
    if (!stat || ODD_NAME.test(path) || !project.mayRead(path)) return null;
    if (this.#isDeclared(path)) {
      if (!project.isSmallFile(path) || room.files < 1 || room.bytes < stat.size) return null;
      room.files--;
      room.bytes -= stat.size;
    }
    const content = readContent(join(project.folder, path));
    return { path, object: objectOf(stat, content), bytes: content.bytes };
  }

  async #lookThere(paths: string[], isRead: (path: string) => boolean): Promise<void> {
    const [missing, checksums] = await Promise.all([
      this.#folder.missingAmong(new Set(paths.filter((path) => !path.includes('\n')).map(asArgument))),
      this.#folder.checksumsOf(new Set(paths.filter(isRead).map(asArgument))),
    ]);
    for (const path of paths)
      if (!missing.has(asArgument(path))) this.#there.set(path, checksums.get(asArgument(path)) ?? null);
  }
}

/** Copies the files to the local store, and returns their snapshot's hash. Throws if one is not what the plan has read. */
export function pin(files: CodeFile[], project: ProjectFiles, storeFolder: string): string {
  const store = new LocalStore(storeFolder);
  for (const { path, object } of files) {
    const stat = project.stat(path);
    const isSame =
      stat &&
      stampOf(stat) === project.firstStamp(path) &&
      store.keep(project.folder, { path, mode: stat.mode }).sha256 === contentOf(object);
    if (!isSame)
      throw problem(
        'refused',
        `${path} changed while the run was being planned, so nothing was started.`,
        'Run it again. Name files that change all the time in .jobdeckignore.',
      );
  }
  return store.save({ files, symlinks: [] });
}
