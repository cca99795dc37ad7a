// What a run has decided and learnt, as a list that only grows. Entries are stored before anything is done about them.
import { indexesIn, type Ranges, unionOf } from '../../shared/format/ranges.ts';
import type { RunState } from '../../shared/model/workflow.ts';
import type { RowSet } from './model.ts';

/** The intent to submit one job. Its tasks count from 1 in the order of `rows`: these are its positions. */
export interface Batch {
  /** From 1. The job's key follows from it, which makes the submission exactly-once. */
  number: number;
  at: number;
  steps: number[];
  rows: Ranges;
  /** Batches that must have succeeded, or only have ended, before it starts. */
  after: number[];
  afterEnded: number[];
  /** For these rows the job itself must check that this parent has succeeded. */
  unsure: { step: number; rows: Ranges }[];
}

export interface Outcome {
  state: 'succeeded' | 'failed' | 'skipped' | 'cancelled';
  /** False if it never got to its command, for which a parent may be to blame. */
  wasTried: boolean;
  mayRetry: boolean;
  reason: string | null;
  exitCode: number | null;
}

/** How some tasks of a batch ended. Made for those of a job that did not succeed, and for every task on the login node. */
export interface Completion {
  batch: number;
  positions: Ranges;
  /** One for each of the batch's steps. */
  outcomes: Outcome[];
  at: number;
  host: string | null;
  logPath: string | null;
  logTail: string | null;
}

export interface Stop {
  state: 'failed' | 'cancelled';
  /** The step that failed, if one did. */
  cause: string | null;
  reason: string;
}

/** These kinds and keys are stored, so they keep their names. */
export type JournalEntry =
  | { kind: 'prepared' }
  | { kind: 'batch'; batch: Batch }
  | { kind: 'report'; report: Completion }
  | { kind: 'listed'; set: number; rows: string[][] }
  /** The step's files could not be listed. */
  | { kind: 'fault'; step: number; reason: string }
  | { kind: 'cleaned'; step: number; rows: Ranges }
  | { kind: 'notice'; text: string }
  | { kind: 'paused'; isPaused: boolean }
  /** These submissions have been held, or released. */
  | { kind: 'pause-reached'; isPaused: boolean; tokens: (string | null)[] }
  | { kind: 'stop'; stop: Stop }
  | { kind: 'ended'; state: RunState; at: number };

const rowLists = new WeakMap<Batch, number[]>();

/** For each position, the row counted from 0. */
export function rowsIn(batch: Batch): number[] {
  const rows = rowLists.get(batch) ?? indexesIn(batch.rows).map((row) => row - 1);
  rowLists.set(batch, rows);
  return rows;
}

/** What the entries add up to. */
export class Journal {
  readonly sets: RowSet[];
  readonly batches: Batch[] = [];
  /** By batch number. */
  readonly completions = new Map<number, Completion[]>();
  readonly faults = new Map<number, string>();
  readonly cleaned = new Map<number, Ranges>();
  readonly notices: string[] = [];
  isPrepared = false;
  isPaused = false;
  /** Of the last pause or resume: the last batch before it, and the tokens of the submissions that it has reached. */
  pause: { lastBatch: number; reached: Set<string | null> } | null = null;
  stop: Stop | null = null;
  end: { state: RunState; at: number } | null = null;

  constructor(sets: RowSet[], entries: JournalEntry[] = []) {
    this.sets = [...sets];
    for (const entry of entries) this.add(entry);
  }

  add(entry: JournalEntry): void {
    switch (entry.kind) {
      case 'prepared':
        this.isPrepared = true;
        break;
      case 'batch':
        this.batches.push(entry.batch);
        this.completions.set(entry.batch.number, []);
        break;
      case 'report':
        this.completions.get(entry.report.batch)!.push(entry.report);
        break;
      case 'listed':
        this.sets[entry.set] = { ...this.sets[entry.set]!, rows: entry.rows };
        break;
      case 'fault':
        this.faults.set(entry.step, entry.reason);
        break;
      case 'cleaned':
        this.cleaned.set(entry.step, unionOf([...(this.cleaned.get(entry.step) ?? []), ...entry.rows]));
        break;
      case 'notice':
        this.notices.push(entry.text);
        break;
      case 'paused':
        this.isPaused = entry.isPaused;
        this.pause = { lastBatch: this.batches.length, reached: new Set() };
        break;
      case 'pause-reached':
        if (entry.isPaused === this.isPaused)
          for (const token of entry.tokens) this.pause?.reached.add(token);
        break;
      case 'stop':
        this.stop ??= entry.stop;
        break;
      case 'ended':
        this.end = entry;
        break;
    }
  }

  completedIn({ number }: Batch): Ranges {
    return unionOf(this.completions.get(number)!.flatMap(({ positions }) => positions));
  }
}
