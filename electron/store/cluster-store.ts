import { dirname } from 'node:path';
import { clusterSettingsSchema } from '../../shared/model/cluster-settings.ts';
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

  /** The folders on this computer whose stored jobs and runs were given no working folder by the user. */
  projectFolders(name: string): string[] {
    const select = `
      SELECT source ->> 'folder' FROM (
        SELECT coalesce(own -> '$.request.code', own -> '$.request.source') AS source FROM jobs
        WHERE cluster = ? AND coalesce(own ->> '$.request.workdir', '') = ''
      ) WHERE source ->> 'side' = 'computer' GROUP BY 1`;
    const selectRuns = `
      SELECT DISTINCT plan ->> '$.options.path' FROM runs
      WHERE cluster = ? AND coalesce(plan ->> '$.options.workdir', plan ->> '$.folder', '') = ''`;
    const column = (sql: string): string[] => this.#db.prepare<[string], string>(sql).pluck().all(name);
    return read(this.#db, () => [...column(select), ...column(selectRuns).map((path) => dirname(path))]);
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
