import { type Db, read, write } from './database.ts';

/** The events that alerts are about: those still due with their facts, and of the others just the key. */
export class WebhookStore<Event extends { key: string }> {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** An event that is known already stays as it is. Returns how many became due. */
  note(cluster: string, events: Event[], isDue: (event: Event) => boolean): number {
    const isKnown = this.#db.prepare('SELECT 1 FROM webhook_events WHERE cluster = ? AND key = ?');
    const unknown = read(this.#db, () => events.filter(({ key }) => !isKnown.get(cluster, key)));
    const fresh = [...Map.groupBy(unknown, ({ key }) => key).values()].map(([first]) => first!);
    this.save(cluster, fresh, isDue);
    return fresh.filter(isDue).length;
  }

  save(cluster: string, events: Event[], isDue: (event: Event) => boolean): void {
    if (events.length === 0) return;
    write(this.#db, () => {
      const upsert = this.#db.prepare(
        'INSERT INTO webhook_events VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET due = excluded.due',
      );
      for (const event of events)
        upsert.run(cluster, event.key, Date.now(), isDue(event) ? JSON.stringify(event) : null);
    });
  }

  /** Oldest first. */
  due(cluster: string): Event[] {
    const select = 'SELECT due FROM webhook_events WHERE cluster = ? AND due IS NOT NULL ORDER BY rowid';
    return read(this.#db, () => this.#db.prepare<[string], string>(select).pluck().all(cluster)).map(
      (facts) => JSON.parse(facts) as Event,
    );
  }

  forget(cluster: string, notedBefore: number): void {
    write(this.#db, () =>
      this.#db
        .prepare('DELETE FROM webhook_events WHERE cluster = ? AND noted_at < ?')
        .run(cluster, notedBefore),
    );
  }
}
