import type { RunSummary } from '../../shared/model/workflow.ts';
import { type Db, read, write } from './database.ts';

/** Workflow runs: each a plan that never changes, and entries that are only added to. */
export class RunStore<Plan, Entry> {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  add(key: string, cluster: string, plan: Plan): number {
    const insert = 'INSERT INTO runs (key, cluster, plan) VALUES (?, ?, ?)';
    return write(this.#db, () =>
      Number(this.#db.prepare(insert).run(key, cluster, JSON.stringify(plan)).lastInsertRowid),
    );
  }

  append(id: number, entries: Entry[]): void {
    write(this.#db, () => {
      const insert = this.#db.prepare('INSERT INTO run_entries (run, facts) VALUES (?, ?)');
      for (const entry of entries) insert.run(id, JSON.stringify(entry));
    });
  }

  finish(id: number, summary: RunSummary): void {
    write(this.#db, () =>
      this.#db.prepare('UPDATE runs SET summary = ? WHERE id = ?').run(JSON.stringify(summary), id),
    );
  }

  delete(id: number): void {
    write(this.#db, () => this.#db.prepare('DELETE FROM runs WHERE id = ?').run(id));
  }

  idOfKey(key: string): number | undefined {
    return this.#column<number>('SELECT id FROM runs WHERE key = ?', key)[0];
  }

  liveIds(): number[] {
    return this.#column('SELECT id FROM runs WHERE summary IS NULL');
  }

  /** Of the snapshots that live runs may have yet to send. */
  codeHashes(): string[] {
    const hashes = "SELECT plan ->> '$.delivery.hash' FROM runs WHERE summary IS NULL";
    return this.#column<string | null>(hashes).filter((hash) => hash !== null);
  }

  /** What the runs of release 1 uploaded to a working folder, where they left no list of it. */
  formerUploads(cluster: string, folder: string): string[] {
    const select = `
      SELECT DISTINCT value FROM runs, json_each(plan -> '$.uploads')
      WHERE cluster = ? AND plan ->> '$.cluster.folder' = ? AND plan -> '$.version' IS NULL`;
    return this.#column(select, cluster, folder);
  }

  load(id: number): { id: number; key: string; plan: Plan; entries: Entry[] } | null {
    return read(this.#db, () => {
      const row = this.#db
        .prepare<[number], { key: string; plan: string }>('SELECT key, plan FROM runs WHERE id = ?')
        .get(id);
      if (!row) return null;
      const entries = this.#column<string>('SELECT facts FROM run_entries WHERE run = ? ORDER BY id', id);
      return {
        id,
        key: row.key,
        plan: JSON.parse(row.plan) as Plan,
        entries: entries.map((facts) => JSON.parse(facts) as Entry),
      };
    });
  }

  /** The latest first. A live run has no summary. */
  summaries(most: number): { id: number; summary: RunSummary | null }[] {
    const select =
      'SELECT id, summary FROM runs WHERE summary IS NULL OR id IN (SELECT id FROM runs ORDER BY id DESC LIMIT ?) ORDER BY id DESC';
    return read(this.#db, () =>
      this.#db
        .prepare<[number], { id: number; summary: string | null }>(select)
        .all(most)
        .map(({ id, summary }) => ({ id, summary: JSON.parse(summary ?? 'null') as RunSummary | null })),
    );
  }

  #column<Value>(select: string, ...values: (string | number)[]): Value[] {
    return read(this.#db, () =>
      this.#db
        .prepare<unknown[], Value>(select)
        .pluck()
        .all(...values),
    );
  }
}
