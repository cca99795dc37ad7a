// Derives the state of every task from the plan, the journal and the jobs. No I/O.
import { indexesIn, type Ranges } from '../../shared/format/ranges.ts';
import { type RunState, TASK_STATES, type TaskCounts, type TaskState } from '../../shared/model/workflow.ts';
import { type Batch, type Journal, type Outcome, type Completion, rowsIn } from './journal.ts';
import { awaitsRows, type Plan, type PlannedStep, rowsOf, unitsOf } from './model.ts';

/** Tasks of a job that share a state. Those that `ended` without success count as running until they have a completion. */
export interface Segment {
  positions: Ranges;
  state: 'queued' | 'running' | 'succeeded' | 'ended';
}

/** All lists are by row, counted from 0. */
export interface StepProgress {
  states: TaskState[];
  /** The latest batch that has the row, or 0. */
  batches: Int32Array;
  attempts: Uint8Array;
  endings: Map<number, { completion: Completion; outcome: Outcome }>;
  counts: TaskCounts;
  /** The steps to blame for its skipped tasks. */
  because: Set<string>;
}

/** How far a task's parents are; the worst of them decides. */
const Turn = { come: 0, withScheduler: 1, notYet: 2, never: 3 } as const;

export function noTasks(): TaskCounts {
  return Object.fromEntries(TASK_STATES.map((state) => [state, 0])) as TaskCounts;
}

export function sumOf(progress: StepProgress[]): TaskCounts {
  const sum = noTasks();
  for (const { counts } of progress) for (const state of TASK_STATES) sum[state] += counts[state];
  return sum;
}

export function openTasks({ waiting, ready, queued, running }: TaskCounts): number {
  return waiting + ready + queued + running;
}

/** Other steps try again inside their job, where nothing else could. */
export function isRetriedByUs({ isHandedOver, group }: PlannedStep): boolean {
  return !isHandedOver && group === null;
}

export function needsEngine(step: PlannedStep, { counts }: StepProgress): boolean {
  if (step.command === null) return false;
  const isOurs = step.where === 'login' || (isRetriedByUs(step) && step.retries > 0);
  return (isOurs ? openTasks(counts) : counts.waiting + counts.ready) > 0;
}

export function finalState(counts: TaskCounts, { stop }: Journal): RunState {
  if (stop) return stop.state;
  if (counts.failed + counts.skipped + counts.cancelled === 0) return 'succeeded';
  return counts.failed === 0 && counts.cancelled > 0 ? 'cancelled' : 'failed';
}

function turnAfter(state: TaskState, mayFollow: boolean): number {
  if (state === 'succeeded') return Turn.come;
  if (state === 'failed' || state === 'skipped' || state === 'cancelled') return Turn.never;
  return mayFollow && state !== 'waiting' ? Turn.withScheduler : Turn.notYet;
}

/** What the step's own jobs say. Tasks without one are left `waiting`. */
function ownProgress(
  journal: Journal,
  step: PlannedStep,
  number: number,
  batches: Batch[],
  segmentsOf: (batch: Batch) => Segment[],
): StepProgress {
  const { length } = rowsOf(journal.sets, step);
  const own: StepProgress = {
    states: Array<TaskState>(length).fill('waiting'),
    batches: new Int32Array(length),
    attempts: new Uint8Array(length),
    endings: new Map(),
    counts: noTasks(),
    because: new Set(),
  };
  for (const [first, last] of step.reused) own.states.fill('succeeded', first - 1, last);
  for (const batch of batches) {
    const rows = rowsIn(batch);
    for (const row of rows) {
      own.states[row] = 'queued';
      own.batches[row] = batch.number;
      own.attempts[row]!++;
      own.endings.delete(row);
    }
    for (const { positions, state } of segmentsOf(batch))
      for (const [first, last] of positions)
        for (let position = first; position <= last; position++)
          own.states[rows[position - 1]!] = state === 'ended' ? 'running' : state;
    for (const completion of journal.completions.get(batch.number)!) {
      const ending = { completion, outcome: completion.outcomes[batch.steps.indexOf(number)]! };
      for (const position of indexesIn(completion.positions)) {
        own.states[rows[position - 1]!] = ending.outcome.state;
        own.endings.set(rows[position - 1]!, ending);
      }
    }
  }
  return own;
}

