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
];
