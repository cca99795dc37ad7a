// A workflow as it is planned. A run stores its plan, so fields may be added but never changed.
import { hash } from 'node:crypto';
import type { Ranges } from '../../shared/format/ranges.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Resources } from '../../shared/model/request.ts';
import type { OtherChanges, StepForecast, StepOutline, Where } from '../../shared/model/workflow.ts';
import type { RunOptions } from '../../shared/api/workflows.ts';

/** The rows that some steps fan out over. */
export interface RowSet {
  columns: string[];
  /** Null until the files have been listed. */
  rows: string[][] | null;
  /** For a fan-out over files: their pattern, and the step whose parents make them. */
  files: {
    pattern: string;
    step: number;
    /** The digests, by path, of the matches that come with `upload`. */
    uploaded?: Record<string, string | null>;
  } | null;
}

export interface Edge {
  step: number;
  /** A row needs only the same row of the parent. */
  isPerRow: boolean;
}

export interface Step {
  name: string;
  line: number;
  needs: string[];
  /** What it really waits for: a parent without a command stands for its own parents. */
  parents: Edge[];
  /** Its place in `sets`; null for a plain step. */
  set: number | null;
  /** Null for a step that just succeeds. */
  command: string | null;
  /** The template with the setup and the command in it. */
  body: string;
  /** The comment lines at the top of its template and script, where directives stand. */
  header: string[];
  env: Record<string, string>;
  modules: string[];
  /** Only the row's own variables are left in these paths. */
  inputs: PathPattern[];
  outputs: PathPattern[];
  /** The script files that it names, and a digest of their content. `others` are not in the workflow's folder. */
  scripts: { paths: string[]; others: string[]; digest: string; readRowNumber?: boolean };
  resources: Resources;
  /** `family` is null for options that apply on every scheduler. */
  options: { family: string | null; text: string }[];
  retries: number;
  group: string | null;
  where: Where;
  isAlwaysRun: boolean;
  hasScratch: boolean;
}

/** Text, and the numbers of columns whose cells go between. */
export type PathPattern = (string | number)[];

export interface Workflow {
  name: string;
  folder: string | null;
  maxJobs: number;
  stopsOnFailure: boolean;
  upload: string[];
  /** Parents come first, and the steps of a group follow each other. */
  steps: Step[];
  sets: RowSet[];
}

export interface PlannedStep extends Step {
  /** Rows count from 1, and a plain step has one. */
  reused: Ranges;
  /** The marks of the records of its reused rows. Plans of release 1 lack them. */
  reusedMarks?: { mark: number; rows: Ranges }[];
  reasons: StepForecast['reasons'];
  /** No file of the project has changed since its reused tasks ran. Plans of release 1 do not know. */
  isProjectUnchanged?: boolean;
  /** For each row, a digest of the inputs that come from this computer. Null where none do; just one for rows not known yet. */
  uploadDigests: string[] | null;
  /** It is detached: it is submitted at once, and the scheduler makes it wait. The key is stored. */
  isHandedOver: boolean;
}

export interface Place {
  cluster: string;
  folder: string;
  lagSeconds: number;
}

/** How the project gets to the working folder. */
export interface PlannedDelivery {
  /** Of the snapshot in the local store that holds the files to send. Null if there are none. */
  hash: string | null;
  /** The declared files that go without the stores, each with its size and time. */
  stamps: [path: string, stamp: string][];
  /** Shell lines for before and after the files are put in place. */
  before: string[];
  after: string[];
  /** To be made executable. */
  scripts: string[];
}

export interface Plan extends Workflow {
  steps: PlannedStep[];
  options: RunOptions;
  /** Of the command that started it, for its jobs on this computer. */
  callerEnvironment?: Record<string, string>;
  /** Of the file's text. */
  digest: string;
  /** When it was planned. Each task's record holds it, which tells whether a parent has run since. */
  mark: number;
  /** The mark of the first run in a row of reruns. */
  firstMark: number;
  cluster: Place;
  /** Null if no step runs there. */
  computer: Place | null;
  /** The working folder is the one that holds the file. */
  isInPlace: boolean;
  /** What `lastRunIn` gave before the folder was surveyed. Plans of release 1 lack it. */
  lastRun?: string;
  /** The working folder is named after the file's, and must be claimed before the run starts. */
  hasNamedFolder?: boolean;
  /** All that is sent. Without `delivery`, as in plans of release 1, it is copied as it is at the time. */
  uploads: string[];
  removals?: string[];
  delivery?: PlannedDelivery;
  /** The id of the project's version, for the tasks' records. */
  version?: string;
  otherChanges?: OtherChanges | null;
  /** Of the project's files that bear on the run. Plans of release 1 lack it. */
  projectDigest?: string;
  /** Shell lines for each place, to run before the first job. */
  preparation: { place: Place; lines: string[] }[];
  notices: string[];
}

