import type { Statement } from 'better-sqlite3';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { requestSchema } from '../../shared/model/request.ts';
import { type Db, read, write } from './database.ts';
import { historyRow, SAVE_HISTORY_ROW } from './history-row.ts';
import type { AttemptRecord, JobRecord, SubmissionRecord, TaskRecord } from './records.ts';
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
  readonly #statements = new Map<string, Statement>();

  constructor(db: Db) {
    this.#db = db;
  }

  lastId(): number {
    return this.#column<number>("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'")[0] ?? 0;
  }

  /** Jobs that are live, leave us work to do, or ended after `since`. */
  recentIds(since: number): number[] {
    return this.#column('SELECT id FROM jobs WHERE settled_at IS NULL OR settled_at >= ? ORDER BY id', since);
  }

  idOfKey(key: string): number | undefined {
    return this.#column<number>('SELECT id FROM jobs WHERE key = ?', key)[0];
  }

  firstId(cluster: string): number | undefined {
    return this.#column<number>('SELECT id FROM jobs WHERE cluster = ? ORDER BY id LIMIT 1', cluster)[0];
  }

  /** Of all the snapshots that jobs have. */
  codeHashes(): string[] {
    return this.#column(
      `SELECT DISTINCT value FROM jobs, json_tree(own -> '$.code') WHERE json_tree.key = 'hash'
       UNION SELECT value FROM jobs, json_tree(own -> '$.earlier') WHERE json_tree.key = 'hash'`,
    );
  }

  /** Newest first. */
  idsOfSchedulerId(cluster: string | null, schedulerId: string): number[] {
    // DISTINCT and ORDER BY would each build a table, for what is nearly always one row.
    const ids = this.#column<number>(
      'SELECT id FROM submissions CROSS JOIN jobs ON id = job WHERE scheduler_id = ? AND cluster = coalesce(?, cluster)',
      schedulerId,
      cluster,
    );
    return [...new Set(ids)].toSorted((a, b) => b - a);
  }

  /** Newest first. */
  lastEnded(limit: number): Job[] {
    const stored = this.#column<string>(
      'SELECT summary FROM jobs WHERE settled_at IS NOT NULL AND NOT deleted ORDER BY settled_at DESC LIMIT ?',
      limit,
    );
    return read(this.#db, () => stored.map(readSummary));
  }

  /** The latest ended jobs of this name, newest first. */
  latestRuns(cluster: string, name: string, limit: number): Job[] {
    const stored = this.#column<string>(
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

  save(writes: readonly JobWrite[]): void {
    write(this.#db, () => writes.forEach((job) => this.#saveJob(job)));
  }

  #loadJob(id: number): JobRecord | null {
    const row = this.#statement('SELECT own, facts FROM jobs WHERE id = ?').get(id) as
      { own: string | null; facts: string } | undefined;
    if (!row) return null;
    const own = row.own === null ? null : (JSON.parse(row.own) as NonNullable<JobRecord['own']>);
    const submissions = this.#column<string>(
      'SELECT facts FROM submissions WHERE job = ? ORDER BY number',
      id,
    ).map((facts) => {
      const submission = JSON.parse(facts) as Omit<SubmissionRecord, 'tasks'>;
      return { ...submission, tasks: this.#loadTasks(id, submission.number) };
    });
    return {
      ...(JSON.parse(row.facts) as Omit<JobRecord, 'own' | 'submissions'>),
      // Parsing gives fields added since their defaults.
      own: own && { ...own, request: requestSchema.parse(own.request) },
      submissions,
    };
  }

  #loadTasks(job: number, submission: number): TaskRecord[] {
    const rows = this.#statement(
      'SELECT first_index AS first, started_at AS startedAt, ended_at AS endedAt, hosts, outcome FROM attempts WHERE job = ? AND submission = ? ORDER BY started_at',
    ).all(job, submission) as (AttemptRecord & { first: number })[];
    const attempts = Map.groupBy(rows, ({ first }) => first);
    return this.#column<string>(
      'SELECT facts FROM tasks WHERE job = ? AND submission = ? ORDER BY first_index',
      job,
      submission,
    ).map((facts) => {
      const task = JSON.parse(facts) as Omit<TaskRecord, 'earlierAttempts'>;
      return {
        ...task,
        earlierAttempts: (attempts.get(firstIndex(task)) ?? []).map(
          ({ first: _first, ...attempt }) => attempt,
        ),
      };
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
      this.#run(
        'UPDATE jobs SET facts = ?, summary = ?, settled_at = ?, deleted = ? WHERE id = ?',
        ...changing,
        record.id,
      );
    else
      this.#run(
        'INSERT INTO jobs VALUES (?, ?, ?, NULL, ?, ?, ?, ?)',
        record.id,
        record.cluster,
        own?.key ?? null,
        ...changing,
      );
    if (own && own !== previous?.own)
      this.#run('UPDATE jobs SET own = ? WHERE id = ?', JSON.stringify(own), record.id);
    if (record.deletion && !previous?.deletion) this.#run('DELETE FROM metrics WHERE job = ?', record.id);
    if (isFinal(summary.state) && !record.deletion) {
      const endedAt = summary.endedAt ? Date.parse(summary.endedAt) : (settledAt ?? Date.now());
      this.#run(SAVE_HISTORY_ROW, ...historyRow(record.id, endedAt, summary));
    } else if (previous) this.#run('DELETE FROM history WHERE job = ?', record.id);

    const before = new Map(previous?.submissions.map((submission) => [submission.number, submission]));
    for (const submission of submissions) {
      if (submission !== before.get(submission.number))
        this.#saveSubmission(record.id, submission, before.get(submission.number)?.tasks ?? []);
      before.delete(submission.number);
    }
    for (const number of before.keys())
      this.#run('DELETE FROM submissions WHERE job = ? AND number = ?', record.id, number);
  }

  #saveSubmission(job: number, { tasks, ...facts }: SubmissionRecord, tasksBefore: TaskRecord[]): void {
    this.#run(
      'INSERT INTO submissions VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET scheduler_id = excluded.scheduler_id, facts = excluded.facts',
      job,
      facts.number,
      facts.schedulerId,
      JSON.stringify(facts),
    );
    const [before, after] = [new Set(tasksBefore), new Set(tasks)];
    for (const task of before.difference(after)) {
      this.#run(
        'DELETE FROM tasks WHERE job = ? AND submission = ? AND first_index = ?',
        job,
        facts.number,
        firstIndex(task),
      );
    }
    for (const { earlierAttempts, ...task } of after.difference(before)) {
      const key = [job, facts.number, firstIndex(task)];
      this.#run('INSERT INTO tasks VALUES (?, ?, ?, ?)', ...key, JSON.stringify(task));
      for (const { startedAt, endedAt, hosts, outcome } of earlierAttempts) {
        this.#run(
          'INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?)',
          ...key,
          startedAt,
          endedAt,
          hosts,
          outcome,
        );
      }
    }
  }

  #statement(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #run(sql: string, ...parameters: unknown[]): void {
    this.#statement(sql).run(...parameters);
  }

  #column<T>(sql: string, ...parameters: unknown[]): T[] {
    return this.#statement(sql)
      .pluck()
      .all(...parameters) as T[];
  }
}
