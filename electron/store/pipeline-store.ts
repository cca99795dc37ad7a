import type { Job, JobState } from '../../shared/model/job.ts';
import type { StateCounts, Tool } from '../../shared/model/pipeline.ts';
import { type Db, read, write } from './database.ts';
import { readSummary } from './stored-summary.ts';

/** A failure of a rule that Snakemake ran beside itself. */
export interface LocalFailure {
  /** Snakemake's own job number. */
  task: string;
  step: string;
  sample: string | null;
  /** The first file of the rule's `log:`. */
  log: string | null;
}

/** What a tool's own log says of the whole run. It is kept, as tools rotate their logs and users delete them. */
export interface LogFacts {
  /** Stays the same when the file is renamed. */
  key: string;
  path: string;
  name: string | null;
  /** Text that the tool also prints to its terminal, and that no other run prints. */
  mark: string | null;
  /** How many jobs each step will have. Rules that run inside a group's job are left out. */
  planned: [step: string, count: number][];
  /** The steps that the tool runs by itself, and their earliest failures. */
  local?: { steps: [step: string, counts: StateCounts][]; failures: LocalFailure[] };
  progress: { done: number; total: number } | null;
  submitted: number;
  ending: { state: JobState; reason: string | null } | null;
}

export interface PipelineRecord {
  id: number;
  cluster: string;
  tool: Tool;
  folder: string | null;
  /** What its jobs carry that proves them one run, if anything. */
  key: string | null;
  log: LogFacts | null;
  /** When its log was last seen to grow. */
  grewAt: number;
  head: { job: number; isGuess: boolean } | null;
  isGrouped: boolean;
  /** `all`: jobs that turn up later are cancelled too. `listed`: the run was a guess, so only those shown were. */
  cancel: 'all' | 'listed' | null;
  /** False for a run that was over before Jobdeck first looked at its cluster. */
  isNews: boolean;
  toldFailure: boolean;
  toldEnd: JobState | null;
  /** Its head job failed while the run went on, and so gave the news itself. */
  toldByHead?: boolean;
  /** A later run that has redone a job of which this one's log never noted the end. */
  redoneBy?: string | null;
}

export interface MemberFacts {
  step: string;
  sample: string | null;
  /** The same for each try at one piece of work. Null where the tool does not retry, or nothing tells its tries apart. */
  task: string | null;
  /** Set once the tool's log has noted the end of this try. */
  fate?: 'ended' | 'retried';
  /** Of an array: the samples of the tasks that have failed for good, and how many tasks a later job has replaced. */
  ofTasks?: { failed: (string | null)[]; replaced: number };
  /** What shows that the job belongs to the run. Null for a guess. */
  proof: 'log' | 'key' | null;
}

export interface StoredPipeline {
  record: PipelineRecord;
  members: { job: Job; facts: MemberFacts }[];
}

export interface PipelineWrites {
  pipelines: { record: PipelineRecord; activeAt: number }[];
  members: { job: number; pipeline: number; facts: MemberFacts }[];
  removed: number[];
  /** By cluster, the last job that has been examined. */
  marks: [cluster: string, job: number][];
}

export class PipelineStore {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  lastId(): number {
    return this.#column<number>("SELECT seq FROM sqlite_sequence WHERE name = 'pipelines'")[0] ?? 0;
  }

  /** The most recently active first. */
  idsSince(since: number): number[] {
    return this.#column('SELECT id FROM pipelines WHERE active_at >= ? ORDER BY active_at DESC', since);
  }

  lastJobId(): number {
    return this.#column<number | null>('SELECT max(id) FROM jobs')[0] ?? 0;
  }

  markOf(cluster: string): number | null {
    return this.#column<number>('SELECT job FROM pipeline_marks WHERE cluster = ?', cluster)[0] ?? null;
  }

  /** Jobs from outside Jobdeck that were stored after the job `mark`, and are live or ended after `since`. */
  outsideJobsAfter(cluster: string, mark: number, since: number): number[] {
    return this.#column(
      `SELECT id FROM (
         SELECT id AS recent FROM jobs INDEXED BY jobs_by_settled_at WHERE settled_at IS NULL AND id > :mark
         UNION ALL SELECT id FROM jobs INDEXED BY jobs_by_settled_at WHERE settled_at >= :since AND id > :mark
       ) CROSS JOIN jobs ON id = recent WHERE cluster = :cluster AND key IS NULL AND NOT deleted ORDER BY id`,
      { cluster, mark, since },
    );
  }

  load(id: number): StoredPipeline | null {
    const [record] = this.#column<string>('SELECT facts FROM pipelines WHERE id = ?', id);
    if (record === undefined) return null;
    const select = this.#db.prepare<[number], [string, string]>(
      'SELECT summary, pipeline_jobs.facts FROM pipeline_jobs JOIN jobs ON id = job WHERE pipeline = ? AND NOT deleted',
    );
    return read(this.#db, () => ({
      record: JSON.parse(record) as PipelineRecord,
      members: select
        .raw()
        .all(id)
        .map(([summary, facts]) => ({ job: readSummary(summary), facts: JSON.parse(facts) as MemberFacts })),
    }));
  }

  /** Leaves out what belongs to a cluster that has been removed meanwhile. */
  save({ pipelines, members, removed, marks }: PipelineWrites): void {
    const savePipeline = this.#db.prepare(
      `INSERT INTO pipelines SELECT ?, name, ?, ? FROM clusters WHERE name = ?
       ON CONFLICT DO UPDATE SET active_at = excluded.active_at, facts = excluded.facts`,
    );
    const saveMember = this.#db.prepare('REPLACE INTO pipeline_jobs SELECT id, ?, ? FROM jobs WHERE id = ?');
    const remove = this.#db.prepare('DELETE FROM pipelines WHERE id = ?');
    const saveMark = this.#db.prepare(
      'REPLACE INTO pipeline_marks SELECT name, ? FROM clusters WHERE name = ?',
    );
    write(this.#db, () => {
      for (const { record, activeAt } of pipelines)
        savePipeline.run(record.id, activeAt, JSON.stringify(record), record.cluster);
      for (const { job, pipeline, facts } of members) saveMember.run(pipeline, JSON.stringify(facts), job);
      for (const id of removed) remove.run(id);
      for (const [cluster, job] of marks) saveMark.run(job, cluster);
    });
  }

  #column<T>(sql: string, ...parameters: unknown[]): T[] {
    const select = this.#db.prepare(sql).pluck();
    return read(this.#db, () => select.all(...parameters) as T[]);
  }
}
