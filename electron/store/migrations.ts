/**
 * Entry N brings a database from version N to N + 1. A released entry is never edited: add another.
 * Columns named `facts` hold the rest of a record from records.ts as JSON.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE clusters (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    facts TEXT NOT NULL
  ) STRICT;

  CREATE TABLE drafts (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    saved_at TEXT NOT NULL,
    content TEXT NOT NULL
  ) STRICT;

  CREATE TABLE templates (
    name TEXT PRIMARY KEY,
    facts TEXT NOT NULL
  ) STRICT;

  CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
  ) STRICT;

  CREATE TABLE notifications (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    is_read INTEGER NOT NULL DEFAULT 0,
    facts TEXT NOT NULL
  ) STRICT;

  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    cluster TEXT NOT NULL REFERENCES clusters ON DELETE CASCADE,
    key TEXT UNIQUE,
    own TEXT,
    facts TEXT NOT NULL,
    -- Derived, so that history can be listed without loading submissions and tasks.
    summary TEXT NOT NULL,
    -- When the job ended; null while it is live or leaves us work to do.
    settled_at INTEGER,
    deleted INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX jobs_by_settled_at ON jobs (settled_at);

  -- Derived: a narrow row for each ended job, stored in order of time, for searches and charts.
  CREATE TABLE history (
    ended_at INTEGER NOT NULL,
    job INTEGER NOT NULL UNIQUE REFERENCES jobs ON DELETE CASCADE,
    search TEXT NOT NULL,
    state TEXT NOT NULL,
    cluster TEXT NOT NULL,
    name TEXT NOT NULL,
    queue TEXT,
    account TEXT,
    workflow TEXT,
    scheduler_number REAL,
    is_array INTEGER NOT NULL,
    exit_code INTEGER,
    submitted_at INTEGER,
    started_at INTEGER,
    wait_seconds REAL,
    elapsed_seconds REAL,
    limit_seconds REAL,
    cpus REAL,
    memory_mb REAL,
    gpus REAL,
    cpu_hours REAL,
    gpu_hours REAL,
    cpu_efficiency REAL,
    memory_efficiency REAL,
    PRIMARY KEY (ended_at, job)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX history_by_name ON history (name, ended_at, job, cluster);

  -- The span of a cluster's accounting that has been imported, on its clock.
  CREATE TABLE imports (
    cluster TEXT PRIMARY KEY COLLATE NOCASE REFERENCES clusters ON DELETE CASCADE,
    wanted_since INTEGER NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL
  ) STRICT;

  -- Saved views, chosen columns and when the overview was last seen, as JSON.
  CREATE TABLE dashboard (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
  ) STRICT;

  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    cluster TEXT NOT NULL REFERENCES clusters ON DELETE CASCADE,
    -- Null while the workflow runs.
    summary TEXT,
    plan TEXT NOT NULL
  ) STRICT;

  CREATE TABLE run_entries (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    facts TEXT NOT NULL
  ) STRICT;
  CREATE INDEX run_entries_by_run ON run_entries (run);

  CREATE TABLE submissions (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    scheduler_id TEXT,
    facts TEXT NOT NULL,
    PRIMARY KEY (job, number)
  ) STRICT;
  CREATE INDEX submissions_by_scheduler_id ON submissions (scheduler_id);

  CREATE TABLE tasks (
    job INTEGER NOT NULL,
    submission INTEGER NOT NULL,
    -- -1 outside arrays.
    first_index INTEGER NOT NULL,
    facts TEXT NOT NULL,
    PRIMARY KEY (job, submission, first_index),
    FOREIGN KEY (job, submission) REFERENCES submissions ON DELETE CASCADE
  ) STRICT;

  CREATE TABLE attempts (
    job INTEGER NOT NULL,
    submission INTEGER NOT NULL,
    first_index INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    hosts TEXT,
    outcome TEXT NOT NULL,
    PRIMARY KEY (job, submission, first_index, started_at),
    FOREIGN KEY (job, submission, first_index) REFERENCES tasks ON DELETE CASCADE
  ) STRICT;
  `,
  `
  ALTER TABLE history ADD COLUMN gpu_efficiency REAL;

  -- What alerts have been, or are to be, sent about.
  CREATE TABLE webhook_events (
    cluster TEXT NOT NULL REFERENCES clusters ON DELETE CASCADE,
    key TEXT NOT NULL,
    noted_at INTEGER NOT NULL,
    -- The event as JSON; null once nothing is left to send.
    due TEXT,
    PRIMARY KEY (cluster, key)
  ) STRICT;

  -- Runs of other tools, such as Snakemake.
  CREATE TABLE pipelines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    cluster TEXT NOT NULL REFERENCES clusters ON DELETE CASCADE,
    active_at INTEGER NOT NULL,
    facts TEXT NOT NULL
  ) STRICT;

  CREATE TABLE pipeline_jobs (
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    pipeline INTEGER NOT NULL REFERENCES pipelines ON DELETE CASCADE,
    facts TEXT NOT NULL
  ) STRICT;
  CREATE INDEX pipeline_jobs_by_pipeline ON pipeline_jobs (pipeline);

  -- The last job of each cluster for which the tools' logs have been looked at.
  CREATE TABLE pipeline_marks (
    cluster TEXT PRIMARY KEY REFERENCES clusters ON DELETE CASCADE,
    job INTEGER NOT NULL
  ) STRICT;

  -- The results, samples and curves that were last read from a job or one of its tasks.
  CREATE TABLE metrics (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    -- -1 outside arrays.
    task INTEGER NOT NULL,
    brief TEXT NOT NULL,
    -- JSON in zlib's format.
    detail BLOB NOT NULL,
    PRIMARY KEY (job, task)
  ) STRICT;
  `,
  `
  ALTER TABLE attempts ADD COLUMN facts TEXT NOT NULL DEFAULT '{}';

  -- Without these, a start would read every job.
  CREATE INDEX jobs_by_cluster ON jobs (cluster);
  CREATE INDEX jobs_by_code ON jobs (json_type(own, '$.earlier'), own ->> '$.code.snapshot.hash') WHERE json_valid(own);

  -- It holds all that the run times of one name need.
  DROP INDEX history_by_name;
  CREATE INDEX history_by_name ON history (name, ended_at, job, cluster, state, started_at, elapsed_seconds);
  CREATE INDEX history_of_arrays ON history (ended_at) WHERE is_array;

  -- Ended jobs for which the next two tables are out of date.
  CREATE TABLE backlog (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE) STRICT;
  INSERT INTO backlog SELECT id FROM jobs ORDER BY id;

  -- Derived: the trigrams of history.search, by job.
  CREATE VIRTUAL TABLE history_words USING fts5 (
    search, content = '', contentless_delete = 1, detail = none, tokenize = 'trigram case_sensitive 1'
  );
  CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN
    DELETE FROM history_words WHERE rowid = old.id;
  END;

  -- Derived: what each task and attempt of an ended job held, with a row for each day on which it ran.
  CREATE TABLE bookings (
    day INTEGER NOT NULL,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    cluster TEXT NOT NULL,
    account TEXT,
    queue TEXT,
    name TEXT,
    tags TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL,
    cpus REAL NOT NULL,
    gpus REAL NOT NULL,
    billing REAL,
    runs INTEGER NOT NULL,
    is_measured INTEGER NOT NULL,
    PRIMARY KEY (day, job, number)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX bookings_by_job ON bookings (job);

  -- Derived: a query's rows for one day of history or bookings, as JSON, until that day changes.
  CREATE TABLE day_sums (
    day INTEGER NOT NULL,
    name TEXT NOT NULL,
    rows TEXT NOT NULL,
    PRIMARY KEY (day, name)
  ) STRICT;
  CREATE TRIGGER history_added AFTER INSERT ON history BEGIN
    DELETE FROM day_sums WHERE day = new.ended_at / 86400000;
  END;
  CREATE TRIGGER history_removed AFTER DELETE ON history BEGIN
    DELETE FROM day_sums WHERE day = old.ended_at / 86400000;
  END;
  CREATE TRIGGER booking_added AFTER INSERT ON bookings BEGIN
    DELETE FROM day_sums WHERE day = new.day;
  END;
  CREATE TRIGGER booking_removed AFTER DELETE ON bookings BEGIN
    DELETE FROM day_sums WHERE day = old.day;
  END;

  -- A cluster's grants and watched folders, and what it last said of its limits and disks.
  CREATE TABLE cluster_notes (
    cluster TEXT NOT NULL REFERENCES clusters ON DELETE CASCADE,
    subject TEXT NOT NULL,
    facts TEXT NOT NULL,
    PRIMARY KEY (cluster, subject)
  ) STRICT;
  `,
];
