import type { HistoryFilter, HistorySort } from '../../shared/model/history.ts';
import { FINAL_STATES, type Job } from '../../shared/model/job.ts';
import { type Db, read } from './database.ts';
import { HistoryAggregates } from './history-aggregates.ts';
import { selectionOf } from './history-filter.ts';
import { candidatesFor } from './history-search.ts';
import { HistorySums } from './history-sums.ts';
import { Reader } from './reader.ts';
import { readSummary } from './stored-summary.ts';

const SORT_SQL: Record<HistorySort, string> = {
  name: 'name COLLATE NOCASE',
  state: `instr('${FINAL_STATES.join()}', state)`,
  cluster: 'cluster COLLATE NOCASE',
  schedulerId: 'scheduler_number',
  queue: 'queue COLLATE NOCASE',
  account: 'account COLLATE NOCASE',
  workflow: 'workflow COLLATE NOCASE',
  cpus: 'cpus',
  memory: 'memory_mb',
  gpus: 'gpus',
  elapsed: 'elapsed_seconds',
  wait: 'wait_seconds',
  cpuEfficiency: 'cpu_efficiency',
  memoryEfficiency: 'memory_efficiency',
  gpuEfficiency: 'gpu_efficiency',
  exitCode: 'exit_code',
  submitted: 'submitted_at',
  started: 'started_at',
  ended: 'ended_at',
};

export interface PageRequest {
  filter: HistoryFilter;
  sort: { key: HistorySort; descending: boolean };
  offset: number;
  limit: number;
}

/** Jobs without a value come last either way, and equal ones newest first. */
function orderOf({ key, descending }: PageRequest['sort']): string {
  const direction = descending ? 'DESC' : 'ASC';
  return key === 'ended'
    ? `ended_at ${direction}, job ${direction}`
    : `${SORT_SQL[key]} ${direction} NULLS LAST, ended_at DESC, job DESC`;
}

/** Reads ended jobs, off the engine's thread. Rows have a reader of their own, so they never wait for a long count. */
export class HistoryStore {
  readonly #db: Db;
  readonly #rows: Reader;
  readonly #sums: Reader;
  readonly aggregates: HistoryAggregates;

  constructor(db: Db) {
    this.#db = db;
    this.#rows = new Reader(db.name);
    this.#sums = new Reader(db.name);
    this.aggregates = new HistoryAggregates(new HistorySums(db, this.#rows, this.#sums));
  }

  /** For when a page is likely to ask. */
  prepare(): void {
    this.#rows.start();
  }

  async page({ filter, sort, offset, limit }: PageRequest): Promise<Job[]> {
    const { from, values } = selectionOf(filter, await candidatesFor(this.#rows, filter.search));
    // Only the narrow rows are sorted; summaries are fetched for the page alone.
    const rows = await this.#rows.all<{ summary: string }>(
      `SELECT (SELECT summary FROM jobs WHERE id = page.job) AS summary
       FROM (SELECT job FROM ${from} ORDER BY ${orderOf(sort)} LIMIT ? OFFSET ?) AS page`,
      ...values,
      limit,
      offset,
    );
    return read(this.#db, () => rows.map(({ summary }) => readSummary(summary)));
  }

  async close(): Promise<void> {
    await Promise.all([this.#rows.close(), this.#sums.close()]);
  }
}
