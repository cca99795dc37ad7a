import type { Statement } from 'better-sqlite3';
import type { Db } from './database.ts';

/** Prepares each statement once. */
export class Statements {
  readonly #db: Db;
  readonly #prepared = new Map<string, Statement>();

  constructor(db: Db) {
    this.#db = db;
  }

  get(sql: string): Statement {
    const statement = this.#prepared.get(sql) ?? this.#db.prepare(sql);
    this.#prepared.set(sql, statement);
    return statement;
  }

  run(sql: string, ...parameters: unknown[]): void {
    this.get(sql).run(...parameters);
  }

  column<T>(sql: string, ...parameters: unknown[]): T[] {
    return this.get(sql)
      .pluck()
      .all(...parameters) as T[];
  }
}
