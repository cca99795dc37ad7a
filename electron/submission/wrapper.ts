// Writes the wrapper: the driver's directives, this job's particulars, then wrapper.sh.
import { countOf, indexesIn } from '../../shared/ranges.ts';
import type { JobRequest, Resources } from '../../shared/request.ts';
import { commandLine, quote } from '../../shared/shell.ts';
import type { Piece } from '../monitor/handover.ts';
import { isRenumbered } from '../monitor/numbering.ts';
import { inboxFolder, type Site } from '../monitor/site.ts';
import type { PlanInput, SubmitPlan } from '../schedulers/scheduler.ts';
import parentCheck from './parents.sh?raw';
import rowReader from './row.sh?raw';
import { interpreterOf } from './script.ts';
import body from './wrapper.sh?raw';

/** Larger arrays would flood the inbox; their tasks are learnt from the scheduler alone. */
const MAX_TASKS_WITH_NOTES = 200;

export function guardsOf(site: Site, request: JobRequest): JobRequest['guards'] {
  return { ...site.record.settings.guards, ...request.guards };
}

function included(source: string): string {
  return source.replace(/^ *# shellcheck.*\n/gm, '').trim();
}

/** The variables that tell each task of the piece which it is; null where the scheduler's own do. */
export function rowsFile(site: Site, { sweep }: JobRequest, piece: Piece): string | null {
  const { indexes, schedulerIndexes } = piece;
  if (!indexes || (!sweep && !isRenumbered(piece))) return null;
  const slots = indexesIn(schedulerIndexes ?? []);
  const escape = (text: string): string =>
    text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\x1f', '\\0037');
  const variables = (index: number): string[] =>
    sweep
      ? [
          `JOBDECK_ROW=${index}`,
          ...sweep.columns.map((name, column) => `${name}=${escape(sweep.rows[index - 1]![column]!)}`),
        ]
      : [`${site.scheduler.arrays?.taskVariable}=${index}`];
  return indexesIn(indexes)
    .map((index, position) => `${[slots[position] ?? '-', index, ...variables(index)].join('\x1f')}\n`)
    .join('');
}

/** A node that has its own disk gets the job's files inside the wrapper. */
function carriedFiles(files: Record<string, string | null>): string[] {
  return [
    'jd_files=$(mktemp -d) || exit',
    ...Object.entries(files).flatMap(([name, content]) =>
      content === null
        ? []
        : `echo ${Buffer.from(content).toString('base64')} | base64 -d >"$jd_files/${name}" || exit`,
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

/** What runs in the script's own process before it. A failure of these steps fails the job. */
function setUpLines(site: Site, { modules, environment }: JobRequest): string[] {
  const { prologue } = site.record.settings;
  return [
    ...(prologue ? [`${commandLine(['eval', prologue])} || exit`] : []),
    ...(modules.length > 0
      ? [
          'type module >/dev/null 2>&1 || . /etc/profile',
          `${commandLine(['module', 'load', ...modules])} || exit`,
        ]
      : []),
    ...environment.map(
      ({ name, value, prepend }) =>
        `export ${name}=${quote(value)}${prepend ? `"\${${name}:+:$${name}}"` : ''}`,
    ),
  ];
}

function parentLines(site: Site, { after }: PlanInput): string[] {
  const checked =
    site.scheduler.dependencies === 'loose' ? after.filter(({ needs }) => needs === 'succeeded') : [];
  if (checked.length === 0) return ['jd_may_start() { :; }'];
  const checks = checked.map(({ directory, taskCount }) =>
    commandLine(['jd_succeeded', directory, taskCount ?? 1]),
  );
  return [
    included(parentCheck),
    `jd_lag_seconds=${site.record.settings.lagSeconds}`,
    `jd_may_start() { ${checks.join(' && ')}; }`,
  ];
}

export function renderWrapper(site: Site, input: PlanInput, plan: SubmitPlan, rows: string | null): string {
  const { request, resources, token, folder, directory } = input;
  const { id, task, restarts } = plan.identity;
  const { epilogue } = site.record.settings;
  const dropsNotes = site.scheduler.info.hasQueue && countOf(plan.indexes ?? []) <= MAX_TASKS_WITH_NOTES;
  const isUnshared = request.staging ?? plan.isUnshared;
  const scriptFolder = isUnshared ? '"$jd_files"' : quote(folder);
  const command = [
    ...(plan.launcher ? [plan.launcher] : []),
    ...container(resources, scriptFolder),
    commandLine(plan.interpreter ? [plan.interpreter] : interpreterOf(request.script)),
    `${scriptFolder}/script`,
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
    `jd_inbox=${quote(dropsNotes ? inboxFolder(site) : '')}`,
    `jd_token=${token} jd_id="${id}" jd_task="${task}"`,
    `jd_guard_seconds=${guardsOf(site, request).maxRunSeconds ?? 0}`,
    `export JOBDECK_RESULTS=${quote(`${folder}/results.json`)}`,
    ...(isUnshared ? carriedFiles({ script: request.script, rows }) : ['jd_files=$jd_directory']),
    ...(rows ? [included(rowReader)] : []),
    // After the row, so that a driver can count the starts in this task's record.
    `jd_restarts="${restarts}"`,
    ...parentLines(site, input),
    'jd_script() {',
    ...[
      ...setUpLines(site, request),
      ...(rows ? ['jd_export_row'] : []),
      `exec ${command.join(' ')} "$@"`,
    ].map((line) => `  ${line}`),
    '}',
    `jd_afterwards() { ${endLines.join('; ') || ':'}; }`,
    included(body),
    '',
  ].join('\n');
}