export function digestOf(value: unknown): string {
  return hash('sha256', JSON.stringify(value)).slice(0, 16);
}

/** The same for two plans of the same work, however much of it is done already. */
export function workDigest({ digest, sets, steps, options, projectDigest }: Plan): string {
  return digestOf([
    digest,
    Object.entries(options.env).toSorted(([a], [b]) => (a < b ? -1 : 1)),
    options.detach,
    projectDigest,
    sets.map(({ files, rows }) => (files ? files.uploaded : rows)),
    steps.map(({ body, scripts, uploadDigests }) => [body, scripts, [...new Set(uploadDigests)]]),
  ]);
}

/** Also covers which tasks would run, and where. */
export function planDigest(plan: Plan): string {
  return digestOf([
    workDigest(plan),
    plan.cluster,
    plan.steps.map(({ reused }) => reused),
    plan.otherChanges,
  ]);
}

const PLAIN_ROWS: string[][] = [[]];
export const PLAIN_ID = 'task';

/** A plain step has one row without cells; so has a fan-out, until its rows are known. */
export function rowsOf(sets: RowSet[], { set }: Pick<Step, 'set'>): string[][] {
  return (set === null ? null : sets[set]!.rows) ?? PLAIN_ROWS;
}

const MAX_TASKS = 1_000_000;

/** To be called whenever rows become known, before anything is done for each of them. */
export function refuseManyTasks(sets: RowSet[], steps: Pick<Step, 'set'>[]): void {
  if (steps.reduce((total, step) => total + rowsOf(sets, step).length, 0) > MAX_TASKS)
    throw problem(
      'invalid',
      `There are more than the limit of ${MAX_TASKS.toLocaleString('en')} tasks.`,
      'Split the rows over several workflows, or let each task do more.',
    );
}

export function awaitsRows(sets: RowSet[], { set }: Pick<Step, 'set'>): boolean {
  return set !== null && sets[set]!.rows === null;
}

const knownIds = new WeakMap<string[][], string[]>([[PLAIN_ROWS, [PLAIN_ID]]]);

/** A row is known by its cells, so that it stays the same when others are added, removed or sorted. */
export function idsOf(sets: RowSet[], step: Pick<Step, 'set'>): string[] {
  const rows = rowsOf(sets, step);
  const known = knownIds.get(rows);
  if (known) return known;
  const seen = new Map<string, number>();
  const ids = rows.map((cells) => {
    const id = `${cells[0]!.replace(/\W+/g, '_').slice(-24)}-${digestOf(cells)}`.replace(/^-/, '');
    const repeats = seen.get(id) ?? 0;
    seen.set(id, repeats + 1);
    return repeats > 0 ? `${id}-${repeats}` : id;
  });
  knownIds.set(rows, ids);
  return ids;
}

export function pathsFor(patterns: PathPattern[], cells: string[]): string[] {
  return patterns.map((parts) =>
    parts.map((part) => (typeof part === 'number' ? cells[part] : part)).join(''),
  );
}

export function placeOf(
  { cluster, computer }: Pick<Plan, 'cluster' | 'computer'>,
  { where }: Pick<Step, 'where'>,
): Place {
  return (where === 'computer' && computer) || cluster;
}

/** Files are made where the first parent runs. */
export function listingPlace(
  plan: Pick<Plan, 'cluster' | 'computer'> & Pick<Workflow, 'steps'>,
  number: number,
): Place {
  const step = plan.steps[number]!;
  return placeOf(plan, plan.steps[step.parents[0]?.step ?? number]!);
}

/** Holds the records of its tasks, inside the working folder. */
export function stateFolder({ name }: Pick<Workflow, 'name'>): string {
  return `.jobdeck/workflows/${/^\w[\w.-]{0,63}$/.test(name) ? name : digestOf(name)}`;
}

export function outlineOf(sets: RowSet[], step: Step): StepOutline {
  const { name, line, needs, group, where, set } = step;
  return {
    name,
    line,
    needs,
    group,
    where,
    isFanOut: set !== null,
    tasks: awaitsRows(sets, step) ? null : rowsOf(sets, step).length,
  };
}

/** The numbers of the steps that share a job: a group, or one step. Steps without a command have none. */
export function unitsOf(steps: Step[]): number[][] {
  const numbers = [...steps.keys()].filter((number) => steps[number]!.command !== null);
  return [...Map.groupBy(numbers, (number) => steps[number]!.group ?? number).values()];
}
