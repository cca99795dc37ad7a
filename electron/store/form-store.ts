import type { DraftContent, DraftSummary } from '../../shared/form-calls.ts';
import { type Template, templateSchema } from '../../shared/template.ts';
import { type Db, read, write } from './database.ts';

/** Drafts and the user's templates. */
export class FormStore {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  drafts(): DraftSummary[] {
    const select = 'SELECT id, title, saved_at AS savedAt FROM drafts ORDER BY saved_at DESC, rowid DESC';
    return read(this.#db, () => this.#db.prepare<[], DraftSummary>(select).all());
  }

  draft(id: string): DraftContent | null {
    return read(this.#db, () => {
      const content = this.#db
        .prepare<[string], string>('SELECT content FROM drafts WHERE id = ?')
        .pluck()
        .get(id);
      return content === undefined ? null : (JSON.parse(content) as DraftContent);
    });
  }

  saveDraft(id: string, title: string, content: DraftContent): void {
    this.#run(
      'REPLACE INTO drafts VALUES (?, ?, ?, ?)',
      id,
      title,
      new Date().toISOString(),
      JSON.stringify(content),
    );
  }

  deleteDraft(id: string): void {
    this.#run('DELETE FROM drafts WHERE id = ?', id);
  }

  templates(): Template[] {
    return read(this.#db, () =>
      this.#db
        .prepare<[], string>('SELECT facts FROM templates ORDER BY name')
        .pluck()
        .all()
        .map((facts) => templateSchema.parse(JSON.parse(facts))),
    );
  }

  saveTemplate(template: Template): void {
    this.#run('REPLACE INTO templates VALUES (?, ?)', template.name, JSON.stringify(template));
  }

  deleteTemplate(name: string): void {
    this.#run('DELETE FROM templates WHERE name = ?', name);
  }

  #run(statement: string, ...values: string[]): void {
    write(this.#db, () => this.#db.prepare(statement).run(...values));
  }
}
