// The jobs whose bookings and searched words are out of date. Saving a job only notes it here, which keeps polls and
// the update of a large database quick.
import { type Db, read, write } from './database.ts';
import { inTurns } from './in-turns.ts';
import { Statements } from './statements.ts';

const JOBS_PER_READ = 50;

export class Backlog {
  readonly #db: Db;
  readonly #statements: Statements;
  readonly #book: (job: number) => void;
  #clearing: Promise<void> | null = null;

  /** `book` brings a job's bookings up to date. */
  constructor(db: Db, book: (job: number) => void) {
    this.#db = db;
    this.#statements = new Statements(db);
    this.#book = book;
  }

  exceeds(count: number): boolean {
    const select = 'SELECT 1 FROM backlog LIMIT 1 OFFSET ?';
    return read(this.#db, () => this.#statements.column(select, count).length > 0);
  }

  /** Those that were stored last come first. */
  clear(): Promise<void> {
    this.#clearing ??= inTurns(this.#db, (hasTime) => this.work(hasTime)).finally(
      () => (this.#clearing = null),
    );
    return this.#clearing;
  }

  /** Returns whether any may be left. */
  work(hasTime: () => boolean): boolean {
    return write(this.#db, () => {
      let [lowest, isLeft] = [Infinity, true];
      while (isLeft && hasTime()) {
        const jobs = this.#statements.column<number>(
          `SELECT job FROM backlog WHERE job < ? ORDER BY job DESC LIMIT ${JOBS_PER_READ}`,
          lowest,
        );
        jobs.forEach(this.#book);
        lowest = jobs.at(-1) ?? lowest;
        isLeft = jobs.length === JOBS_PER_READ;
      }
      if (lowest === Infinity) return isLeft;
      // In one statement and in rising order, or the index would write a segment for each job.
      this.#statements.run(
        `REPLACE INTO history_words (rowid, search)
         SELECT job, coalesce(search, '') FROM backlog LEFT JOIN history USING (job) WHERE job >= ? ORDER BY job`,
        lowest,
      );
      this.#statements.run('DELETE FROM backlog WHERE job >= ?', lowest);
      return isLeft;
    });
  }
}
