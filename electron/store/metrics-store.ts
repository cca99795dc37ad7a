import { deflateSync, inflateSync } from 'node:zlib';
import { type Db, read, write } from './database.ts';

/** What was last read from inside one job or task. `Brief` is for tables, and `Detail` for charts. */
export interface MetricsRow<Brief, Detail> {
  /** Null outside arrays. */
  task: number | null;
  brief: Brief;
  detail: Detail;
}

const NO_TASK = -1;

export class MetricsStore<Brief, Detail> {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** By task. */
  briefs(job: number): Map<number | null, Brief> {
    const select = this.#db.prepare<[number], [number, string]>(
      'SELECT task, brief FROM metrics WHERE job = ?',
    );
    return read(
      this.#db,
      () =>
        new Map(
          select
            .raw()
            .all(job)
            .map(([task, brief]) => [task === NO_TASK ? null : task, JSON.parse(brief) as Brief]),
        ),
    );
  }

  get(job: number, task: number | null): MetricsRow<Brief, Detail> | null {
    const select = this.#db.prepare<[number, number], [string, Buffer]>(
      'SELECT brief, detail FROM metrics WHERE job = ? AND task = ?',
    );
    return read(this.#db, () => {
      const [brief, detail] = select.raw().get(job, task ?? NO_TASK) ?? [];
      if (!brief || !detail) return null;
      return {
        task,
        brief: JSON.parse(brief) as Brief,
        detail: JSON.parse(inflateSync(detail).toString()) as Detail,
      };
    });
  }

  /** Leaves out the rows of jobs that have been deleted meanwhile. */
  save(rows: (MetricsRow<Brief, Detail> & { job: number })[]): void {
    const replace = this.#db.prepare(
      'REPLACE INTO metrics SELECT id, ?, ?, ? FROM jobs WHERE id = ? AND NOT deleted',
    );
    write(this.#db, () => {
      for (const { job, task, brief, detail } of rows)
        replace.run(task ?? NO_TASK, JSON.stringify(brief), deflateSync(JSON.stringify(detail)), job);
    });
  }
}
