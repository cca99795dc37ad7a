import { clusterSettingsSchema } from '../../shared/model/cluster.ts';
import { type Db, read, write } from './database.ts';
import type { ClusterRecord } from './records.ts';

export class ClusterStore {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  all(): ClusterRecord[] {
    return read(this.#db, () =>
      this.#db
        .prepare<[], string>('SELECT facts FROM clusters ORDER BY rowid')
        .pluck()
        .all()
        .map((facts) => {
          const record = JSON.parse(facts) as ClusterRecord;
          return { ...record, settings: clusterSettingsSchema.parse(record.settings) };
        }),
    );
  }

  save(record: ClusterRecord): void {
    const upsert = 'INSERT INTO clusters VALUES (?, ?) ON CONFLICT DO UPDATE SET facts = excluded.facts';
    write(this.#db, () => this.#db.prepare(upsert).run(record.name, JSON.stringify(record)));
  }

  /** Its jobs go with it. */
  remove(name: string): void {
    write(this.#db, () => this.#db.prepare('DELETE FROM clusters WHERE name = ?').run(name));
  }
}
