import { isFinal, type Job } from '../../shared/model/job.ts';
import { requestSchema } from '../../shared/model/request.ts';
import { type Db, read, write } from './database.ts';
import { ADD_HISTORY_ROW, historyRow } from './history-row.ts';
import type { AttemptRecord, JobRecord, SubmissionRecord, TaskRecord } from './records.ts';
import { Statements } from './statements.ts';
import { readSummary } from './stored-summary.ts';

export interface JobWrite {
  record: JobRecord;
  /** As last saved; only what differs from it is written. */
  previous: JobRecord | null;
  summary: Job;
  settledAt: number | null;
}

function firstIndex(task: Pick<TaskRecord, 'indexes'>): number {
  return task.indexes?.[0]?.[0] ?? -1;
}

export class JobStore {
  readonly #db: Db;
  readonly #sql: Statements;

  constructor(db: Db) {
    this.#db = db;
    this.#sql = new Statements(db);
  }

  lastId(): number {
    return this.#sql.column<number>("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'")[0] ?? 0;
  }

  /** Jobs that are live, leave us work to do, or ended after `since`. */
  recentIds(since: number): number[] {
    // With OR, SQLite would read every job to spare itself the sorting.
    return this.#sql
      .column<number>(
        'SELECT id FROM jobs WHERE settled_at IS NULL UNION ALL SELECT id FROM jobs WHERE settled_at >= ?',
        since,
      )
      .toSorted((a, b) => a - b);
  }

  idOfKey(key: string): number | undefined {
    return this.#sql.column<number>('SELECT id FROM jobs WHERE key = ?', key)[0];
  }

  firstId(cluster: string): number | undefined {
    return this.#sql.column<number>('SELECT id FROM jobs WHERE cluster = ? ORDER BY id LIMIT 1', cluster)[0];
  }