function turnsOf(plan: Plan, step: PlannedStep, earlier: StepProgress[], length: number): Uint8Array {
  const turns = new Uint8Array(length);
  let least: number = Turn.come;
  for (const { step: number, isPerRow } of step.parents) {
    const { states, counts } = earlier[number]!;
    const mayFollow = step.isHandedOver || (step.group !== null && step.group === plan.steps[number]!.group);
    if (isPerRow)
      for (let row = 0; row < length; row++)
        turns[row] = Math.max(turns[row]!, turnAfter(states[row]!, mayFollow));
    else
      for (const state of TASK_STATES)
        if (counts[state] > 0) least = Math.max(least, turnAfter(state, mayFollow));
  }
  return turns.map((turn) => Math.max(turn, least));
}

function settle(
  journal: Journal,
  step: PlannedStep,
  number: number,
  own: StepProgress,
  turns: Uint8Array,
): void {
  const { stop, faults } = journal;
  const dropped = stop?.state === 'cancelled' ? 'cancelled' : 'skipped';
  const stateOf = (row: number, state: TaskState, turn: number): TaskState => {
    if (state === 'succeeded') return state;
    // Its job will not run the command, whatever the scheduler does with it.
    if (state === 'queued' || state === 'running') return turn === Turn.never ? dropped : state;
    const outcome = own.endings.get(row)?.outcome;
    if (outcome?.mayRetry && !stop && isRetriedByUs(step) && own.attempts[row]! <= step.retries)
      return 'ready';
    if (outcome?.wasTried) return state;
    if (faults.has(number)) return 'failed';
    if (turn === Turn.never || (stop && state !== 'failed')) return dropped;
    // A scheduler may tell of a child's removal before it tells of the parent's failure.
    if (outcome) return turn === Turn.come ? state : 'waiting';
    if (step.command === null && !awaitsRows(journal.sets, step))
      return turn === Turn.come ? 'succeeded' : 'waiting';
    return turn === Turn.notYet ? 'waiting' : 'ready';
  };
  for (let row = 0; row < turns.length; row++) own.states[row] = stateOf(row, own.states[row]!, turns[row]!);
}

/** The steps of a group go in together, so a row is ready only once none of them waits. */
function holdBack(members: StepProgress[]): void {
  for (const row of members[0]!.states.keys())
    if (members.some(({ states }) => states[row] === 'waiting'))
      for (const { states } of members) if (states[row] === 'ready') states[row] = 'waiting';
}

function count(own: StepProgress): void {
  own.counts = noTasks();
  for (const state of own.states) own.counts[state]++;
}

function blame(
  plan: Plan,
  step: PlannedStep,
  own: StepProgress,
  earlier: StepProgress[],
  { stop }: Journal,
): void {
  if (own.counts.skipped === 0) return;
  for (const { step: number } of step.parents) {
    const { counts, because } = earlier[number]!;
    if (counts.failed > 0 || (counts.cancelled > 0 && !stop)) own.because.add(plan.steps[number]!.name);
    for (const name of because) own.because.add(name);
  }
  if (own.because.size === 0 && stop?.cause) own.because.add(stop.cause);
}

export function assess(
  plan: Plan,
  journal: Journal,
  segmentsOf: (batch: Batch) => Segment[],
): StepProgress[] {
  const batchesOf = plan.steps.map((): Batch[] => []);
  for (const batch of journal.batches) for (const number of batch.steps) batchesOf[number]!.push(batch);
  const groups = new Map(
    unitsOf(plan.steps).flatMap((unit) => (unit.length > 1 ? [[unit.at(-1)!, unit] as const] : [])),
  );
  const progress: StepProgress[] = [];
  for (const [number, step] of plan.steps.entries()) {
    const own = ownProgress(journal, step, number, batchesOf[number]!, segmentsOf);
    const turns = turnsOf(plan, step, progress, own.states.length);
    const { files, rows } = step.set === null ? { files: null, rows: null } : journal.sets[step.set]!;
    // Without rows it shares the fate of the step that lists them, which need not have a command.
    if (files && !rows && files.step !== number)
      turns[0] = Math.max(turns[0]!, turnAfter(progress[files.step]!.states[0]!, false));
    settle(journal, step, number, own, turns);
    count(own);
    blame(plan, step, own, progress, journal);
    progress.push(own);
    const members = groups.get(number)?.map((member) => progress[member]!);
    if (!members || (files && !rows)) continue;
    holdBack(members);
    members.forEach(count);
  }
  return progress;
}
