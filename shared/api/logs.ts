import { z } from 'zod';
import { id, returns } from './call.ts';
import type { LogChunk } from '../model/job.ts';
import { singleLine } from '../model/request.ts';

export const MAX_CHUNK_BYTES = 512 * 1024;

export interface LogPart extends LogChunk {
  /**
   * `kept` is Jobdeck's copy of the end of a file that has gone; `scheduler` is a file that is still on the node;
   * `later` is a file that was changed after the job had ended.
   */
  origin: 'file' | 'kept' | 'scheduler' | 'later';
}

/** Reads from one log or file. A negative offset counts from the end. */
export type ReadPart = (range: { offset: number; bytes: number }) => Promise<LogPart>;

export const WRITTEN_LATER =
  'The log was changed after this job had ended, so it may show another job’s output.';

export interface LogMatch {
  /** Of the first byte that matches. */
  offset: number;
  /** The text around it, as it is in the file. */
  excerpt: string;
}

export interface LogSearch {
  /** The first in each line. */
  matches: LogMatch[];
  /** The offset to go on from; null at the end of the file. */
  next: number | null;
  size: number;
}

const log = {
  id,
  task: z.int().min(0).optional(),
  /** The `number` of an earlier attempt, which also decides the task. */
  attempt: z.int().min(1).optional(),
  stream: z.enum(['stdout', 'stderr']).default('stdout'),
};

export type LogSource = z.output<z.ZodObject<typeof log>>;

export const byteRange = {
  offset: z.int().default(0),
  bytes: z.int().min(1).max(MAX_CHUNK_BYTES).default(MAX_CHUNK_BYTES),
};

export const searchFields = {
  text: z
    .string()
    .min(1, 'must not be empty')
    .max(200, 'must be at most 200 characters')
    .regex(/^[^\0\r\n]*$/, 'must be one line'),
  offset: z.int().min(0).default(0),
};

export const logContract = {
  /** A negative offset counts from the end. */
  readLog: returns<LogPart>()({ ...log, ...byteRange }),
  /** Names the log of a job from a terminal. The path may hold the scheduler's placeholders, and be relative to the working folder. */
  setLog: returns<null>()({ id, path: singleLine }),
  /** Searches one stretch of the file where it lies, for plain text in either ASCII case. */
  searchLog: returns<LogSearch>()({ ...log, ...searchFields }),
};