  /** Of all the snapshots that jobs have. */
  codeHashes(): string[] {
    return this.#sql.column(
      `SELECT own ->> '$.code.snapshot.hash' AS hash FROM jobs INDEXED BY jobs_by_code
       WHERE json_valid(own) AND json_type(own, '$.earlier') IS NULL AND hash IS NOT NULL
       UNION SELECT value FROM jobs INDEXED BY jobs_by_code, json_tree(json_extract(own, '$.code', '$.earlier'))
       WHERE json_valid(own) AND json_type(own, '$.earlier') = 'array' AND json_tree.key = 'hash'`,
    );
  }

  /** Newest first. */
  idsOfSchedulerId(cluster: string | null, schedulerId: string): number[] {
    // DISTINCT and ORDER BY would each build a table, for what is nearly always one row.
    const ids = this.#sql.column<number>(
      'SELECT id FROM submissions CROSS JOIN jobs ON id = job WHERE scheduler_id = ? AND cluster = coalesce(?, cluster)',
      schedulerId,
      cluster,
    );
    return [...new Set(ids)].toSorted((a, b) => b - a);
  }

  /** Newest first. */
  lastEnded(limit: number): Job[] {
    const stored = this.#sql.column<string>(
      'SELECT summary FROM jobs WHERE settled_at IS NOT NULL AND NOT deleted ORDER BY settled_at DESC LIMIT ?',
      limit,
    );
    return read(this.#db, () => stored.map(readSummary));
  }

  /** The latest ended jobs of this name, newest first. */
  latestRuns(cluster: string, name: string, limit: number): Job[] {
    const stored = this.#sql.column<string>(
      'SELECT summary FROM history JOIN jobs ON id = job WHERE name = ? AND history.cluster = ? ORDER BY ended_at DESC LIMIT ?',
      name,
      cluster,
      limit,
    );
    return read(this.#db, () => stored.map(readSummary));
  }

  load(id: number): JobRecord | null {
    return read(this.#db, () => this.#loadJob(id));
  }

  /** In one transaction, as taking the file's lock for each statement would cost more than the reading. */
  loadAll(ids: number[]): JobRecord[] {
    return read(
      this.#db,
      this.#db.transaction(() => ids.map((id) => this.#loadJob(id)!)),
    );
  }

  save(writes: readonly JobWrite[]): void {
    write(this.#db, () => writes.forEach((job) => this.#saveJob(job)));
  }

  #loadJob(id: number): JobRecord | null {
    const row = this.#sql.get('SELECT own, facts FROM jobs WHERE id = ?').get(id) as
      | { own: string | null; facts: string }
      | undefined;
    if (!row) return null;
    const own = row.own === null ? null : (JSON.parse(row.own) as NonNullable<JobRecord['own']>);
    const submissions = this.#sql
      .column<string>('SELECT facts FROM submissions WHERE job = ? ORDER BY number', id)
      .map((facts) => {
        const submission = JSON.parse(facts) as Omit<SubmissionRecord, 'tasks'>;
        return Object.assign(submission, { tasks: this.#loadTasks(id, submission.number) });
      });
    return {
      ...(JSON.parse(row.facts) as Omit<JobRecord, 'own' | 'submissions'>),
      // Parsing gives fields added since their defaults.
      own: own && { ...own, request: requestSchema.parse(own.request) },
      submissions,
    };
  }

  #loadTasks(job: number, submission: number): TaskRecord[] {
    const rows = this.#sql
      .get(
        'SELECT first_index AS first, started_at AS startedAt, ended_at AS endedAt, hosts, outcome, facts FROM attempts WHERE job = ? AND submission = ? ORDER BY first_index, started_at',
      )
      .all(job, submission) as (AttemptRecord & { first: number; facts: string })[];
    const attempts = Map.groupBy(rows, ({ first }) => first);
    return this.#sql
      .column<string>(
        'SELECT facts FROM tasks WHERE job = ? AND submission = ? ORDER BY first_index',
        job,
        submission,
      )
      .map((facts) => {
        const task = JSON.parse(facts) as Omit<TaskRecord, 'earlierAttempts'>;
        const earlierAttempts = (attempts.get(firstIndex(task)) ?? []).map(
          ({ first: _first, facts: rest, ...attempt }) => ({ ...attempt, ...(JSON.parse(rest) as object) }),
        );
        return Object.assign(task, { earlierAttempts });
      });
  }

  #saveJob({ record, previous, summary, settledAt }: JobWrite): void {
    const { own, submissions, ...facts } = record;
    const changing = [
      JSON.stringify(facts),
      JSON.stringify(summary),
      settledAt,
      Number(record.deletion !== null),
    ];
    if (previous)
      this.#sql.run(
        'UPDATE jobs SET facts = ?, summary = ?, settled_at = ?, deleted = ? WHERE id = ?',
        ...changing,
        record.id,
      );
    else
      this.#sql.run(
        'INSERT INTO jobs VALUES (?, ?, ?, NULL, ?, ?, ?, ?)',
        record.id,
        record.cluster,
        own?.key ?? null,
        ...changing,
      );
    if (own && own !== previous?.own)
      this.#sql.run('UPDATE jobs SET own = ? WHERE id = ?', JSON.stringify(own), record.id);
    if (record.deletion && !previous?.deletion) this.#sql.run('DELETE FROM metrics WHERE job = ?', record.id);
    if (previous) this.#sql.run('DELETE FROM history WHERE job = ?', record.id);
    if (isFinal(summary.state) && !record.deletion) {
      const endedAt = summary.endedAt ? Date.parse(summary.endedAt) : (settledAt ?? Date.now());
      this.#sql.run(ADD_HISTORY_ROW, ...historyRow(record.id, endedAt, summary));
    }
    // Only ended jobs are booked, so one that runs again must lose its bookings.
    if (
      isFinal(summary.state) ||
      this.#sql.column('SELECT 1 FROM bookings WHERE job = ? LIMIT 1', record.id).length > 0
    )
      this.#sql.run('INSERT OR IGNORE INTO backlog VALUES (?)', record.id);

    const before = new Map(previous?.submissions.map((submission) => [submission.number, submission]));
    for (const submission of submissions) {
      if (submission !== before.get(submission.number))
        this.#saveSubmission(record.id, submission, before.get(submission.number)?.tasks ?? []);
      before.delete(submission.number);
    }
    for (const number of before.keys())
      this.#sql.run('DELETE FROM submissions WHERE job = ? AND number = ?', record.id, number);
  }

  #saveSubmission(job: number, { tasks, ...facts }: SubmissionRecord, tasksBefore: TaskRecord[]): void {
    this.#sql.run(
      'INSERT INTO submissions VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET scheduler_id = excluded.scheduler_id, facts = excluded.facts',
      job,
      facts.number,
      facts.schedulerId,
      JSON.stringify(facts),
    );
    const [before, after] = [new Set(tasksBefore), new Set(tasks)];
    for (const task of before.difference(after)) {
      this.#sql.run(
        'DELETE FROM tasks WHERE job = ? AND submission = ? AND first_index = ?',
        job,
        facts.number,
        firstIndex(task),
      );
    }
    for (const { earlierAttempts, ...task } of after.difference(before)) {
      const key = [job, facts.number, firstIndex(task)];
      this.#sql.run('INSERT INTO tasks VALUES (?, ?, ?, ?)', ...key, JSON.stringify(task));
      for (const { startedAt, endedAt, hosts, outcome, ...rest } of earlierAttempts) {
        this.#sql.run(
          'INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
          ...key,
          startedAt,
          endedAt,
          hosts,
          outcome,
          JSON.stringify(rest),
        );
      }
    }
  }
}
