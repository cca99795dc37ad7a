// Keeps what a query gives for each day, so that a year is 365 stored answers and the parts of days at its edges.
// Triggers drop a day's answers when one of its rows changes. Days are those of UTC, counted from 1970.
import { DAY_MS, HOUR_MS } from '../../shared/format/duration.ts';
import { toFailure } from '../../shared/model/failure.ts';
import type { Range } from '../../shared/model/history.ts';
import { type Db, read, write } from './database.ts';
import { inTurns } from './in-turns.ts';
import { Statements } from './statements.ts';

/** A query whose rows for several spans can be added up. Stored rows go by its name, so a changed query needs a new one. */
export interface Summing<Row> {
  name: string;
  /** Gives the first day from `:day` on that has any rows. */
  nextDaySql: string;
  /** Is given a `:day`, and the instants `:from` and `:below` within it. */
  sql: string;
  /** Any others that the two take. */
  parameters?: object;
  /** Carries the type only. */
  row?: Row;
}

interface Piece {
  day: number;
  from: number;
  below: number;
}

/** Midnight falls on one of these in every time zone, so pieces that end on them are asked for again. */
const QUARTER_HOUR_MS = HOUR_MS / 4;

/** Null for a piece that is not worth keeping. */
function keyOf({ name }: Summing<unknown>, { day, from, below }: Piece): string | null {
  if (below - from === DAY_MS) return name;
  const quarters = [from, below].map((edge) => (edge - day * DAY_MS) / QUARTER_HOUR_MS);
  return quarters.every(Number.isInteger) ? `${name}, quarters ${quarters.join(' to ')}` : null;
}

export const dayOf = (instant: number): number => Math.floor(instant / DAY_MS);

export class DaySums {
  readonly #db: Db;
  readonly #statements: Statements;

  constructor(db: Db) {
    this.#db = db;
    this.#statements = new Statements(db);
  }

  /** Sums the days that lack it, a few at a time, so that `rows` is quick. */
  async fill<Row>(summing: Summing<Row>, range: Range): Promise<void> {
    const pieces = this.#pieces(summing, range).filter(({ isKept }) => !isKept);
    await inTurns(this.#db, (hasTime) =>
      write(this.#db, () => {
        while (hasTime()) {
          const { done, value: piece } = pieces.next();
          if (done) return false;
          const key = keyOf(summing, piece);
          if (key !== null && this.#kept(piece.day, key) === undefined)
            this.#statements.run(
              'INSERT INTO day_sums VALUES (?, ?, ?)',
              piece.day,
              key,
              JSON.stringify(this.#sum(summing, piece)),
            );
        }
        return true;
      }),
    ).catch((error: unknown) => {
      // With a full disk, history is slower but can still be read.
      if (toFailure(error).code !== 'storage') throw error;
    });
  }

  /** A day at a time, so that a long period is never in memory whole. */
  *rows<Row>(summing: Summing<Row>, range: Range): Generator<Row> {
    for (const piece of this.#pieces(summing, range))
      yield* read(this.#db, () => {
        const kept = this.#kept(piece.day, keyOf(summing, piece));
        return kept === undefined ? this.#sum(summing, piece) : (JSON.parse(kept) as Row[]);
      });
  }

  #kept(day: number, key: string | null): string | undefined {
    return this.#statements.column<string>(
      'SELECT rows FROM day_sums WHERE day = ? AND name = ?',
      day,
      key,
    )[0];
  }

  #sum<Row>({ sql, parameters }: Summing<Row>, { day, from, below }: Piece): Row[] {
    return this.#statements.get(sql).all({ ...parameters, day, from, below }) as Row[];
  }

  /** `isKept` is only a hint, as a day may change while they are gone through. */
  *#pieces<Row>(
    { name, nextDaySql, parameters }: Summing<Row>,
    { from = 0, below = Infinity }: Range,
  ): Generator<Piece & { isKept: boolean }, void> {
    const column = (sql: string, values: object): (number | null)[] =>
      read(this.#db, () => this.#statements.column(sql, values));
    const kept = new Set(
      column('SELECT day FROM day_sums WHERE day BETWEEN :first AND :last AND name = :name', {
        first: dayOf(from),
        last: dayOf(below),
        name,
      }),
    );
    const next = (day: number): number =>
      kept.has(day) ? day : (column(nextDaySql, { ...parameters, day })[0] ?? Infinity);
    for (let day = next(dayOf(from)); day * DAY_MS < below; day = next(day + 1)) {
      const piece = { day, from: Math.max(from, day * DAY_MS), below: Math.min(below, (day + 1) * DAY_MS) };
      yield { ...piece, isKept: kept.has(day) && piece.below - piece.from === DAY_MS };
    }
  }
}
