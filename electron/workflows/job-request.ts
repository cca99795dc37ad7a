// The script and the request of one batch. No I/O.
import { includesIndex } from '../../shared/ranges.ts';
import { type JobRequest, requestSchema, type Resources } from '../../shared/request.ts';
import { RESOURCE_NAMES } from '../../shared/resource-fields.ts';
import { commandLine, quote } from '../../shared/shell.ts';
import type { SchedulerInfo } from '../../shared/cluster.ts';
import { interpreterOf } from '../submission/script.ts';
import { STEP_FUNCTIONS } from './folder-survey.ts';
import { type Batch, rowsIn } from './journal.ts';
import {
  idsOf,
  type PathPattern,
  placeOf,
  type Plan,
  type PlannedStep,
  type RowSet,
  rowsOf,
  stateFolder,
} from './model.ts';
import { isRetriedByUs } from './progress.ts';
import { signer } from './task-records.ts';

/** Tells a task its row's id and number, its signatures, and the parents whose records it must check. */
const TASK_VARIABLE = 'JD_TASK';

export function unitName({ group, name }: PlannedStep): string {
  return group ?? name;
}

export function logFolder(step: PlannedStep): string {
  return `logs/${unitName(step).replace(/[^\w.-]|^\./g, '_')}`;
}

function pathWords(patterns: PathPattern[], columns: string[]): string {
  return patterns
    .map((pieces) =>
      pieces.map((piece) => (typeof piece === 'number' ? `"$${columns[piece]}"` : quote(piece))).join(''),
    )
    .join(' ');
}

function stepLines(plan: Plan, step: PlannedStep, position: number, columns: string[]): string[] {
  const parents = step.parents.map(({ step: number, isPerRow }) => {
    const { name, set } = plan.steps[number]!;
    return `${name}:${isPerRow ? 'row' : set === null ? 'plain' : 'all'}`;
  });
  const shell = /^#![ \t]*\S/.test(step.body) ? interpreterOf(step.body) : ['bash'];
  const variables = Object.entries(step.env).filter(([name]) => !columns.includes(name));
  const modules = [
    'type module >/dev/null 2>&1 || . /etc/profile',
    `${commandLine(['module', 'load', ...step.modules])} || exit`,
  ];
  const retries = isRetriedByUs(step) ? 0 : step.retries;
  return [
    `  # Step ${step.name}`,
    '  jd_command() {',
    ...(step.modules.length > 0 ? modules : []).map((line) => `    ${line}`),
    ...variables.map(([name, value]) => `    export ${name}=${quote(value)}`),
    `    exec ${commandLine([...shell, '-c', step.body, step.name])}`,
    '  }',
    `  jd_inputs=(${pathWords(step.inputs, columns)}) jd_outputs=(${pathWords(step.outputs, columns)})`,
    `  export JOBDECK_PARENTS=${quote(parents.join(' '))}`,
    `  jd_run ${step.name} "\${jd_signatures[${position}]}" ${retries} ${step.hasScratch ? 'scratch' : "''"}`,
  ];
}

export function batchScript(plan: Plan, sets: RowSet[], batch: Batch): string {
  const steps = batch.steps.map((number) => plan.steps[number]!);
  const first = steps[0]!;
  const { folder, lagSeconds } = placeOf(plan, first);
  const columns = first.set === null ? [] : sets[first.set]!.columns;
  return [
    '#!/bin/bash',
    ...new Set(steps.flatMap(({ header }) => header)),
    '',
    'jd_steps() {',
    ...steps.flatMap((step, position) => stepLines(plan, step, position, columns)),
    '}',
    '',
    '# The rest checks the inputs and outputs, and records how each step ended.',
    STEP_FUNCTIONS,
    'export -f outputs_of results_of scratch_of jd_rows_of jd_paths_of',
    `export JOBDECK_STATE=${quote(`${folder}/${stateFolder(plan)}`)} JOBDECK_TASK JOBDECK_ROW`,
    `jd_mark=${plan.mark} jd_batch=${batch.number} jd_lag_seconds=${lagSeconds} jd_status=''`,
    `jd_job_results=${first.set === null ? '$JOBDECK_RESULTS' : "''"}`,
    `read -r JOBDECK_TASK JOBDECK_ROW jd_signatures jd_unsure <<<"$${TASK_VARIABLE}"`,
    'IFS=, read -r -a jd_signatures <<<"$jd_signatures"',
    `cd ${quote(folder)} || exit`,
    // A scheduler may warn the whole job with these, and it is for the command to act on that.
    'trap : USR1 USR2',
    'jd_steps',
    'exit "${jd_status:-0}"',
    '',
  ].join('\n');
}

