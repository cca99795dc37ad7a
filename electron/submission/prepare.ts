// Turns a request into the exact files and command of one submission. No I/O.
import { posix } from 'node:path';
import { tokenOf } from '../../shared/evidence.ts';
import { problem } from '../../shared/failure.ts';
import { countOf } from '../../shared/ranges.ts';
import type { Guards, JobRequest, ResourceField, SubmissionPreview } from '../../shared/request.ts';
import { commandLine, quote } from '../../shared/shell.ts';
import { localShellPath } from '../connection/local.ts';
import { inboxFolder, remotePath, rootFolder, type Site, submissionDirectory } from '../monitor/site.ts';
import type { SubmitPlan } from '../schedulers/scheduler.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { interpreterOf, mendScript } from './script.ts';
import wrapperBody from './wrapper.sh?raw';

/** Larger arrays would flood the inbox; their tasks are learnt from the scheduler alone. */
const MAX_TASKS_WITH_NOTES = 200;

const RESOURCE_NAMES: Record<ResourceField, string> = {
  queue: 'a queue',
  account: 'an account',
  walltimeSeconds: 'a walltime',
  cpus: 'CPUs',
  memoryMb: 'memory',
  gpus: 'GPUs',
};

type Own = NonNullable<JobRecord['own']>;

export interface Prepared extends SubmissionPreview {
  plan: SubmitPlan;
  token: string;
  directory: string;
  /** Where the submit command runs, and whether it may be created. */
  submitFrom: { path: string; create: boolean };
}

export function ownPart(site: Site, key: string, request: JobRequest): Own {
  return { key, folder: posix.join(rootFolder(site), 'jobs', key), request };
}

export function guardsOf(site: Site, request: JobRequest): Guards {
  return { ...site.record.settings.guards, ...request.guards };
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

function refuseUnsupported(
  { scheduler, record }: Site,
  { resources }: Pick<SubmissionRecord, 'resources'>,
): void {
  const field = (Object.keys(RESOURCE_NAMES) as ResourceField[]).find(
    (name) => resources[name] !== undefined && !scheduler.info.fields[name],
  );
  if (field)
    throw problem(
      'invalid',
      `Jobs on ${record.name} cannot ask for ${RESOURCE_NAMES[field]}.`,
      'Leave it out, or choose another cluster.',
      field,
    );
}

function renderWrapper(
  site: Site,
  own: Own,
  { plan, script, token, directory }: Pick<Prepared, 'plan' | 'script' | 'token' | 'directory'>,
): string {
  const dropsNotes = site.scheduler.info.hasQueue && countOf(plan.indexes ?? []) <= MAX_TASKS_WITH_NOTES;
  const { id, task, restarts } = plan.identity;
  return [
    '#!/bin/bash',
    ...plan.header,
    '',
    '# Written by Jobdeck: runs your script, and records when, where and how it ended.',
    `jd_script() { exec ${commandLine([...interpreterOf(script), `${own.folder}/script`])} "$@"; }`,
    `jd_directory=${quote(directory)}`,
    `jd_inbox=${quote(dropsNotes ? inboxFolder(site) : '')}`,
    `jd_token=${token} jd_id="${id}" jd_task="${task}" jd_restarts="${restarts}"`,
    `jd_guard_seconds=${guardsOf(site, own.request).maxRunSeconds ?? 0}`,
    `export JOBDECK_RESULTS=${quote(`${own.folder}/results.json`)}`,
    wrapperBody.replace(/^ *# shellcheck.*\n/gm, ''),
  ].join('\n');
}

/** Throws for a request that cannot be submitted. */
export function prepare(
  site: Site,
  own: Own,
  submission: Pick<SubmissionRecord, 'number' | 'resources' | 'indexes' | 'retries'>,
): Prepared {
  refuseUnsupported(site, submission);
  const { script, notes } = mendScript(own.request.script);
  const token = tokenOf(own.key, submission.number);
  const directory = submissionDirectory(own.folder, submission);
  const submitFrom = submitFolder(site, own.request);
  const plan = site.scheduler.plan({
    // A file's name may hold a newline, which has no place in a job's.
    request: {
      ...own.request,
      script,
      fileName: own.request.fileName?.replace(/\p{Cc}/gu, ' ') || undefined,
    },
    resources: submission.resources,
    token,
    folder: own.folder,
    directory,
    workdir: submitFrom.path,
    wrapperPath: `${directory}/wrapper.sh`,
    indexes: submission.retries > 0 ? submission.indexes : null,
  });
  const { name, workdir } = plan.description;
  if (`${workdir}/`.startsWith(`${rootFolder(site)}/`)) {
    throw problem(
      'invalid',
      `${workdir} belongs to Jobdeck, which removes it when its job is deleted.`,
      'Choose a working folder of your own.',
      'workdir',
    );
  }
  return {
    name,
    workdir,
    folder: own.folder,
    command: `cd ${quote(submitFrom.path)} && ${commandLine(plan.argv)}`,
    wrapper: renderWrapper(site, own, { plan, script, token, directory }),
    script,
    notes: [...notes, ...plan.notes],
    plan,
    token,
    directory,
    submitFrom,
  };
}

export function prepareFirst(site: Site, own: Own): Prepared {
  return prepare(site, own, { number: 1, resources: own.request.resources, indexes: null, retries: 0 });
}
