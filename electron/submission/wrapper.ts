// Writes the wrapper: the driver's directives, this job's particulars, then wrapper.sh.
import { posix } from 'node:path';
import { countOf, indexesIn } from '../../shared/format/ranges.ts';
import type { JobRequest, Resources } from '../../shared/model/request.ts';
import { commandLine, quote, shellFunction, withoutComments } from '../../shared/format/shell.ts';
import { webhookLines } from '../alerts/hook.ts';
import { ownCopyShell } from '../code/cluster-store.ts';
import type { CodePlace } from '../store/records.ts';
import type { ArrayChunk } from '../jobs/submit-events.ts';
import { isRenumbered } from '../jobs/numbering.ts';
import { limitsOf, inboxFolder, type ClusterContext } from '../jobs/cluster-context.ts';
import type { PlanInput, SubmitPlan } from '../schedulers/scheduler.ts';
import { resultsName } from '../metrics/results.ts';
import { samplerLines } from '../usage/sampler.ts';
import parentCheck from './parents.sh?raw';
import rowReader from './row.sh?raw';
import { interpreterOf } from '../scripts/script.ts';
import defaults from './wrapper-defaults.sh?raw';
import body from './wrapper.sh?raw';
import { policyOf } from '../jobs/policy.ts';
import { offerLines } from '../sessions/in-job.ts';
import { partLines } from './parts.ts';
import { setUpLines } from './set-up.ts';
import unpacker from './carried-files.sh?raw';

/** Larger arrays would flood the inbox; their tasks are learnt from the scheduler alone. */
const MAX_TASKS_IN_INBOX = 200;

function included(source: string): string {
  return source.replace(/^ *# shellcheck.*\n/gm, '').trim();
}

/** The variables that tell each task of the chunk which it is; null where the scheduler's own do. */
export function rowsFile(cluster: ClusterContext, { sweep }: JobRequest, chunk: ArrayChunk): string | null {
  const { indexes, schedulerIndexes } = chunk;
  if (!indexes || (!sweep && !isRenumbered(chunk))) return null;
  const slots = indexesIn(schedulerIndexes ?? []);
  const escape = (text: string): string =>
    text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\x1f', '\\0037');
  const variables = (index: number): string[] =>
    sweep
      ? [
          `JOBDECK_ROW=${index}`,
          ...sweep.columns.map((name, column) => `${name}=${escape(sweep.rows[index - 1]![column]!)}`),
        ]
      : [`${cluster.scheduler.arrays?.taskVariable}=${index}`];
  return indexesIn(indexes)
    .map((index, position) => `${[slots[position] ?? '-', index, ...variables(index)].join('\x1f')}\n`)
    .join('');
}

/** A node that has its own disk gets the job's files inside the wrapper. */
function carriedFiles(files: Record<string, string | null>): string[] {
  return [
    included(unpacker),
    ...Object.entries(files).flatMap(([name, content]) =>
      content === null ? [] : commandLine(['jd_unpack', name, Buffer.from(content).toString('base64')]),
    ),
  ];
}

function container({ apptainerImage, gpus }: Resources, scriptFolder: string): string[] {
  if (!apptainerImage) return [];
  const options = `${gpus ? '--nv ' : ''}--bind ${scriptFolder} --bind "$PWD"`;
  return [
    `"$(command -v apptainer || command -v singularity || echo apptainer)" exec ${options} ${quote(apptainerImage)}`,
  ];
}

function parentLines(cluster: ClusterContext, { after }: PlanInput): string[] {
  const checked =
    cluster.scheduler.dependencies === 'loose' ? after.filter(({ needs }) => needs === 'succeeded') : [];
  if (checked.length === 0) return [];
  const checks = checked.map(({ directory, taskCount }) =>
    commandLine(['jd_succeeded', directory, taskCount ?? 1]),
  );
  return [
    included(parentCheck),
    `jd_lag_seconds=${cluster.record.settings.lagSeconds}`,
    shellFunction('jd_may_start', [checks.join(' && ')]),
  ];
}

const DEFAULTS = withoutComments(defaults).trim();
const BODY = included(body);

/** The wrapper's text in passages, each of which is followed by a newline. */
export function wrapperPassages(
  cluster: ClusterContext,
  input: PlanInput,
  plan: SubmitPlan,
  rows: string | null,
  place: CodePlace | undefined,
): string[] {
  const scriptName = posix.basename(input.scriptPath);
  const ownCopy = place && ownCopyShell(place);
  const { request, resources, token, folder, directory } = input;
  const { id, task, restarts } = plan.identity;
  const { epilogue } = cluster.record.settings;
  const usesInbox =
    policyOf(cluster.scheduler).usesInbox && countOf(plan.indexes ?? []) <= MAX_TASKS_IN_INBOX;
  const isUnshared = Boolean(request.staging ?? plan.isUnshared);
  const scriptFolder = isUnshared ? '"$jd_files"' : quote(folder);
  const command = [
    ...(plan.launcher ? [plan.launcher] : []),
    ...container(resources, scriptFolder),
    commandLine(plan.interpreter ? [plan.interpreter] : interpreterOf(request.script)),
    `${scriptFolder}/${scriptName}`,
  ];
  const endLines = [
    ...(epilogue ? [`(${commandLine(['eval', epilogue])})`] : []),
    ...(isUnshared ? ['rm -rf "$jd_files"'] : []),
  ];
  return [
    '#!/bin/bash',
    ...plan.header,
    '',
    '# Written by Jobdeck: runs your script, and records when, where and how it ended.',
    ...(plan.prelude ?? []),
    `jd_directory=${quote(directory)}`,
    `jd_inbox=${quote(usesInbox ? inboxFolder(cluster) : '')}`,
    `jd_token=${token} jd_id="${id}" jd_task="${task}"`,
    `jd_limit_seconds=${limitsOf(cluster, request).maxRunSeconds ?? 0}`,
    ...(isUnshared ? carriedFiles({ [scriptName]: request.script, rows }) : ['jd_files=$jd_directory']),
    ...(rows ? [included(rowReader)] : []),
    `export JOBDECK_RESULTS=${quote(folder)}/${resultsName(request, plan.indexes || rows ? '"$jd_task"' : null)}`,
    // After the row, so that a driver can count the starts in this task's record.
    `jd_restarts="${restarts}"`,
    DEFAULTS,
    ...parentLines(cluster, input),
    ...partLines(input, plan),
    ...samplerLines(cluster, request, plan, isUnshared),
    ...webhookLines(cluster, input, plan),
    ...(ownCopy ? [ownCopy.functions] : []),
    shellFunction(
      'jd_script',
      [
        ...(ownCopy ? [`${ownCopy.call} || exit`] : []),
        ...setUpLines(cluster, request),
        ...(rows ? ['jd_export_row'] : []),
        ...(plan.programs ? ['export PATH="$jd_directory/bin:$PATH"'] : []),
        ...offerLines(cluster, request.session),
        `exec ${command.join(' ')} "$@"`,
      ].map((line) => `  ${line}`),
    ),
    ...(endLines.length > 0 ? [shellFunction('jd_afterwards', endLines)] : []),
    BODY,
  ];
}