/** The variables of each of the batch's tasks. */
export function batchRows(plan: Plan, sets: RowSet[], batch: Batch): { columns: string[]; rows: string[][] } {
  const first = plan.steps[batch.steps[0]!]!;
  const [cells, ids] = [rowsOf(sets, first), idsOf(sets, first)];
  const signers = batch.steps.map((number) => signer(plan.steps, sets, plan.steps[number]!));
  const rows = rowsIn(batch).map((row) => {
    const unsure = batch.unsure
      .filter((parent) => includesIndex(parent.rows, row + 1))
      .map(({ step }) => plan.steps[step]!.name);
    return [
      ...cells[row]!,
      [ids[row], row + 1, signers.map((sign) => sign(row)).join(), ...unsure].join(' '),
    ];
  });
  return { columns: [...(first.set === null ? [] : sets[first.set]!.columns), TASK_VARIABLE], rows };
}

/** The steps of a group run one after another: their times add up, and of the rest the most is needed. */
export function resourcesOf(steps: PlannedStep[], { family }: SchedulerInfo): Resources {
  const merged = RESOURCE_NAMES.flatMap((field): (readonly [string, unknown])[] => {
    const values = steps.flatMap(({ resources }) => resources[field] ?? []);
    const numbers = values.filter((value) => typeof value === 'number');
    if (numbers.length === 0) return values.slice(0, 1).map((value): [string, unknown] => [field, value]);
    return [
      [
        field,
        field === 'walltimeSeconds' ? numbers.reduce((sum, value) => sum + value) : Math.max(...numbers),
      ] as const,
    ];
  });
  const options = steps.flatMap((step) =>
    step.options.filter((option) => (option.family ?? family) === family).map(({ text }) => text.trim()),
  );
  return {
    ...Object.fromEntries(merged),
    ...(options.length > 0 && { options: [...new Set(options)].join('\n') }),
  };
}

export function batchRequest(
  plan: Plan,
  sets: RowSet[],
  batch: Batch,
  info: SchedulerInfo,
  links: Pick<JobRequest, 'partOf' | 'after' | 'afterEnded'>,
): JobRequest {
  const steps = batch.steps.map((number) => plan.steps[number]!);
  const first = steps[0]!;
  const { columns, rows } = batchRows(plan, sets, batch);
  // Without a scheduler there is nobody to ask for the rest, and the file must still run.
  const resources = Object.entries(resourcesOf(steps, info)).filter(
    ([field]) => info.hasQueue || field in info.fields,
  );
  const throttle = first.isHandedOver && rows.length > plan.maxJobs ? plan.maxJobs : undefined;
  return requestSchema.parse({
    ...links,
    script: batchScript(plan, sets, batch),
    name: `${plan.name}.${unitName(first)}`.slice(-200),
    workdir: placeOf(plan, first).folder,
    createWorkdir: true,
    logFolder: logFolder(first),
    resources: Object.fromEntries(resources),
    ...(first.set === null
      ? { environment: [{ name: TASK_VARIABLE, value: rows[0]![0] }] }
      : { sweep: { columns, rows, throttle } }),
  });
}
