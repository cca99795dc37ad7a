// The script and the request of one batch. No I/O.
import { includesIndex } from '../../shared/format/ranges.ts';
import { type JobRequest, requestSchema, type Resources } from '../../shared/model/request.ts';
import { RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { commandLine, quote, withoutComments } from '../../shared/format/shell.ts';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { fillShell } from '../schedulers/shell-template.ts';
import { interpreterOf } from '../scripts/script.ts';
import stepTemplate from './batch-step.sh?raw';
import batchTemplate from './batch.sh?raw';
import { type Batch, rowsIn } from './journal.ts';
import markFunctions from './marks.sh?raw';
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
import stepFunctions from './steps.sh?raw';
import { signer, withVersion } from './task-records.ts';

/** Tells batch.sh the row's id and number, its signatures, and the parents whose records it must check. */
const TASK_VARIABLE = 'JD_TASK';

const FUNCTIONS = `
# The rest checks the inputs and outputs, and records how each step ended.
${withoutComments(markFunctions + stepFunctions)}`;

export function unitName({ group, name }: PlannedStep): string {
  return group ?? name;
}

export function logFolder(step: PlannedStep): string {
  return `logs/${unitName(step).replace(/[^\w.-]|^\./g, '_')}`;
}

function pathWords(patterns: PathPattern[], columns: string[]): string {
  return patterns
    .map((parts) =>
      parts.map((part) => (typeof part === 'number' ? `"$${columns[part]}"` : quote(part))).join(''),
    )
    .join(' ');
}

function stepScript(plan: Plan, step: PlannedStep, position: number, columns: string[]): string {
  const parents = step.parents.map(({ step: number, isPerRow }) => {
    const { name, set } = plan.steps[number]!;
    return `${name}:${isPerRow ? 'row' : set === null ? 'plain' : 'all'}`;
  });
  const shell = /^#![ \t]*\S/.test(step.body) ? interpreterOf(step.body) : ['bash'];
  const variables = Object.entries(step.env).filter(([name]) => !columns.includes(name));
  const script = fillShell(stepTemplate, {
    modules: commandLine(step.modules) || null,
    variables: variables.map(([name, value]) => `${name}=${quote(value)}`).join(' ') || null,
    command: commandLine([...shell, '-c', step.body, step.name]),
    inputs: pathWords(step.inputs, columns),
    outputs: pathWords(step.outputs, columns),
    position,
    parents: quote(parents.join(' ')),
    name: quote(step.name),
    retries: isRetriedByUs(step) ? 0 : step.retries,
    scratch: quote(step.hasScratch ? 'scratch' : ''),
  });
  return `  # Step ${step.name}\n${script}`;
}

export function batchScript(plan: Plan, sets: RowSet[], batch: Batch): string {
  const steps = batch.steps.map((number) => plan.steps[number]!);
  const first = steps[0]!;
  const { folder, lagSeconds } = placeOf(plan, first);
  const columns = first.set === null ? [] : sets[first.set]!.columns;
  const script = fillShell(batchTemplate, {
    steps: steps.map((step, position) => stepScript(plan, step, position, columns)).join('\n'),
    functions: FUNCTIONS,
    state: quote(`${folder}/${stateFolder(plan)}`),
    mark: plan.mark,
    batch: batch.number,
    lagSeconds,
    folder: quote(folder),
  });
  return ['#!/bin/bash', ...new Set(steps.flatMap(({ header }) => header)), '', script, ''].join('\n');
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
      [ids[row], row + 1, signers.map((sign) => withVersion(sign(row), plan.version)).join(), ...unsure].join(
        ' ',
      ),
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
