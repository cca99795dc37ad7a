// Reads all runs of a job at once: when it has ended, and when its tasks are listed.
import { plural } from '../../shared/format/words.ts';
import { commandLine } from '../../shared/format/shell.ts';
import type { Json } from '../../shared/model/job.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { type Run, startedRuns } from '../jobs/runs.ts';
import type { JobRecord } from '../store/records.ts';
import type { MetricsReader } from './metrics-reader.ts';
import { MAX_RESULTS_BYTES, parseResults, resultsName } from './results.ts';
import type { Brief } from './stored.ts';

/** Of later tasks only the results are read, until someone looks at them. */
const MAX_LOGS_READ_UNASKED = 1000;

export async function refreshJobs(reader: MetricsReader, jobs: JobRecord[]): Promise<void> {
  const runs = jobs.map(startedRuns);
  await reader.refresh(
    runs.flatMap((ofJob) => ofJob.slice(0, MAX_LOGS_READ_UNASKED)),
    { logs: true },
  );
  await reader.refresh(
    runs.flatMap((ofJob) => ofJob.slice(MAX_LOGS_READ_UNASKED)),
    { logs: false },
  );
}

/** A quick look at the file of the job as a whole. Null unless it holds results. */
export async function readJobResults(
  { link }: ClusterContext,
  { own }: JobRecord,
): Promise<{ results: Json } | null> {
  if (!own) return null;
  const { stdout } = await link.run({
    purpose: 'Read a job’s results',
    script: commandLine([
      'head',
      '-c',
      MAX_RESULTS_BYTES + 1,
      `${own.folder}/${resultsName(own.request, null)}`,
    ]),
    timeoutSeconds: 5,
  });
  const read = parseResults(stdout);
  return 'results' in read ? read : null;
}

/** Names the first task whose results cannot be shown, and counts the others. `briefs` has one for each run. */
export function resultsWarnings(runs: Run[], briefs: (Brief | undefined)[]): string[] {
  const [first, ...others] = runs.flatMap(({ task }, at) => {
    const warning = briefs[at]?.resultsWarning;
    return warning ? (task === null || runs.length === 1 ? warning : `Task ${task}: ${warning}`) : [];
  });
  const rest = `The results of ${plural(others.length, 'other task')} cannot be shown either.`;
  return first === undefined ? [] : others.length > 0 ? [first, rest] : [first];
}

/** An array has results as a whole only where just one of its tasks wrote any. Null where nothing was written. */
export function resultsOfJob(
  reader: MetricsReader,
  job: JobRecord,
): { results: Json; warnings: string[] } | null {
  const runs = startedRuns(job);
  const briefs = reader.briefs(runs);
  const written = briefs.filter((brief) => brief && brief.results !== null);
  const warnings = resultsWarnings(runs, briefs);
  if (written.length + warnings.length === 0) return null;
  return { results: written.length === 1 && warnings.length === 0 ? written[0]!.results : null, warnings };
}
