// What a workflow's project holds now, and which of it each step needs.
import { someOf } from '../../shared/format/words.ts';
import { declaredBy, type DeclaredFiles, pathAndFolders } from './declared-files.ts';
import type { Delivery } from './delivery.ts';
import { digestOf, type Workflow } from './model.ts';
import { NamedFiles } from './named-files.ts';
import { IMPORTABLE, type ProjectFiles } from './project-files.ts';
import { followLinks } from './project-links.ts';
import type { ProjectLister, ProjectListing } from './project-listing.ts';
import type { Version } from './versions.ts';

export interface Surroundings {
  workflow: Workflow;
  /** The name of the workflow's file. */
  file: string;
  project: ProjectFiles;
  declared: DeclaredFiles;
  lister: ProjectLister;
  /** Null where the workflow runs in place. */
  delivery: Delivery | null;
  /** Those that were noted by earlier runs. */
  earlier: Version[];
  /** As `runTimes` gives them. */
  times: [number, number][];
}

export interface ProjectState {
  names: NamedFiles;
  version: Version;
  /** What the working folder is to hold, besides the declared inputs. */
  sent: Pick<ProjectListing, 'files' | 'links'>;
  /** Changes with anything that would make a run do something else. */
  digest: string;
  notices: string[];
}

/** Whether a step made the file, though it did not declare it. */
function isMade(
  { project, delivery, earlier, times }: Surroundings,
  names: NamedFiles,
  path: string,
  digest: string,
): boolean {
  const digests = earlier.flatMap(({ made }) => made.get(path) ?? []);
  if (digests.includes(digest)) return true;
  const isNew = !earlier.some(({ files }) => files.has(path)) && !project.isScript(path);
  const changedAt = project.changedAt(path);
  if (times.some(([start, end]) => start <= changedAt && changedAt <= end))
    return isNew || names.written.has(path);
  // It was downloaded.
  return isNew && earlier.length > 0 && digests.length === 0 && Boolean(delivery?.wasThereFirst(path));
}

function obstacleNotice(obstacle: string, isInPlace: boolean): string {
  const effect = isInPlace
    ? 'So Jobdeck notices changes only in the files that the steps name or declare.'
    : 'So only the scripts and small files that the steps name, and what they declare, are sent and checked for changes.';
  return `${obstacle} ${effect} Name what the workflow does not need in .jobdeckignore.`;
}

export async function projectState(around: Surroundings): Promise<ProjectState> {
  const { workflow, project, declared, lister, delivery, earlier } = around;
  const { files: listed, links, obstacle } = await lister.whole();
  const uploaded = workflow.upload.flatMap((path) => project.filesAt(path));
  const known = new Set([
    ...listed,
    ...links.keys(),
    ...uploaded,
    ...earlier.flatMap(({ files }) => [...files.keys()]),
  ]);
  const names = new NamedFiles(workflow, around.file, project, declared, known, links);
  const namedWhere = (isHere: boolean): string[] =>
    workflow.steps
      .filter(({ where }) => isHere === (!delivery || where === 'computer'))
      .flatMap((step) => [...names.of(step).shared, ...[...names.of(step).ofRows.values()].flat()])
      .filter((path) => project.mayRead(path));
  const [namedHere, namedThere] = [namedWhere(true), namedWhere(false)];

  const offered = new Set([
    ...(obstacle ? await lister.among(names.all) : listed),
    ...uploaded,
    // Steps that do not declare them may import them too.
    ...[...new Set(workflow.steps.flatMap((step) => declaredBy(step, 'inputs', [])))]
      .flatMap((path) => (declared.isInput(path) ? project.filesAt(path) : []))
      .filter((path) => IMPORTABLE.test(path) && !declared.isResult(path)),
    ...workflow.steps.flatMap(({ scripts }) => scripts.paths).filter((path) => !declared.isOutput(path)),
    ...namedThere.filter((path) => declared.isInput(path) && !declared.isResult(path)),
  ]);
  await delivery?.look([...offered], names.written);
  const isWatched = (path: string): boolean =>
    !declared.isOutput(path) && (names.all.has(path) || !names.written.has(path));
  const watched = new Set([
    ...[...offered].filter((path) => !delivery?.isForeign(path)),
    ...links.keys(),
    ...namedHere,
    ...workflow.steps
      .flatMap((step) => [...names.of(step).inFolders])
      .filter((path) => declared.isInput(path) && project.hasFile(path)),
  ]);
  const linkDigest = (path: string): string => {
    const { real } = followLinks(path, links);
    // Nothing else watches an ignored file behind it.
    const hides =
      names.all.has(path) && project.hasFile(path) && !known.has(real) && !declared.isResult(real);
    return digestOf([links.get(path), hides && project.codeDigest(path)]);
  };
  const digests = new Map(
    [...watched]
      .filter(isWatched)
      .toSorted()
      .map((path) => [path, links.has(path) ? linkDigest(path) : project.codeDigest(path)]),
  );
  const { made = [], files = [] } = Object.groupBy(digests.keys(), (path) =>
    isMade(around, names, path, digests.get(path)!) ? 'made' : 'files',
  );
  const digestsOf = (paths: string[]): Map<string, string> =>
    new Map(paths.map((path) => [path, digests.get(path)!]));
  const version = {
    files: digestsOf(files),
    made: digestsOf(made),
    kept: delivery?.keptAmong(files) ?? new Map<string, string>(),
    doubtful: [],
    isExact: !obstacle,
  };

  const unsent = [...new Set(namedThere)].filter(
    (path) =>
      !offered.has(path) &&
      !names.written.has(path) &&
      !declared.isResult(path) &&
      !pathAndFolders(path).some((part) => links.has(part)),
  );
  // In place, a run under way sees every edit anyway, and its own files come and go.
  const decisive = delivery ? files : files.filter((path) => names.all.has(path) && !names.written.has(path));
  return {
    names,
    version,
    sent: {
      files: [...offered].filter(
        (path) => !version.made.has(path) || declared.isUnderUpload(path) || declared.isInput(path),
      ),
      links,
    },
    digest: digestOf(decisive.map((path) => [path, links.get(path) ?? project.digest(path)])),
    notices: [
      ...(obstacle ? [obstacleNotice(obstacle, !delivery)] : []),
      ...(unsent.length > 0
        ? [
            `A step names these files, but they are ignored or too large, so they are not sent: ${someOf(unsent)}. To send them, declare them under inputs.`,
          ]
        : []),
    ],
  };
}
