// Decides which tasks need not run again, and why the others must. No I/O.
import { type Ranges, unionOf } from '../../shared/format/ranges.ts';
import type { StepForecast } from '../../shared/model/workflow.ts';
import {
  awaitsRows,
  idsOf,
  pathsFor,
  type PlannedStep,
  type RowSet,
  rowsOf,
  type Step,
  type Workflow,
} from './model.ts';
import type { ProjectChanges } from './project-changes.ts';
import {
  asArgument,
  recordText,
  scratchPath,
  SIGNATURE_PARTS,
  signer,
  type TaskRecord,
  type TaskRecords,
} from './task-records.ts';
import { versionIdOf } from './versions.ts';

export type SignedStep = Step & Pick<PlannedStep, 'uploadDigests'>;

/** What one working folder holds. Paths are as `asArgument` gives them. */
export interface Findings {
  records: TaskRecords;
  missing: Set<string>;
  marks: Map<string, string>;
}

export interface Question extends Pick<Workflow, 'name'> {
  steps: SignedStep[];
  /** With the files that match now; these are dropped again where a parent is to run. */
  sets: RowSet[];
  findingsOf(step: Step): Findings;
  /** Such an input is part of the signature, so its copy on the cluster says nothing. */
  isUploaded(step: Step, path: string): boolean;
  changes: Pick<ProjectChanges, 'id' | 'changeFor'>;
  force: string[];
  accept: string[];
  /** What has succeeded since then is not forced again. */
  firstMark: number;
}

export interface Decision {
  reused: Ranges;
  reusedMarks: NonNullable<PlannedStep['reusedMarks']>;
  reasons: StepForecast['reasons'];
  /** Records to write, by row id; null removes one whose outputs another row is about to write over. */
  rewrites: Map<string, string | null>;
  /** The ids of the project's versions that its reused tasks ran with. */
  versions: Set<string>;
  /** Inputs that could not be compared. */
  unchecked: string[];
}

/** In place of the mark of a reused task's record. */
const RUNS = Infinity;

export function isAmong(names: string[], { name }: Step): boolean {
  return names.includes(name) || names.includes('*');
}

export function rangesOf(rows: number[]): Ranges {
  return unionOf(rows.map((row) => [row + 1, row + 1]));
}

function changeIn(signature: string, { signature: recorded }: TaskRecord): string | null {
  if (signature === recorded) return null;
  const before = recorded.split(':');
  return (
    SIGNATURE_PARTS[signature.split(':').findIndex((part, position) => part !== before[position])] ??
    SIGNATURE_PARTS[0]!
  );
}

class Judge {
  readonly sets: RowSet[];
  /** For each step and row. */
  readonly marks: Float64Array[] = [];
  readonly #newest: number[] = [];
  readonly #question: Question;
  readonly #scratchNeeded: Set<string>;

  constructor(question: Question, scratchNeeded: Set<string>) {
    this.#question = question;
    this.#scratchNeeded = scratchNeeded;
    this.sets = [...question.sets];
  }

