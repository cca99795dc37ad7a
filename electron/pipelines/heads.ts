// Finds the job in which a tool itself runs.
import { posix } from 'node:path';
import { commandLine } from '../../shared/format/shell.ts';
import { type ClusterContext, logPath } from '../jobs/cluster-context.ts';
import { summarize } from '../jobs/summary.ts';
import type { PipelineRecord } from '../store/pipeline-store.ts';
import type { JobRecord } from '../store/records.ts';
import { type Run, SLACK_MS, timeOf } from './run.ts';
import { runInFolders } from './tool-logs.ts';

const MAX_CANDIDATES = 20;

function isInFolderOf({ record, members }: Run, job: JobRecord): boolean {
  const { workdir } = summarize(job);
  const { tool, folder, log } = record;
  const shared = tool === 'nextflow' && !log ? folder && posix.dirname(folder) : folder;
  return workdir !== null && (workdir === shared || workdir === members.values().next().value?.job.workdir);
}

/** Those of `jobs` that were running when the run submitted its first job, the likeliest first. */
export function headCandidates(run: Run, jobs: JobRecord[]): JobRecord[] {
  const at = run.firstSubmittedAt;
  const running = jobs.filter((job) => {
    const { startedAt, endedAt, attempts, taskCounts } = summarize(job);
    // A job that has started again tells only its latest start.
    const from = attempts > 1 ? job.createdAt : (timeOf(startedAt) ?? Infinity);
    return (
      !taskCounts && !job.deletion && from <= at + SLACK_MS && (timeOf(endedAt) ?? Infinity) >= at - SLACK_MS
    );
  });
  const { here = [], elsewhere = [] } = Object.groupBy(running, (job) =>
    isInFolderOf(run, job) ? 'here' : 'elsewhere',
  );
  return [...here, ...elsewhere].slice(0, MAX_CANDIDATES);
}

function logsOf(cluster: ClusterContext, { submissions }: JobRecord): string[] {
  const paths = submissions.flatMap((submission) =>
    submission.tasks.flatMap((task) =>
      (['stdout', 'stderr'] as const).flatMap((stream) => logPath(cluster, submission, task, stream) ?? []),
    ),
  );
  return [...new Set(paths)];
}

/** For each run. A job is its head for certain if it alone has printed a line that only this run prints. */
export async function findHeads(
  cluster: ClusterContext,
  sought: { run: Run; candidates: JobRecord[] }[],
): Promise<PipelineRecord['head'][]> {
  const parts = sought.flatMap(({ run, candidates }, position) => {
    const mark = run.record.log?.mark;
    return (mark ? candidates : []).map((job) => {
      const [label, files] = [`${position}/${job.id}`, logsOf(cluster, job)];
      const folders = files.map((file) => posix.dirname(file));
      return { label, folders, lines: [commandLine(['jd_is_head', label, mark!, ...files])] };
    });
  });
  const printed = new Set((await runInFolders(cluster, 'Look for a pipeline’s head job', parts)).split('\n'));
  return sought.map(({ run, candidates }, position) => {
    const proven = candidates.filter(({ id }) => printed.has(`head ${position}/${id}`));
    if (proven.length === 1) return { job: proven[0]!.id, isGuess: false };
    const likely = candidates.filter((job) => isInFolderOf(run, job));
    return likely.length === 1 ? { job: likely[0]!.id, isGuess: true } : null;
  });
}
