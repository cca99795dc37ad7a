// The results that other workflows have left in a working folder. A copy on this computer may be older, and must not replace them.
import { someOf } from '../../shared/format/words.ts';
import { contentOf } from '../code/manifest.ts';
import { declaredBy, pathAndFolders } from './declared-files.ts';
import { rowsOf, type Workflow } from './model.ts';
import { insidePath, type ProjectFiles } from './project-files.ts';
import type { SentFile } from './sent-files.ts';
import { asArgument } from './task-records.ts';
import type { WorkingFolder } from './working-folder.ts';

/** Of a file that went without the store, no checksum is known. */
const OBJECT = /^[0-9a-f]{64}/;

/** Those of which the project has a copy. A file that is still as Jobdeck sent it is nobody's result. */
export async function resultsOfOthers(
  workflow: Workflow,
  project: ProjectFiles,
  folder: WorkingFolder,
  sent: Map<string, SentFile>,
): Promise<string[]> {
  const outputs = new Set((await folder.outputsOfOthers(workflow)).flatMap((path) => insidePath(path) ?? []));
  const copies = [...outputs].flatMap((path) => project.filesAt(path)).filter((path) => !path.includes('\n'));
  const [missing, checksums] = await Promise.all([
    folder.missingAmong(new Set(copies.map(asArgument))),
    folder.checksumsOf(
      new Set(copies.filter((path) => sent.get(path)?.version.match(OBJECT)).map(asArgument)),
    ),
  ]);
  const isAsSent = (path: string): boolean => {
    const checksum = checksums.get(asArgument(path));
    return sent.has(path) && (checksum === undefined || checksum === contentOf(sent.get(path)!.version));
  };
  return copies.filter((path) => !missing.has(asArgument(path)) && !isAsSent(path));
}

/** Who declares such a file may mean the copy here. */
export function othersNotices({ steps, sets }: Workflow, results: string[]): string[] {
  if (results.length === 0) return [];
  const inputs = new Set(
    steps.flatMap((step) => rowsOf(sets, step).flatMap((cells) => declaredBy(step, 'inputs', cells))),
  );
  const read = results.filter((path) => pathAndFolders(path).some((part) => inputs.has(part)));
  return read.length === 0
    ? []
    : [
        `Another workflow made these inputs in the working folder, so your copies are not sent: ${someOf(read)}. To send yours, remove them there.`,
      ];
}
