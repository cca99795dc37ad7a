import type { DraftContent, DraftSummary } from '../../shared/api/form.ts';
import { type Template, templateSchema } from '../../shared/model/template.ts';
import { type Db, read, write } from './database.ts';

/** Ends the id of the row with a draft's attachment, which a keystroke then need not write again. */
const ATTACHED = '+';

export type StoredDraft = Omit<DraftSummary, 'job'> & { key: string | null };

interface DraftToSave {
  id: string;
  title: string;
  content: DraftContent;
  attachment?: DraftContent;
  continues?: { id: string; key: string };
}

/** Drafts and the user's templates. */
export class FormStore {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  drafts(): StoredDraft[] {
    const select = `SELECT id, title, saved_at AS savedAt, content ->> 'key' AS key FROM drafts
      WHERE id NOT LIKE '%${ATTACHED}' ORDER BY saved_at DESC, rowid DESC`;
    return read(this.#db, () => this.#db.prepare<[], StoredDraft>(select).all());
  }

  draft(id: string): DraftContent | null {
    return read(this.#db, () => {
      const select = this.#db.prepare<[string], string>('SELECT content FROM drafts WHERE id = ?').pluck();
      const content = select.get(id);
      if (content === undefined) return null;
      return { ...JSON.parse(content), ...JSON.parse(select.get(id + ATTACHED) ?? '{}') } as DraftContent;
    });
  }

  /** Tells whether the draft has an attachment. */
  saveDraft({ id, title, content, attachment, continues }: DraftToSave): boolean {
    return write(this.#db, () => {
      const keyOf = this.#db.prepare<[string]>("SELECT content ->> 'key' FROM drafts WHERE id = ?").pluck();
      if (continues && keyOf.get(continues.id) === continues.key) this.deleteDraft(continues.id);
      const replace = this.#db.prepare('REPLACE INTO drafts VALUES (?, ?, ?, ?)');
      const savedAt = new Date().toISOString();
      replace.run(id, title, savedAt, JSON.stringify(content));
      if (attachment) replace.run(id + ATTACHED, '', savedAt, JSON.stringify(attachment));
      return this.#db.prepare('SELECT 1 FROM drafts WHERE id = ?').get(id + ATTACHED) !== undefined;
    });
  }

  deleteDraft(id: string): void {
    this.#run('DELETE FROM drafts WHERE id IN (?, ?)', id, id + ATTACHED);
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
