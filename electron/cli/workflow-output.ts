// Workflows in words, and as a stream of events.
import { clusterLabel } from '../../shared/model/cluster.ts';
import { plural, someOf } from '../../shared/format/words.ts';
import {
  CHANGE_NOTES,
  describeCounts,
  describeOtherChanges,
  describeReasons,
  describeShare,
  describeSkipped,
  type Forecast,
  hasRunEnded,
  isPartlyDone,
  type Run,
  type RunSummary,
  type RunTask,
  taskTitle,
} from '../../shared/model/workflow.ts';
import { table } from './output.ts';

const LOG_LINES_SHOWN = 8;
const FILES_SHOWN = 20;

export type RunEvent = { event: 'step' | 'failure' | 'run'; run: string; at: string } & Record<
  string,
  unknown
>;

export function describeRun({ id, name, cluster, state, counts, reused, reason }: RunSummary): string {
  return `${id} ${name} (${clusterLabel(cluster)}): ${state} - ${describeCounts(counts, reused)}${reason ? `. ${reason}` : ''}`;
}

export function runTable(runs: RunSummary[]): string {
  return table([
    ['ID', 'WORKFLOW', 'CLUSTER', 'STATE', 'STARTED', 'TASKS'],
    ...runs.map((run) => [
      run.id,
      run.name.slice(0, 40),
      run.cluster,
      run.state,
      new Date(run.startedAt).toLocaleString('sv'),
      describeCounts(run.counts, run.reused),
    ]),
  ]);
}

export function taskTable(tasks: RunTask[]): string {
  return table([
    ['ROW', 'STATE', 'JOB', 'TASK', 'PARAMETERS', 'OUTPUTS', 'REASON'],
    ...tasks.map((task) => [
      `${task.row ?? '-'}`,
      task.cached ? 'reused' : task.state,
      (task.reusedFrom ?? task).job ?? '-',
      `${(task.reusedFrom ?? task).jobTask ?? '-'}`,
      task.label,
      someOf(task.outputs),
      task.reason ?? '',
    ]),
  ]);
}

function describeFailure(task: RunTask): string {
  const { reason, command, host, attempts, job, jobTask, logPath, logTail } = task;
  const logs = job && `jobdeck logs ${job}${jobTask === null ? '' : ` --task ${jobTask}`}`;
  return [
    `${taskTitle(task)} failed${host ? ` on ${host}` : ''}${attempts > 1 ? `, ${attempts} times` : ''}: ${reason}`,
    ...(command ? [`  Command: ${command.replaceAll('\n', '\n    ')}`] : []),
    ...(logPath ? [`  Log: ${logPath}${logs ? ` (${logs})` : ''}`] : []),
    ...(logTail?.trim()
      ? logTail
          .trimEnd()
          .split(/\r*\n|\r/)
          .slice(-LOG_LINES_SHOWN)
          .map((line) => `  | ${line.replaceAll('\t', '    ')}`)
      : []),
  ].join('\n');
}

export function runReport(run: Run): string {
  const untold = run.counts.failed - run.failures.length;
  return [
    table([
      ['STEP', 'STATE', 'TASKS', 'JOBS'],
      ...run.steps.map((step) => [
        step.name,
        step.cached ? 'reused' : isPartlyDone(step) ? 'partly done' : step.state,
        step.tasks === null ? 'not known yet' : step.isFanOut ? describeCounts(step.counts, step.reused) : '',
        someOf(step.jobs.flatMap(({ id }) => id ?? [])),
      ]),
    ]),
    ...run.failures.map(describeFailure),
    untold > 0
      ? `${plural(untold, 'more task')} failed; \`jobdeck workflow show ${run.id} --step NAME\` lists a step’s tasks.`
      : '',
    run.steps
      .filter(({ counts }) => counts.skipped > 0)
      .map((step) => `${describeSkipped(step)}.`)
      .join('\n'),
    describeRun(run),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function forecastReport({ steps, uploads, removals, cluster, folder }: Forecast): string {
  return [
    table([
      ['STEP', 'RUNS', 'WHY'],
      ...steps.map((step) => [step.name, describeShare(step), describeReasons(step)]),
    ]),
    '',
    `It would run in ${folder} (${clusterLabel(cluster)}).`,
    ...(uploads.length > 0 ? [`Sent first: ${someOf(uploads)}.`] : []),
    ...(removals.length > 0 ? [`Removed there, as they are gone here: ${someOf(removals)}.`] : []),
  ].join('\n');
}

/** All that should be read before the run: its notices, and the changes that it passes over. */
export function noticesOf({ notices, otherChanges }: Pick<Run, 'notices' | 'otherChanges'>): string[] {
  if (!otherChanges) return notices;
  const { files, count, steps } = otherChanges;
  const flags = steps.length > 3 ? '--force-all' : steps.map((step) => `--force ${step}`).join(' ');
  return [
    ...notices,
    `${describeOtherChanges(otherChanges)}:`,
    ...files.slice(0, FILES_SHOWN).map(({ path, status }) => `  ${path}${CHANGE_NOTES[status]}`),
    ...(count > FILES_SHOWN ? [`  and ${(count - FILES_SHOWN).toLocaleString('en')} more`] : []),
    `To make them again, give \`jobdeck run\` ${flags}. To keep them and hear no more of this, use --accept instead of --force.`,
  ];
}

/** What has happened between two looks at a run. The run's own event comes last. */
export function eventsBetween(before: Run | null, run: Run): RunEvent[] {
  const stamp = { run: run.id, at: new Date().toISOString() };
  const steps = run.steps.filter(
    (step, at) => JSON.stringify(step.counts) !== JSON.stringify(before?.steps[at]?.counts),
  );
  const told = new Set(before?.failures.map(taskTitle));
  const { state, reason, counts, reused, handedOver } = run;
  const isNews =
    state !== before?.state ||
    reason !== before.reason ||
    handedOver !== before.handedOver ||
    hasRunEnded(run);
  return [
    ...steps.map((step): RunEvent => ({
      event: 'step',
      ...stamp,
      step: step.name,
      state: step.state,
      cached: step.cached,
      counts: step.counts,
      reused: step.reused,
    })),
    ...run.failures
      .filter((task) => !told.has(taskTitle(task)))
      .map((task): RunEvent => ({ event: 'failure', ...stamp, ...task })),
    ...(isNews ? [{ event: 'run', ...stamp, state, reason, counts, reused, handedOver } as const] : []),
  ];
}

/** One line for each step that has moved. */
export function progressLines(before: Run | null, run: Run): string[] {
  const width = Math.max(...run.steps.map(({ name }) => name.length));
  const moved = new Set(
    eventsBetween(before, run).flatMap(({ event, step }) => (event === 'step' ? [step] : [])),
  );
  const lines = run.steps
    .filter(({ name, state }) => moved.has(name) && state !== 'waiting' && state !== 'ready')
    .map(
      (step) =>
        `${step.name.padEnd(width)}  ${step.cached ? 'reused' : step.isFanOut && step.tasks !== null ? describeCounts(step.counts, step.reused) : step.state}`,
    );
  if (run.state === 'paused' && before?.state !== 'paused') lines.push('Paused');
  if (run.reason && run.reason !== before?.reason) lines.push(run.reason);
  return lines.map((line) => `${new Date().toLocaleTimeString('sv')}  ${line}`);
}
