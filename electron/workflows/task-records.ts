// The record that each task leaves in the working folder, as steps.sh writes it.
import {
  digestOf,
  idsOf,
  type PlannedStep,
  type RowSet,
  rowsOf,
  type Step,
  stateFolder,
  type Workflow,
} from './model.ts';
import { withoutTopComments } from './step-definition.ts';

export interface TaskRecord {
  status: string;
  /** Of the run that wrote it. */
  mark: number;
  batch: number;
  signature: string;
  /** The id of the project's version. Records of release 1 have none. */
  version: string | null;
  exitCode: number;
  why: string;
  /** By path. */
  inputs: Map<string, string>;
  outputs: string[];
}

/** By step, then by row id. */
export type TaskRecords = Map<string, Map<string, TaskRecord>>;

/** What each part of a signature covers, as the reason to give when it differs. Resources are in none. */
export const SIGNATURE_PARTS = [
  'its command changed',
  'a script that it names changed',
  'its parameters changed',
  'the steps or rows that it needs changed',
  'an input on this computer changed',
  'its row number changed',
];

/** No path may pass for an option. */
export function asArgument(path: string): string {
  return /^\.?\//.test(path) ? path : `./${path}`;
}

export function recordPath(workflow: Pick<Workflow, 'name'>, step: Pick<Step, 'name'>, id: string): string {
  return `${stateFolder(workflow)}/${step.name}/tasks/${id}`;
}

export function scratchPath(workflow: Pick<Workflow, 'name'>, step: Pick<Step, 'name'>, id: string): string {
  return `${stateFolder(workflow)}/${step.name}/scratch/${id}`;
}

/** Gives the signature of each row, counted from 0. A row's cells are in its id already. */
export function signer(
  steps: Step[],
  sets: RowSet[],
  step: Step & Pick<PlannedStep, 'uploadDigests'>,
): (row: number) => string {
  const { apptainerImage, shifterImage } = step.resources;
  const parents = step.parents.map(({ step: number, isPerRow }) => {
    const parent = steps[number]!;
    return `${parent.name} ${isPerRow ? '' : digestOf(idsOf(sets, parent).toSorted())}`;
  });
  const columns = step.set === null ? null : sets[step.set]!.columns;
  const env = Object.entries(step.env).toSorted(([a], [b]) => (a < b ? -1 : 1));
  const shared = [
    digestOf([withoutTopComments(step.body), step.modules, apptainerImage, shifterImage]),
    step.scripts.digest,
    digestOf([env, columns, step.inputs, step.outputs]),
    digestOf(parents.toSorted()),
  ].join(':');
  const rows = rowsOf(sets, step);
  const uploaded = step.set === null ? undefined : sets[step.set]!.files?.uploaded;
  return (row) => {
    const inputs = step.uploadDigests?.[row] ?? step.uploadDigests?.[0] ?? '';
    const file = uploaded?.[rows[row]![0]!];
    return `${shared}:${file ? digestOf([inputs, file]) : inputs}${step.scripts.readRowNumber ? `:${row + 1}` : ''}`;
  };
}

/** As a record holds them. */
export function withVersion(signature: string, version: string | null | undefined): string {
  return version ? `${signature}@${version}` : signature;
}

/** Splits a line of `jd_marks` into the path and its mark. */
export function markIn(line: string): [path: string, mark: string] | null {
  const [, first, second, path] = /^(-?\d+)\s+(\d+) (.+)$/s.exec(line) ?? [];
  return path === undefined ? null : [path, `${first} ${second}`];
}

/** `damaged` counts records that are cut short or garbled. */
export function parseRecords(text: string): { records: TaskRecords; damaged: number } {
  const records: TaskRecords = new Map();
  let damaged = 0;
  for (const block of `\n${text}`.split('\ntask ').slice(1)) {
    const [header = '', ...lines] = block.split('\n');
    const [step = '', id = '', status = '', mark, batch, signed = '', exitCode, ...why] = header.split(' ');
    if (!lines.includes('.') || !Number.isInteger(Number(mark))) {
      damaged++;
      continue;
    }
    const [signature = '', version = null] = signed.split('@');
    if (!records.has(step)) records.set(step, new Map());
    records.get(step)!.set(id, {
      status,
      mark: Number(mark),
      batch: Number(batch),
      signature,
      version,
      exitCode: Number(exitCode),
      why: why.join(' '),
      inputs: new Map(
        lines.filter((line) => line.startsWith('in ')).map((line) => markIn(line.slice(3)) ?? ['', '']),
      ),
      outputs: lines.filter((line) => line.startsWith('out ')).map((line) => line.slice(4)),
    });
  }
  return { records, damaged };
}

/** For results that are accepted without running. */
export function recordText(
  step: string,
  id: string,
  {
    mark,
    signature,
    version,
    inputs,
    outputs,
  }: Pick<TaskRecord, 'mark' | 'signature' | 'version' | 'inputs' | 'outputs'>,
): string {
  return [
    '',
    `task ${step} ${id} done ${mark} 0 ${withVersion(signature, version)} 0 accepted`,
    ...Array.from(inputs, ([path, fileMark]) => `in ${fileMark} ${path}`),
    ...outputs.map((path) => `out ${path}`),
    '.\n',
  ].join('\n');
}
