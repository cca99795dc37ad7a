// Keeps what a query gives for each whole day, so that a year is 365 stored answers and the two days at its edges.
// Triggers drop a day's answers when one of its rows changes. Days are those of UTC, counted from 1970.
import { DAY_MS } from '../../shared/format/duration.ts';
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
  /** Carries the type only. */
  row?: Row;
}

interface Piece {
  day: number;
  from: number;
  below: number;
}

const isWhole = ({ from, below }: Piece): boolean => below - from === DAY_MS;

export const dayOf = (instant: number): number => Math.floor(instant / DAY_MS);

export class DaySums {
  readonly #db: Db;
  readonly #statements: Statements;

  constructor(db: Db) {
    this.#db = db;
    this.#statements = new Statements(db);
  }

  /** Sums the whole days that lack it, a few at a time, so that `rows` is quick. */
  async fill<Row>(summing: Summing<Row>, range: Range): Promise<void> {
    const pieces = this.#pieces(summing, range);
    await inTurns(this.#db, (hasTime) =>
      write(this.#db, () => {
        while (hasTime()) {
          const { done, value: piece } = pieces.next();
          if (done) return false;
          const key = [piece.day, summing.name];
          const isKept = this.#statements.column('SELECT 1 FROM day_sums WHERE day = ? AND name = ?', ...key);
          if (isWhole(piece) && isKept.length === 0)
            this.#statements.run(
              'INSERT INTO day_sums VALUES (?, ?, ?)',
              ...key,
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
        const [kept] = isWhole(piece)
          ? this.#statements.column<string>(
              'SELECT rows FROM day_sums WHERE day = ? AND name = ?',
              piece.day,
              summing.name,
            )
          : [];
        return kept === undefined ? this.#sum(summing, piece) : (JSON.parse(kept) as Row[]);
      });
  }

  #sum<Row>({ sql }: Summing<Row>, piece: Piece): Row[] {
    return this.#statements.get(sql).all(piece) as Row[];
  }

  *#pieces<Row>({ nextDaySql }: Summing<Row>, { from = 0, below = Infinity }: Range): Generator<Piece, void> {
    const next = (day: number): number =>
      read(this.#db, () => this.#statements.column<number | null>(nextDaySql, { day })[0]) ?? Infinity;
    for (let day = next(dayOf(from)); day * DAY_MS < below; day = next(day + 1))
      yield { day, from: Math.max(from, day * DAY_MS), below: Math.min(below, (day + 1) * DAY_MS) };
  }
}
