// Turns a request into the exact files and command of one submission. No I/O.
import { posix } from 'node:path';
import { tokenOf } from '../../shared/evidence.ts';
import { problem } from '../../shared/failure.ts';
import { parseRanges, type Ranges } from '../../shared/ranges.ts';
import type { JobRequest, SubmissionPreview, Sweep } from '../../shared/request.ts';
import { commandLine, quote } from '../../shared/shell.ts';
import { localShellPath } from '../connection/local.ts';
import type { Piece } from '../monitor/handover.ts';
import { isRenumbered } from '../monitor/numbering.ts';
import { remotePath, rootFolder, type Site, submissionDirectory, targetOf } from '../monitor/site.ts';
import type { Parent, PlanInput, SubmitPlan } from '../schedulers/scheduler.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { nextPiece } from './piece.ts';
import { mendScript } from './script.ts';
import { refuseSharedLogs, refuseUnsupported } from './unsupported.ts';
import { renderWrapper, rowsFile } from './wrapper.ts';

type Own = NonNullable<JobRecord['own']>;

export interface Prepared extends SubmissionPreview {
  input: PlanInput;
  plan: SubmitPlan;
  piece: Piece;
  /** For the submission's directory, besides the wrapper. */
  files: Record<string, string>;
  token: string;
  directory: string;
  /** Where the submit command runs, and whether it may be created. */
  submitFrom: { path: string; create: boolean };
}

export function ownPart(site: Site, key: string, request: JobRequest): Own {
  return { key, folder: posix.join(rootFolder(site), 'jobs', key), request };
}

function submitFolder(site: Site, { workdir, source, createWorkdir }: JobRequest): Prepared['submitFrom'] {
  const isLocal = site.record.settings.connection.kind === 'local';
  const resolve = (path: string): string =>
    remotePath(site, isLocal ? localShellPath(path, site.host.home) : path);
  const here = source && (isLocal || source.side === 'cluster') ? resolve(source.folder) : null;
  if (workdir) {
    const isRelative = !/^([~/]|[A-Za-z]:)/.test(workdir);
    return {
      path: here && isRelative ? posix.resolve(here, workdir) : resolve(workdir),
      create: createWorkdir,
    };
  }
  if (here) return { path: here, create: false };
  const project = source?.folder.split(/[\\/]/).findLast((part) => !/^\.*$/.test(part)) ?? '';
  return { path: posix.join(site.host.home, 'jobdeck', project), create: true };
}

function rowsToRun({ rows, only }: Sweep): Ranges {
  const chosen = parseRanges(only?.replaceAll(' ', '') ?? `1-${rows.length}`);
  if (chosen && chosen[0]![0] >= 1 && chosen.at(-1)![1] <= rows.length) return chosen;
  throw problem(
    'invalid',
    `“${only}” is not a choice among rows 1 to ${rows.length}.`,
    'Write it like 1-3 or 2,7,10-20.',
    'only',
  );
}

/** What the job's other submissions and its parents mean for this one. */
export interface Circumstances {
  after: Parent[];
  cancelled: Ranges;
}

/** Throws for a request that cannot be submitted. */
export function prepare(
  site: Site,
  own: Own,
  submission: Pick<SubmissionRecord, 'number' | 'resources' | 'indexes' | 'retries'> &
    Partial<Pick<SubmissionRecord, 'description'>>,
  { after, cancelled }: Circumstances,
): Prepared {
  const { scheduler } = site;
  const { resources, indexes } = submission;
  refuseUnsupported(site, own.request, resources);
  const { script, notes } = mendScript(own.request.script, scheduler);
  // A file's name may hold a newline, which has no place in a job's.
  const request = {
    ...own.request,
    script,
    fileName: own.request.fileName?.replace(/\p{Cc}/gu, ' ') || undefined,
  };
  const token = tokenOf(own.key, submission.number);
  const directory = submissionDirectory(own.folder, submission);
  const submitFrom = submitFolder(site, request);
  const asWritten: PlanInput = {
    request,
    resources,
    target: targetOf(site, null),
    token,
    folder: own.folder,
    directory,
    workdir: submitFrom.path,
    wrapperPath: `${directory}/wrapper.sh`,
    array: null,
    after,
  };
  const written = scheduler.plan(asWritten);
  const { sweep } = request;
  if (sweep && written.indexes)
    throw problem(
      'invalid',
      'The script asks for an array of its own, and the sheet would make another.',
      'Remove the script’s array directive.',
      'script',
    );

  const isAsWritten = !sweep && (!indexes || (submission.retries === 0 && cancelled.length === 0));
  const piece =
    indexes && !isAsWritten
      ? nextPiece(indexes, cancelled, scheduler.arrays, asWritten.target, Boolean(sweep))
      : { indexes: written.indexes, schedulerIndexes: written.indexes, rest: [] };
  // The queue may have shown a throttle that the user has changed since.
  const throttle = submission.description?.throttle ?? sweep?.throttle ?? written.description.throttle;
  const input =
    isAsWritten || !piece.schedulerIndexes
      ? asWritten
      : { ...asWritten, array: { indexes: piece.schedulerIndexes, throttle } };
  const plan = input === asWritten ? written : scheduler.plan(input);
  if (sweep && input.array) refuseSharedLogs(site, plan, piece.rest.length > 0 || isRenumbered(piece));

  const { name, workdir } = plan.description;
  if (`${workdir}/`.startsWith(`${rootFolder(site)}/`)) {
    throw problem(
      'invalid',
      `${workdir} belongs to Jobdeck, which removes it when its job is deleted.`,
      'Choose a working folder of your own.',
      'workdir',
    );
  }
  const rows = rowsFile(site, request, piece);
  return {
    name,
    workdir,
    folder: own.folder,
    command: `cd ${quote(submitFrom.path)} && ${commandLine(plan.argv)}${plan.stdin ? ` <${quote(plan.stdin)}` : ''}`,
    wrapper: renderWrapper(site, input, plan, rows),
    script,
    notes: [...notes, ...plan.notes],
    input,
    plan: { ...plan, description: { ...plan.description, throttle } },
    piece,
    files: {
      ...plan.files,
      ...(rows && { rows }),
      ...((request.staging ?? plan.isUnshared) && { unshared: '' }),
    },
    token,
    directory,
    submitFrom,
  };
}

export function prepareFirst(site: Site, own: Own, after: Parent[] = []): Prepared {
  const { resources, sweep } = own.request;
  const indexes = sweep ? rowsToRun(sweep) : null;
  return prepare(site, own, { number: 1, resources, indexes, retries: 0 }, { after, cancelled: [] });
}
