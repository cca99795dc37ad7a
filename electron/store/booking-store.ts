// The hours of ended jobs, by the day on which they were used.
import { DAY_MS, HOUR_MS } from '../../shared/format/duration.ts';
import type { Range } from '../../shared/model/history.ts';
import type { Hours } from '../../shared/model/report.ts';
import type { Db } from './database.ts';
import { dayOf, DaySums, type Summing } from './day-sums.ts';
import { Statements } from './statements.ts';

interface BookedTo {
  cluster: string;
  account: string | null;
  queue: string | null;
  /** Null for a deleted job. */
  name: string | null;
  /** With a space between them. */
  tags: string;
}

/** What was held on average from `since` to `until`, on the cluster's clock. */
export interface Booking extends BookedTo {
  since: number;
  until: number;
  cpus: number;
  gpus: number;
  billing: number | null;
  /** How many runs start at `since`. */
  runs: number;
  isMeasured: boolean;
}

export type BookedHours = BookedTo & Hours;

const hours = (held: string): string =>
  `total(${held} * (min(until, :below) - max(since, :from))) / ${HOUR_MS}`;

const summing = (name: string, nameSql: string): Summing<BookedHours> => ({
  name,
  nextDaySql: 'SELECT min(day) FROM bookings WHERE day >= :day',
  sql: `SELECT cluster, account, queue, tags, ${nameSql} AS name,
      ${hours('cpus')} AS cpuHours, ${hours('gpus')} AS gpuHours, ${hours('billing')} AS billingHours,
      ${hours('(billing IS NULL) * cpus')} AS unbilledCpuHours,
      sum(runs * (since >= :from)) AS runs, sum(runs * (since >= :from AND NOT is_measured)) AS unmeasuredRuns
    FROM bookings WHERE day = :day AND since < :below AND (until > :from OR since >= :from)
    GROUP BY 1, 2, 3, 4, 5`,
});

/** Some tools give every job a name of its own, so names are left out unless they are needed. */
const SUMMINGS = { withNames: summing('hours by name', 'name'), plain: summing('hours', 'NULL') };
export type Detail = keyof typeof SUMMINGS;

export class BookingStore {
  readonly #statements: Statements;
  readonly #days: DaySums;

  constructor(db: Db) {
    this.#statements = new Statements(db);
    this.#days = new DaySums(db);
  }

  /** Each is cut at midnight, so that a day's rows hold all of its hours. */
  replace(job: number, bookings: Booking[]): void {
    this.#statements.run('DELETE FROM bookings WHERE job = ?', job);
    bookings.forEach((booking, number) => {
      const { cluster, account, queue, name, tags, since, until, cpus, gpus, billing } = booking;
      const first = dayOf(since);
      for (let day = first; day === first || day * DAY_MS < until; day++)
        this.#statements.run(
          'INSERT INTO bookings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
          [day, job, number, cluster, account, queue, name, tags],
          [Math.max(since, day * DAY_MS), Math.min(until, (day + 1) * DAY_MS), cpus, gpus, billing],
          [day === first ? booking.runs : 0, Number(booking.isMeasured)],
        );
    });
  }

  /** Makes `within` quick for this range. */
  prepare(detail: Detail, range: Range): Promise<void> {
    return this.#days.fill(SUMMINGS[detail], range);
  }

  within(detail: Detail, range: Range): Iterable<BookedHours> {
    return this.#days.rows(SUMMINGS[detail], range);
  }
}
