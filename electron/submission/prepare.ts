// Turns a request into the exact files and command of one submission. No I/O.
import { posix } from 'node:path';
import { tokenOf } from '../../shared/model/scheduler-status.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Ranges } from '../../shared/format/ranges.ts';
import type { JobRequest, SubmissionPreview } from '../../shared/model/request.ts';
import { rowsToRun } from '../../shared/model/sweep.ts';
import { commandLine, quote } from '../../shared/format/shell.ts';
import { codeFolder } from '../code/place.ts';
import type { ArrayChunk } from '../jobs/submit-events.ts';
import { isRenumbered } from '../jobs/numbering.ts';
import {
  jobFolders,
  remotePath,
  rootFolder,
  type ClusterContext,
  submissionDirectory,
  targetOf,
} from '../jobs/cluster-context.ts';
import { outputNotes } from '../jobs/outputs.ts';
import { scriptNameOf } from '../jobs/versions.ts';
import type { Parent, PlanInput, SubmitPlan } from '../schedulers/scheduler.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { nextChunk } from './array-chunk.ts';
import { scriptInProject, snapshotNotes } from './in-snapshot.ts';
import { refuseUnfitParts } from './parts.ts';
import { codePlace, type Folder, originalPath, projectFolder } from './project-folder.ts';
import { mendScript } from '../scripts/script.ts';
import { outputLimitNotes, refuseSharedLogs, refuseUnfitSession, refuseUnsupported } from './unsupported.ts';
import { rowsFile, wrapperPassages } from './wrapper.ts';

export type Own = NonNullable<JobRecord['own']>;

export interface Prepared extends SubmissionPreview {
  input: PlanInput;
  plan: SubmitPlan;
  chunk: ArrayChunk;
  /** The wrapper's text in pieces, of which the long ones are mostly the same for every job. */
  passages: string[];
  /** For the submission's directory, besides the wrapper. */
  files: Record<string, string>;
  token: string;
  callerEnvironment: Own['callerEnvironment'];
  directory: string;
  /** Where the submit command runs, and whether it may be created. */
  submitFrom: Folder;
}

export function ownPart(cluster: ClusterContext, key: string, request: JobRequest): Own {
  return { key, folder: posix.join(jobFolders(cluster), key), request };
}

/** What the job's other submissions and its parents mean for this one. */
export interface Circumstances {
  after: Parent[];
  cancelled: Ranges;
  /** Gives the file of earlier-logs.ts for the tasks that this submission takes. */
  earlierLogs?: (indexes: Ranges | null) => string;
}

/** Throws for a request that cannot be submitted. */
export function prepare(
  cluster: ClusterContext,
  own: Own,
  submission: Pick<SubmissionRecord, 'number' | 'resources' | 'indexes' | 'retries'> &
    Partial<Pick<SubmissionRecord, 'description' | 'maxTasks'>>,
  { after, cancelled, earlierLogs }: Circumstances,
): Prepared {
  const { scheduler } = cluster;
  const { resources, indexes, maxTasks } = submission;
  refuseUnsupported(cluster, own.request, resources);
  const { script, notes } = mendScript(own.request.script, scheduler, own.request.fileName);
  const { code } = own.request;
  const place = code && (own.code?.place ?? codePlace(cluster, own.key, own.request));
  const submitFrom = place
    ? { path: posix.join(codeFolder(place), code.subfolder ?? ''), create: true }
    : projectFolder(cluster, own.request);
  const inProject = scriptInProject(cluster, own.request);
  // A file's name may hold a newline, which has no place in a job's.
  const request = {
    ...own.request,
    // It wins over a directive that names another folder.
    ...(place && { workdir: submitFrom.path }),
    ...(own.request.logFolder?.startsWith('~/') && { logFolder: remotePath(cluster, own.request.logFolder) }),
    script,
    fileName: own.request.fileName?.replace(/\p{Cc}/gu, ' ') || undefined,
  };
  const token = tokenOf(own.key, submission.number);
  const directory = submissionDirectory(own.folder, submission);
  const asWritten: PlanInput = {
    request,
    resources,
    target: targetOf(cluster, null),
    token,
    folder: own.folder,
    directory,
    home: cluster.host.home,
    workdir: submitFrom.path,
    wrapperPath: `${directory}/wrapper.sh`,
    scriptPath: posix.join(own.folder, scriptNameOf(own)),
    originalPath:
      place && inProject ? posix.join(codeFolder(place), inProject) : originalPath(cluster, own.request),
    array: null,
    after,
  };
  const written = scheduler.plan(asWritten);
  refuseUnfitSession(request, written);
  refuseUnfitParts(asWritten, written);
  const { sweep } = request;
  if (sweep && written.indexes)
    throw problem(
      'invalid',
      'The script asks for an array of its own, and the sheet would make another.',
      'Remove the script’s array directive.',
      'script',
    );

  const isAsWritten =
    !sweep && (!indexes || (submission.retries === 0 && cancelled.length === 0 && !maxTasks));
  const chunk =
    indexes && !isAsWritten
      ? nextChunk(indexes, cancelled, scheduler.arrays, asWritten.target, Boolean(sweep), maxTasks)
      : { indexes: written.indexes, schedulerIndexes: written.indexes, rest: [] };
  // The queue may have shown a throttle that the user has changed since.
  const throttle = submission.description?.throttle ?? sweep?.throttle ?? written.description.throttle;
  const input =
    isAsWritten || !chunk.schedulerIndexes
      ? asWritten
      : { ...asWritten, array: { indexes: chunk.schedulerIndexes, throttle } };
  const plan = input === asWritten ? written : scheduler.plan(input);
  if (sweep && input.array) refuseSharedLogs(cluster, plan, chunk.rest.length > 0 || isRenumbered(chunk));

  const { name, workdir } = plan.description;
  if (`${workdir}/`.startsWith(`${rootFolder(cluster)}/`)) {
    throw problem(
      'invalid',
      `${workdir} belongs to Jobdeck, which removes it when its job is deleted.`,
      'Choose a working folder of your own.',
      'workdir',
    );
  }
  const rows = rowsFile(cluster, request, chunk);
  const logsToCopy = earlierLogs?.(chunk.indexes);
  const passages = wrapperPassages(cluster, input, plan, rows, place);
  return {
    name,
    workdir,
    folder: own.folder,
    command: `cd ${quote(submitFrom.path)} && ${commandLine(plan.argv)}${plan.stdin ? ` <${quote(plan.stdin)}` : ''}`,
    wrapper: `${passages.join('\n')}\n`,
    passages,
    script,
    notes: [
      ...notes,
      ...plan.notes,
      ...(plan.warnings ?? []),
      ...outputNotes(cluster, request, chunk.indexes !== null),
      ...outputLimitNotes(cluster, request, plan),
      ...(place ? snapshotNotes(cluster, own.request, place, plan) : []),
    ],
    input,
    plan: { ...plan, description: { ...plan.description, throttle } },
    chunk,
    files: {
      ...plan.files,
      ...(rows && { rows }),
      ...(logsToCopy && { 'earlier-logs': logsToCopy }),
      ...((request.staging ?? plan.isUnshared) && { unshared: '' }),
    },
    token,
    callerEnvironment: own.callerEnvironment,
    directory,
    submitFrom,
  };
}

export function prepareFirst(cluster: ClusterContext, own: Own, after: Parent[] = []): Prepared {
  const { resources, sweep } = own.request;
  const indexes = sweep ? rowsToRun(sweep) : null;
  return prepare(cluster, own, { number: 1, resources, indexes, retries: 0 }, { after, cancelled: [] });
}
