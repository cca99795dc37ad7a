import type { Preferences } from '../../shared/api/dashboard.ts';
import { type Db, read, write } from './database.ts';

/** Accounting has been read from `since` to `until`, on the cluster's clock. */
export interface ImportRecord {
  wantedSince: number;
  since: number;
  until: number;
}

/** The dashboard's preferences, and how far each cluster's history has been imported. */
export class DashboardStore {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  preferences(): Preferences {
    const select = 'SELECT json_group_object(name, json(value)) FROM dashboard';
    return read(
      this.#db,
      () => JSON.parse(this.#db.prepare<[], string>(select).pluck().get()!) as Preferences,
    );
  }

  savePreferences(changed: Preferences): void {
    const replace = this.#db.prepare('REPLACE INTO dashboard VALUES (?, ?)');
    write(this.#db, () => {
      for (const [name, value] of Object.entries(changed)) replace.run(name, JSON.stringify(value));
    });
  }

  importOf(cluster: string): ImportRecord | undefined {
    const select = 'SELECT wanted_since AS wantedSince, since, until FROM imports WHERE cluster = ?';
    return read(this.#db, () => this.#db.prepare<[string], ImportRecord>(select).get(cluster));
  }

  saveImport(cluster: string, { wantedSince, since, until }: ImportRecord): void {
    const times = [wantedSince, since, until].map(Math.round);
    write(this.#db, () =>
      this.#db.prepare('REPLACE INTO imports VALUES (?, ?, ?, ?)').run(cluster, ...times),
    );
  }
}
