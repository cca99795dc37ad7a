// From a workflow's text to its graph, with every fault on its line.
import { basename, dirname, parse } from 'node:path';
import { type JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import type { StepOutline, WorkflowCheck, WorkflowProblem } from '../../shared/model/workflow.ts';
import { MAX_STEPS, type StepEntry, WORKFLOW_FORMAT, type WorkflowFile } from './file-schema.ts';
import { parentsFirst } from './graph.ts';
import {
  digestOf,
  type Edge,
  outlineOf,
  refuseManyTasks,
  type RowSet,
  type Step,
  type Workflow,
} from './model.ts';
import { insidePath, ProjectFiles } from './project-files.ts';
import { filesIn, sheetOf } from './row-sets.ts';
import { doubtsAbout, refuseMisfit, refuseOddPaths } from './step-checks.ts';
import { type Attempt, defineStep, pathPattern } from './step-definition.ts';
import { type KeyPath, readSource, type Source, suggestion } from '../yaml/source.ts';

const MAX_PROBLEMS_TOLD = 20;
const STEP_NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

export interface Loaded extends WorkflowCheck {
  /** Null if there are errors. */
  workflow: Workflow | null;
  project: ProjectFiles;
}

function describe(error: unknown): string {
  const { message, nextStep } = toFailure(error);
  return `${message} ${nextStep}`;
}

class Loader {
  readonly problems: WorkflowProblem[] = [];
  readonly steps: Step[] = [];
  readonly sets: RowSet[] = [];
  readonly entries: Map<string, StepEntry>;
  readonly #numbers = new Map<string, number>();
  /** By the `foreach` that gave them, and by their content. Null for one that could not be read. */
  readonly #setNumbers = new Map<string, number | null>();
  readonly #outputs: Set<string | null>;
  readonly #source: Source<WorkflowFile>;
  readonly #file: WorkflowFile;
  readonly #project: ProjectFiles;

  constructor(source: Source<WorkflowFile>, file: WorkflowFile, project: ProjectFiles) {
    this.#source = source;
    this.#file = file;
    this.#project = project;
    this.entries = new Map(Object.entries(file.steps).map(([name, entry]) => [name, entry ?? {}]));
    this.#outputs = new Set(
      [...this.entries.values()].flatMap(({ outputs = [] }) => outputs.map((path) => insidePath(path))),
    );
  }

  get hasErrors(): boolean {
    return this.problems.some(({ severity }) => severity === 'error');
  }

  tell(path: KeyPath, message: string, severity: WorkflowProblem['severity'] = 'error'): void {
    this.problems.push({ line: this.#source.lineOf(path), severity, message: message.trim() });
  }

  needsOf(name: string): string[] {
    return [...new Set(this.entries.get(name)!.needs)].filter((parent) => this.entries.has(parent));
  }

  /** Parents first and groups together; null if there is no such order. */
  order(): string[] | null {
    const names = [...this.entries.keys()];
    for (const [name, { needs = [] }] of this.entries) {
      if (!STEP_NAME.test(name))
        this.tell(['steps', name], `“${name}” cannot name a step. Use up to 64 letters, digits, _, . and -.`);
      for (const [position, parent] of needs.entries())
        if (!this.entries.has(parent))
          this.tell(
            ['steps', name, 'needs', position],
            `There is no step “${parent}”. ${parent.includes(',') ? `Write [${parent}].` : suggestion(parent, names)}`,
          );
    }
    const steps = parentsFirst(names, (name) => this.needsOf(name));
    if ('cycle' in steps) {
      const [first] = steps.cycle;
      this.tell(
        ['steps', first!, 'needs'],
        `These steps wait for each other: ${[...steps.cycle, first].join(' needs ')}.`,
      );
      return null;
    }
    const unitOf = (name: string): string => {
      const { group } = this.entries.get(name)!;
      return group === undefined ? name : `group ${group}`;
    };
    const members = Map.groupBy(steps.order, unitOf);
    const units = parentsFirst([...members.keys()], (unit) =>
      members
        .get(unit)!
        .flatMap((name) => this.needsOf(name).map(unitOf))
        .filter((parent) => parent !== unit),
    );
    if ('order' in units) return units.order.flatMap((unit) => members.get(unit)!);
    const group = units.cycle.find((unit) => unit.startsWith('group '))!;
    const between = units.cycle.filter((unit) => unit !== group).join(', ');
    this.tell(
      ['steps', members.get(group)![0]!, 'group'],
      `The ${group} cannot be one job, as ${between} must run between its steps.`,
    );
    return null;
  }

  /** Throws once there are too many tasks. Other faults are told. */
  async add(name: string, overrides: Record<string, string>): Promise<void> {
    const entry = this.entries.get(name)!;
    const pathOf = (key: string): KeyPath =>
      key in entry
        ? ['steps', name, key]
        : key in (this.#file.defaults ?? {})
          ? ['defaults', key]
          : key in this.#file
            ? [key]
            : ['steps', name];
    const blame =
      (key: string) =>
      (error: unknown): null => {
        this.tell(pathOf(key), describe(error));
        return null;
      };
    const attempt: Attempt = (key, work) => {
      try {
        return work();
      } catch (error) {
        return blame(key)(error);
      }
    };
    const needs = this.needsOf(name);
    const direct = needs.map((parent) => this.#numbers.get(parent)!);
    const set = await this.#setOf(name, direct).catch(blame('foreach'));
    refuseManyTasks(this.sets, [...this.steps, { set }]);
    const defined = defineStep(entry, {
      file: this.#file,
      overrides,
      project: this.#project,
      columns: set === null ? (entry.foreach ? null : []) : this.sets[set]!.columns,
      outputs: this.#outputs,
      attempt,
      warn: (key, message) => this.tell(pathOf(key), message, 'warning'),
    });
    const files = set === null ? null : this.sets[set]!.files;
    if (files?.step === this.steps.length)
      attempt('foreach', () => (files.pattern = pathPattern(files.pattern, defined.env, []).join('')));
    // A row's file is its input without being declared.
    if (files) defined.inputs.push([0]);
    const step = {
      ...defined,
      name,
      line: this.#source.lineOf(['steps', name]),
      needs,
      set,
      parents: this.#edges(direct, set),
    };
    attempt('group', () => refuseMisfit(this.steps, step));
    for (const key of ['inputs', 'outputs'] as const)
      attempt(key, () => refuseOddPaths(this.sets, step, key));
    for (const [key, message] of doubtsAbout(this.steps, step)) this.tell(pathOf(key), message, 'warning');
    if (step.command === null && step.outputs.length > 0)
      this.tell(pathOf('outputs'), 'A step without a command cannot leave outputs. Add “run”.');
    this.#numbers.set(name, this.steps.length);
    this.steps.push(step);
  }

  async #setOf(name: string, parents: number[]): Promise<number | null> {
    const { foreach } = this.entries.get(name)!;
    if (foreach === undefined) return null;
    const written = JSON.stringify(foreach);
    const files = filesIn(foreach);
    if (files) {
      // The same pattern may match other files at another point of the graph; only a child shares the listing.
      const sibling = parents
        .map((parent) => this.steps[parent]!)
        .find((step) => JSON.stringify(this.entries.get(step.name)!.foreach) === written);
      return (
        sibling?.set ??
        this.sets.push({
          columns: files.columns,
          rows: null,
          files: { pattern: files.pattern, step: this.steps.length },
        }) - 1
      );
    }
    if (!this.#setNumbers.has(written)) {
      this.#setNumbers.set(written, null);
      const { columns, rows, warnings, notes } = await sheetOf(foreach, this.#project);
      for (const note of [...warnings, ...notes]) this.tell(['steps', name, 'foreach'], note, 'warning');
      const content = digestOf([columns, rows]);
      const number = this.#setNumbers.get(content) ?? this.sets.push({ columns, rows, files: null }) - 1;
      this.#setNumbers.set(content, number).set(written, number);
    }
    return this.#setNumbers.get(written)!;
  }

  #edges(direct: number[], set: number | null): Edge[] {
    const edges = new Map<number, boolean>();
    for (const number of direct) {
      const parent = this.steps[number]!;
      const isShared = set !== null && parent.set === set;
      for (const { step, isPerRow } of parent.command === null
        ? parent.parents
        : [{ step: number, isPerRow: true }])
        edges.set(step, isShared && isPerRow && (edges.get(step) ?? true));
    }
    return Array.from(edges, ([step, isPerRow]) => ({ step, isPerRow }));
  }
}

export async function loadWorkflow(
  path: string,
  text: string,
  overrides: Record<string, string> = {},
): Promise<Loaded> {
  const project = new ProjectFiles(dirname(path));
  const source = readSource(text, WORKFLOW_FORMAT);
  const { file } = source;
  const name = file?.name ?? parse(path).name;
  const byLine = (problems: WorkflowProblem[]): WorkflowProblem[] =>
    [...new Map(problems.map((one) => [`${one.line} ${one.message}`, one])).values()].toSorted(
      (a, b) => a.line - b.line,
    );
  if (!file) return { name, steps: [], problems: byLine(source.problems), workflow: null, project };

  const loader = new Loader(source, file, project);
  const { size } = loader.entries;
  const isSized = size > 0 && size <= MAX_STEPS;
  if (!isSized)
    loader.tell(
      ['steps'],
      `A workflow has from 1 to ${MAX_STEPS.toLocaleString('en')} steps. Use foreach for what repeats.`,
    );
  const order = isSized ? loader.order() : null;
  try {
    for (const step of order ?? []) await loader.add(step, overrides);
  } catch (error) {
    loader.tell(['steps'], describe(error));
  }
  const { steps, sets } = loader;
  const upload = (file.upload ?? []).flatMap((item, position) => {
    const inside = insidePath(item);
    if (inside !== null && project.stat(inside)) return inside;
    loader.tell(['upload', position], `There is no file or folder ${item} inside the workflow’s folder.`);
    return [];
  });
  const outline: StepOutline[] = steps.map((step) => outlineOf(sets, step));
  const workflow = {
    name,
    folder: file.folder ?? null,
    maxJobs: file.max_jobs,
    stopsOnFailure: file.on_failure === 'stop',
    upload,
    steps,
    sets,
  };
  return {
    name,
    steps: outline,
    problems: byLine(loader.problems),
    workflow: loader.hasErrors ? null : workflow,
    project,
  };
}

export function describeProblem(path: string, { line, message }: Omit<WorkflowProblem, 'severity'>): string {
  return `${basename(path)}, line ${line}: ${message}`;
}

export function invalidWorkflow(path: string, errors: Omit<WorkflowProblem, 'severity'>[]): JobdeckError {
  const told = errors.slice(0, MAX_PROBLEMS_TOLD).map((one) => describeProblem(path, one));
  const more = errors.length > told.length ? [`And ${errors.length - told.length} more.`] : [];
  return problem(
    'invalid',
    [...told, ...more].join('\n'),
    'Nothing was submitted. Correct the file and run it again.',
  );
}
