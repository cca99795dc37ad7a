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

function isByClusterAndTime({
  cluster: _cluster,
  started: _started,
  search,
  ranges,
  ...rest
}: HistoryFilter): boolean {
  const { ended, ...otherRanges } = ranges ?? {};
  return (
    ended !== null &&
    searchWords(search ?? '').length === 0 &&
    Object.values({ ...rest, ...otherRanges }).every((value) => value === undefined)
  );
}

function byDay<Row>({ name, sql }: Count<Row>, isStarted: boolean): Summing<Row & { cluster: string }> {
  const from = `history INDEXED BY ${BY_TIME} WHERE ended_at >= :from AND ended_at < :below`;
  return {
    name: isStarted ? `${name} of started jobs` : name,
    nextDaySql: `SELECT min(ended_at) / ${DAY_MS} FROM history WHERE ended_at >= :day * ${DAY_MS}`,
    sql: sql(isStarted ? `${from} AND started_at IS NOT NULL` : from),
  };
}

export class HistorySums {
  readonly #days: DaySums;
  readonly #reader: Reader;

  constructor(db: Db, reader: Reader) {
    this.#days = new DaySums(db);
    this.#reader = reader;
  }

  async rows<Row>(count: Count<Row>, filter: HistoryFilter): Promise<Iterable<Row>> {
    if (!isByClusterAndTime(filter)) return this.query(count.sql, filter);
    const [summing, range] = [byDay(count, filter.started === true), filter.ranges?.ended ?? {}];
    await this.#days.fill(summing, range);
    return this.#days.rows(summing, range).filter(({ cluster }) => (filter.cluster ?? cluster) === cluster);
  }

  /** Over the jobs themselves, off the engine's thread. */
  async query<Row>(sql: (from: string) => string, filter: HistoryFilter, index?: string): Promise<Row[]> {
    const { from, values } = selectionOf(filter, await candidatesFor(this.#reader, filter.search), index);
    return this.#reader.all<Row>(sql(from), ...values);
  }
}
