// Runs the queries that count jobs: from each day's stored answer where the filter allows it, and else over the jobs.
import type { HistoryFilter } from '../../shared/model/history.ts';
import { DAY_MS } from '../../shared/format/duration.ts';
import { searchWords } from '../../shared/model/job-search.ts';
import type { Db } from './database.ts';
import { DaySums, type Summing } from './day-sums.ts';
import { BY_TIME, selectionOf } from './history-filter.ts';
import { candidatesFor } from './history-search.ts';
import type { Reader } from './reader.ts';

/** A query whose rows, each about one cluster, can be added up. Stored rows go by its name, so a changed query needs a new one. */
export interface Count<Row> {
  name: string;
  /** `from` ends with a condition. */
  sql: (from: string) => string;
  /** Carries the type only. */
  row?: Row & { cluster: string };
}

const SUMMED_FIELDS = new Set(['cluster', 'name', 'started', 'ranges', 'search']);

function canSumByDay(filter: HistoryFilter): boolean {
  const { ended, ...otherRanges } = filter.ranges ?? {};
  return (
    ended !== null &&
    searchWords(filter.search ?? '').length === 0 &&
    Object.entries({ ...filter, ...otherRanges }).every(
      ([field, value]) => value === undefined || SUMMED_FIELDS.has(field),
    )
  );
}

function byDay<Row>(count: Count<Row>, { name, started }: HistoryFilter): Summing<Row & { cluster: string }> {
  const jobs =
    name === undefined
      ? `history INDEXED BY ${BY_TIME} WHERE`
      : 'history INDEXED BY history_by_name WHERE name = :name AND';
  return {
    name: `${count.name}${started ? ' of started jobs' : ''}${name === undefined ? '' : ` named ${JSON.stringify(name)}`}`,
    nextDaySql: `SELECT min(ended_at) / ${DAY_MS} FROM ${jobs} ended_at >= :day * ${DAY_MS}`,
    sql: count.sql(
      `${jobs} ended_at >= :from AND ended_at < :below${started ? ' AND started_at IS NOT NULL' : ''}`,
    ),
    parameters: { name },
  };
}

export class HistorySums {
  readonly #days: DaySums;
  readonly #quick: Reader;
  readonly #slow: Reader;

  /** `slow` is for the queries that no index helps. */
  constructor(db: Db, quick: Reader, slow: Reader) {
    this.#days = new DaySums(db);
    this.#quick = quick;
    this.#slow = slow;
  }

  async rows<Row>(count: Count<Row>, filter: HistoryFilter): Promise<Iterable<Row>> {
    if (!canSumByDay(filter)) return this.query(count.sql, filter);
    const [summing, range] = [byDay(count, filter), filter.ranges?.ended ?? {}];
    await this.#days.fill(summing, range);
    return this.#days.rows(summing, range).filter(({ cluster }) => (filter.cluster ?? cluster) === cluster);
  }

  /** Over the jobs themselves, off the engine's thread. */
  async query<Row>(sql: (from: string) => string, filter: HistoryFilter, index?: string): Promise<Row[]> {
    const candidates = await candidatesFor(this.#quick, filter.search);
    const { from, values } = selectionOf(filter, candidates, index);
    return (candidates || canSumByDay(filter) ? this.#quick : this.#slow).all<Row>(sql(from), ...values);
  }
}
