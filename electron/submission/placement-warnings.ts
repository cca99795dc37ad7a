import { posix } from 'node:path';
import { isAtOrBelow } from '../../shared/model/files.ts';
import { someOf } from '../../shared/format/words.ts';
import type { Placed } from '../code/cluster-store.ts';
import type { CodeFile } from '../code/manifest.ts';
import { codeFolder } from '../code/place.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { declaredOutputs } from '../jobs/outputs.ts';
import type { JobRecord } from '../store/records.ts';

/** Each is compared with every file. */
const MAX_PATTERNS = 20;

/** The files that would pass for the job's results, though it has not run. */
function outputsAmong(cluster: ClusterContext, job: JobRecord, files: CodeFile[]): string[] {
  const folder = codeFolder(job.own!.code!.place);
  const outputs = declaredOutputs(cluster, job)
    .flat()
    .map((output) => ({ ...output, path: posix.relative(folder, output.path) }));
  const exact = new Set(outputs.map(({ path }) => path));
  const wide = outputs.slice(0, MAX_PATTERNS);
  return files.flatMap(({ path }) =>
    exact.has(path) ||
    wide.some((output) =>
      output.hasWildcards ? posix.matchesGlob(path, output.path) : isAtOrBelow(path, output.path),
    )
      ? path
      : [],
  );
}

/** What the user should know of the folder that a job is about to run in. */
export function placementWarnings(
  cluster: ClusterContext,
  job: JobRecord,
  files: CodeFile[],
  { made, changed }: Placed,
): string[] {
  const { place } = job.own!.code!;
  const early = outputsAmong(cluster, job, files);
  return [
    ...made.map(
      (path) =>
        `${place.project} had no ${path}, so the link leads to a new, empty folder. If the job reads from it, upload the data there.`,
    ),
    changed.length > 0 &&
      `An earlier attempt changed ${someOf(changed)} in ${codeFolder(place)}, and this one goes on from that. A file that you remove there is put back from the snapshot at the next rerun.`,
    early.length > 0 &&
      `The snapshot already holds ${someOf(early)}, which the job declares as its output. Name earlier results in .gitignore or .jobdeckignore, or they may pass for this job’s.`,
  ].filter((warning) => warning !== false);
}
