import type { JobNotification } from '../../shared/api/notifications.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../shared/model/settings.ts';
import { type Db, read, write } from './database.ts';

const MAX_NOTIFICATIONS = 200;

export type NewNotification = Omit<JobNotification, 'id' | 'isRead'>;

/** Settings and notifications. */
export class NotificationStore {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** Only what the user has changed is stored, so the rest follows the defaults of later versions. */
  settings(): Settings {
    const rows = read(this.#db, () =>
      this.#db.prepare<[], [string, string]>('SELECT name, value FROM settings').raw().all(),
    );
    return {
      ...DEFAULT_SETTINGS,
      ...Object.fromEntries(rows.map(([name, value]) => [name, JSON.parse(value) as unknown])),
    };
  }

  changeSettings(change: Partial<Settings>): void {
    write(this.#db, () => {
      const replace = this.#db.prepare('REPLACE INTO settings VALUES (?, ?)');
      for (const [name, value] of Object.entries(change)) replace.run(name, JSON.stringify(value));
    });
  }

  notifications(): JobNotification[] {
    const select = 'SELECT id, is_read, facts FROM notifications ORDER BY id DESC';
    return read(this.#db, () => this.#db.prepare<[], [number, number, string]>(select).raw().all()).map(
      ([id, isRead, facts]) => ({ ...(JSON.parse(facts) as NewNotification), id, isRead: isRead === 1 }),
    );
  }

  add(notifications: NewNotification[], replaced: number[] = []): void {
    write(this.#db, () => {
      this.remove(replaced);
      const insert = this.#db.prepare('INSERT INTO notifications (facts) VALUES (?)');
      for (const notification of notifications) insert.run(JSON.stringify(notification));
      this.#db
        .prepare('DELETE FROM notifications WHERE id <= last_insert_rowid() - ?')
        .run(MAX_NOTIFICATIONS);
    });
  }

  markRead(ids: number[]): void {
    this.#forEach(ids, 'UPDATE notifications SET is_read = 1');
  }

  remove(ids: number[]): void {
    this.#forEach(ids, 'DELETE FROM notifications');
  }

  #forEach(ids: number[], statement: string): void {
    write(this.#db, () =>
      this.#db.prepare(`${statement} WHERE id IN (SELECT value FROM json_each(?))`).run(JSON.stringify(ids)),
    );
  }
}
