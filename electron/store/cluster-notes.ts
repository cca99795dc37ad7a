import { type Db, read, write } from './database.ts';

/** One JSON value for each cluster on one subject, such as its grants. It goes when the cluster does. */
export class ClusterNotes<Value> {
  readonly #db: Db;
  readonly #subject: string;

  constructor(db: Db, subject: string) {
    this.#db = db;
    this.#subject = subject;
  }

  get(cluster: string): Value | null {
    const select = 'SELECT facts FROM cluster_notes WHERE cluster = ? AND subject = ?';
    return read(this.#db, () => {
      const facts = this.#db.prepare<[string, string], string>(select).pluck().get(cluster, this.#subject);
      return facts === undefined ? null : (JSON.parse(facts) as Value);
    });
  }

  /** Does nothing for a cluster that was removed while it was being asked. */
  save(cluster: string, value: Value): void {
    const replace = 'REPLACE INTO cluster_notes SELECT name, ?, ? FROM clusters WHERE name = ?';
    write(this.#db, () => this.#db.prepare(replace).run(this.#subject, JSON.stringify(value), cluster));
  }
}