  decide(step: SignedStep, number: number): Decision {
    const set = step.set === null ? null : this.sets[step.set]!;
    if (set?.files?.step === number && step.parents.some((edge) => this.#newest[edge.step] === RUNS))
      this.sets[step.set!] = { ...set, rows: null };

    const rows = rowsOf(this.sets, step);
    const marks = new Float64Array(rows.length).fill(RUNS);
    const decision: Decision = {
      reused: [],
      reusedMarks: [],
      reasons: [],
      rewrites: new Map(),
      versions: new Set(),
      unchecked: [],
    };
    const counts = new Map<string, number>();
    const judge = this.#rowJudge(step, number, decision);
    for (const row of rows.keys()) {
      const finding = judge(row);
      if (typeof finding === 'number') marks[row] = finding;
      else counts.set(finding, (counts.get(finding) ?? 0) + 1);
    }
    this.marks.push(marks);
    this.#newest.push(marks.reduce((newest, mark) => Math.max(newest, mark), 0));
    const reused = [...rows.keys()].filter((row) => marks[row] !== RUNS);
    decision.reused = rangesOf(reused);
    decision.reusedMarks = Array.from(
      Map.groupBy(reused, (row) => marks[row]!),
      ([mark, own]) => ({ mark, rows: rangesOf(own) }),
    );
    decision.reasons = Array.from(counts, ([reason, tasks]) => ({ reason, tasks }));
    return decision;
  }

  /** The function gives the mark of a task that can be reused, and otherwise the reason to run it. */
  #rowJudge(step: SignedStep, number: number, decision: Decision): (row: number) => number | string {
    const { steps, force, accept, firstMark, changes } = this.#question;
    const parentAfter = (row: number, mark: number): string | undefined => {
      const edge = step.parents.find(
        ({ step: parent, isPerRow }) => (isPerRow ? this.marks[parent]![row]! : this.#newest[parent]!) > mark,
      );
      return edge && steps[edge.step]!.name;
    };
    if (awaitsRows(this.sets, step)) return () => 'its files are not known yet';
    if (step.command === null)
      return (row) =>
        step.parents.length > 0 && !parentAfter(row, Number.MAX_VALUE) ? 0 : 'it has no command';

    const { records, missing, marks } = this.#question.findingsOf(step);
    const own = records.get(step.name) ?? new Map<string, TaskRecord>();
    const [rows, ids, sign] = [
      rowsOf(this.sets, step),
      idsOf(this.sets, step),
      signer(steps, this.sets, step),
    ];
    const { formerWriters, strays } = this.#formerRows(step, own, ids);
    const isAccepted = isAmong(accept, step);
    const demand = step.isAlwaysRun ? 'it always runs' : isAmong(force, step) ? 'it is forced' : null;
    const paths = (key: 'inputs' | 'outputs', row: number): string[] =>
      pathsFor(step[key], rows[row]!).map(asArgument);

    const whyRun = (row: number, record: TaskRecord | undefined): string | null => {
      if (!record) return 'it has no earlier result';
      if (record.status !== 'done') return 'it did not succeed last time';
      const change = changeIn(sign(row), record) ?? changes.changeFor(step, row, record);
      if (change) return change;
      const newer = parentAfter(row, record.mark);
      if (newer) return `${newer} has run since`;
      for (const path of paths('inputs', row)) {
        if (this.#question.isUploaded(step, path)) continue;
        if (!marks.has(path) || !record.inputs.has(path)) {
          decision.unchecked.push(path);
          return 'an input could not be checked';
        }
        if (marks.get(path) !== record.inputs.get(path)) return 'an input changed';
      }
      return null;
    };

    return (row) => {
      const id = ids[row]!;
      const record = own.get(id);
      const replaced =
        formerWriters.size > 0 ? formerWriters.get(paths('outputs', row).join('\n')) : undefined;
      for (const former of replaced ?? (record ? [] : strays.splice(0))) decision.rewrites.set(former, null);
      if (!record && !isAccepted) return replaced ? 'its row changed' : 'it has no earlier result';
      if (demand && (record?.status !== 'done' || record.mark < firstMark)) return demand;
      const running = parentAfter(row, Number.MAX_VALUE);
      const lacksOutput = paths('outputs', row).some((path) => missing.has(path));
      if (this.#scratchNeeded.has(`${number} ${row}`))
        return 'a later step needs its scratch folder, which is gone';
      // “All” vouches only for what there is something to show for.
      const isVouchedFor =
        isAccepted && (accept.includes(step.name) || step.outputs.length > 0 || record?.status === 'done');
      if (running && (isVouchedFor || record?.status === 'done'))
        return (record && changeIn(sign(row), record)) ?? `${running} runs first`;
      if (lacksOutput && (isVouchedFor || record?.status === 'done')) return 'an output is missing';
      const reason = whyRun(row, record);
      if (reason === null && (!isVouchedFor || record!.version === changes.id)) {
        decision.versions.add(versionIdOf(record!));
        return record!.mark;
      }
      if (reason !== null && !isVouchedFor) return reason;

      // It keeps its age, so that its children stay reusable.
      const mark = Math.max(
        record?.status === 'done' ? record.mark : 0,
        ...step.parents.map(({ step: parent, isPerRow }) =>
          isPerRow ? this.marks[parent]![row]! : this.#newest[parent]!,
        ),
      );
      const inputs = new Map(
        paths('inputs', row).flatMap((path) => (marks.has(path) ? [[path, marks.get(path)!] as const] : [])),
      );
      decision.rewrites.set(
        id,
        recordText(step.name, id, {
          mark,
          signature: sign(row),
          version: changes.id,
          inputs,
          outputs: paths('outputs', row),
        }),
      );
      return mark;
    };
  }

  /** The ids of rows that are no longer in the sheet, by their outputs. Of `strays`, any new row may overwrite the work. */
  #formerRows(
    step: Step,
    records: Map<string, TaskRecord>,
    ids: string[],
  ): { formerWriters: Map<string, string[]>; strays: string[] } {
    const current = new Set(ids);
    const former = [...records.keys()].filter((id) => !current.has(id));
    return step.outputs.flat().some((part) => typeof part === 'number')
      ? { formerWriters: Map.groupBy(former, (id) => records.get(id)!.outputs.join('\n')), strays: [] }
      : { formerWriters: new Map(), strays: former };
  }
}

/** Adds the reused tasks whose scratch folder is gone, though a child is to run. Returns whether there were any. */
function findLostScratch(question: Question, { marks, sets }: Judge, needed: Set<string>): boolean {
  const { size } = needed;
  for (const [number, child] of question.steps.entries())
    for (const { step, isPerRow } of child.command === null ? [] : child.parents) {
      const parent = question.steps[step]!;
      if (!parent.hasScratch || !marks[number]!.includes(RUNS)) continue;
      const { missing } = question.findingsOf(parent);
      for (const [row, id] of idsOf(sets, parent).entries())
        if (
          marks[step]![row] !== RUNS &&
          (!isPerRow || marks[number]![row] === RUNS) &&
          missing.has(asArgument(scratchPath(question, parent, id)))
        )
          needed.add(`${step} ${row}`);
    }
  return needed.size > size;
}

export function decideReuse(question: Question): { decisions: Decision[]; sets: RowSet[] } {
  const scratchNeeded = new Set<string>();
  for (;;) {
    const judge = new Judge(question, scratchNeeded);
    const decisions = question.steps.map((step, number) => judge.decide(step, number));
    if (!findLostScratch(question, judge, scratchNeeded)) return { decisions, sets: judge.sets };
  }
}
