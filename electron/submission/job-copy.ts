// The request that would run a job again.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { problem } from '../../shared/model/failure.ts';
import type { JobCopy } from '../../shared/api/form.ts';
import { describeSize, isFinal } from '../../shared/model/job.ts';
import { type JobRequest, requestSchema, singleLine } from '../../shared/model/request.ts';
import { formatRanges, type Ranges, soleIndex } from '../../shared/format/ranges.ts';
import { handleOf, type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import { partsToRerun, type RerunChoice } from '../jobs/retry.ts';
import { lastSubmission, partsOf, publicId, summarize, tasksOf } from '../jobs/summary.ts';
import { askCommand, findScriptFile, type ScriptFile } from '../jobs/terminal-command.ts';
import type { JobRecord } from '../store/records.ts';
import { parentsOf } from './after.ts';

export function copyOwnJob(cluster: ClusterContext, job: JobRecord, request: JobRequest): JobCopy {
  const { partOf, afterEnded: _afterEnded, ...kept } = request;
  const { resources } = lastSubmission(job);
  const liveIds = (list: 'after' | 'afterEnded'): string[] =>
    parentsOf(cluster, job, list)
      .map(summarize)
      .flatMap(({ id, state }) => (isFinal(state) ? [] : id));
  const unmet = parentsOf(cluster, job)
    .map(summarize)
    .filter(({ state }) => isFinal(state) && state !== 'succeeded');
  return {
    cluster: job.cluster,
    request: { ...kept, resources, after: liveIds('after'), afterEnded: liveIds('afterEnded') },
    notes: [
      ...(isDeepStrictEqual(resources, request.resources)
        ? []
        : ['The resources are those of its last attempt.']),
      ...(request.code ? ['The copy takes a new snapshot of the project, as it is when you submit it.'] : []),
      ...unmet.map(
        ({ id, name }) =>
          `The original waited for ${id} (${name}), which did not succeed. The copy does not wait for it.`,
      ),
      ...(partOf
        ? [
            `This script was made for the workflow ${partOf.workflow}, and still writes the records by which that reuses ${partOf.step}. To change the step, edit the workflow.`,
          ]
        : []),
    ],
  };
}

/** The scheduler's own copy if it still has one, else what the command line names. */
async function scriptOf(
  cluster: ClusterContext,
  job: JobRecord,
  line: string,
): Promise<{ script: string; file: ScriptFile | null; notes: string[]; isRebuilt?: true }> {
  const { scheduler } = cluster;
  const submission = lastSubmission(job);
  const { id, workdir } = summarize(job);
  const query = scheduler.fetchScript?.(targetOf(cluster, submission.server), handleOf({ job, submission }));
  // Under a reused id, the scheduler has the later job's script.
  const isReused = cluster.repository
    .withSchedulerId(job.cluster, submission.schedulerId ?? '')
    .some(
      (other) => other.job.id !== job.id && (other.submission.notBefore ?? 0) > (submission.notBefore ?? 0),
    );
  const fetched = query && !isReused && (await cluster.link.query(query));
  const file = await findScriptFile(cluster, submission, line, fetched || null);
  if (fetched) return { script: fetched, file, notes: [] };
  const command = scheduler.readCommand?.(line, { script: null, indexes: null, throttle: null });
  if (command?.isInteractive)
    throw problem(
      'invalid',
      `Job ${id} ran interactively, so it has no script.`,
      `Run it again in a terminal. Its command was: ${line}`,
    );
  if (command?.script && !file) return { script: command.script, file, notes: [], isRebuilt: true };
  if (!file)
    throw problem(
      'not-found',
      `${scheduler.info.label} does not have the script of job ${id}${line && `, and it was not found from the command “${line}”`}.`,
      `Open the script’s own file instead${workdir ? `; the job ran in ${workdir}` : ''}.`,
    );
  return {
    script: file.text,
    file,
    notes: [
      file.isNewer
        ? `${file.path} has changed since ${id} was submitted. The copy runs it as it is now.`
        : `The script is read from ${file.path}, as ${scheduler.info.label} no longer has it.`,
    ],
  };
}

/** Null for all of them, or outside an array. */
function indexesToCopy(job: JobRecord, choice: RerunChoice): Ranges | null {
  if (!choice.failedOnly && !choice.tasks) return null;
  const parts = partsToRerun(job, choice);
  if (parts.length === 0)
    throw problem(
      'invalid',
      `Nothing of job ${publicId(job)} is known to have failed.`,
      'Rerun all of it, if that is what you want.',
    );
  return parts[0]!.indexes && tasksOf(parts);
}

export async function copyOutsideJob(
  cluster: ClusterContext,
  job: JobRecord,
  choice: RerunChoice,
): Promise<JobCopy> {
  const { scheduler } = cluster;
  const summary = summarize(job);
  const { id, name, workdir, queue, account, limitSeconds, taskCounts, throttle } = summary;
  if (job.submissions.length > 1)
    throw problem(
      'invalid',
      `Job ${id} follows several jobs as one, each with a script of its own.`,
      'Open their scripts’ own files instead.',
    );
  const chosen = indexesToCopy(job, choice);
  // Without accounting the script may still be had, and the notes say what is missing.
  const line = (await askCommand(cluster, lastSubmission(job)).catch(() => null)) ?? '';
  const { script, file, notes: scriptNotes, isRebuilt } = await scriptOf(cluster, job, line);
  // It would write its records into the folder of the job that it was made for.
  if (/^jd_token=/m.test(script))
    throw problem(
      'invalid',
      `Job ${id} was submitted by another copy of Jobdeck, so the scheduler has only its wrapper.`,
      'Open it there, or open the file `script` in its job folder.',
    );

  const seen = taskCounts && tasksOf(partsOf(job));
  const command = scheduler.readCommand?.(line, {
    script: isRebuilt ? null : script,
    foundPath: file?.namedAs,
    indexes: chosen ?? (line ? null : seen),
    throttle,
  });

  // The scheduler's figures show what was given on the command line, where the script does not say the same.
  const written = scheduler.readScript?.(script);
  const unlessWritten = <Value>(value: Value | null, inScript: Value | undefined): Value | undefined =>
    value && value !== inScript ? value : undefined;
  const { fields } = scheduler.info;
  const walltimeSeconds = unlessWritten(limitSeconds, written?.resources.walltimeSeconds);
  const request = requestSchema.parse({
    script,
    // A script may ask the scheduler for its own path.
    ...(file && {
      fileName: posix.basename(file.path),
      source: { side: 'cluster', folder: posix.dirname(file.path) },
    }),
    name: singleLine.safeParse(unlessWritten(name, written?.name)).data,
    workdir: singleLine.safeParse(workdir).data,
    args: command?.args,
    resources: {
      queue: fields.queue && unlessWritten(queue, written?.resources.queue),
      account: fields.account && unlessWritten(account, written?.resources.account),
      walltimeSeconds: requestSchema.shape.resources.safeParse({ walltimeSeconds }).data?.walltimeSeconds,
      ...command?.resources,
    },
  });
  const had = describeSize(summary);
  return {
    cluster: job.cluster,
    request,
    notes: [
      line
        ? `${id} was submitted with: ${line}`
        : `Of the command line that submitted ${id}, only the name, folder, queue, account and walltime could be recovered.`,
      ...(had && (!line || isRebuilt) ? [`The job had ${had}.`] : []),
      ...(seen && !command
        ? [
            `It was an array of the tasks ${formatRanges(seen)}. The copy runs the tasks that its script names${chosen ? `, and not just ${formatRanges(chosen)}` : ''}.`,
          ]
        : []),
      ...(chosen && command
        ? [
            `The copy runs only ${soleIndex(chosen) === null ? 'the tasks' : 'task'} ${formatRanges(chosen)}, whatever its script says.`,
          ]
        : []),
      ...scriptNotes,
      ...(command?.notes ?? []),
      'The variables and modules of the terminal that submitted it could not be recovered.',
    ],
  };
}
