// The contract's calls for the jobs table, history, the overview and the charts.
import { z } from 'zod';
import { cluster, id, returns } from './call.ts';
import type { OtherJob } from '../model/capacity.ts';
import {
  HISTORY_SORTS,
  type HistoryCharts,
  historyFilterSchema,
  type HistoryTotals,
  type ImportStatus,
  MAX_IMPORT_DAYS,
  MAX_PAGE_JOBS,
  type OutcomeCounts,
  type RunTimes,
} from '../model/history.ts';
import type { Job } from '../model/job.ts';
import { singleLine, wholeNumber } from '../model/request.ts';

export const COLUMN_KEYS = [...HISTORY_SORTS, 'reason', 'hosts', 'tags', 'note'] as const;
export type ColumnKey = (typeof COLUMN_KEYS)[number];

export const FILTER_NAMES = [
  'all',
  'running',
  'pending',
  'succeeded',
  'problems',
  'cancelled',
  'dismissed',
] as const;
export type FilterName = (typeof FILTER_NAMES)[number];

export const GROUPINGS = ['none', 'array', 'workflow', 'name'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export const MAX_TAGS = 20;
export const MAX_NOTE_LENGTH = 10_000;

/** Null leaves the choice to the width of the window. */
const columns = z.array(z.enum(COLUMN_KEYS)).nullable();

const savedViewSchema = z.strictObject({
  name: z.string().trim().min(1, 'must not be empty').max(60, 'must be at most 60 characters'),
  cluster: cluster.nullable(),
  filter: z.enum(FILTER_NAMES),
  search: z.string(),
  sort: z.strictObject({ key: z.enum(COLUMN_KEYS), descending: z.boolean() }),
  grouping: z.enum(GROUPINGS),
  columns,
});
export type SavedView = z.output<typeof savedViewSchema>;

/** Stored as it is, so fields may be added but never changed. */
const preferencesSchema = z.strictObject({
  views: z.array(savedViewSchema).optional(),
  jobColumns: columns.optional(),
  historyColumns: columns.optional(),
  grouping: z.enum(GROUPINGS).optional(),
  /** For each cluster, the time of the poll that the overview last showed. */
  seenUntil: z.record(cluster, z.number()).optional(),
});
export type Preferences = z.output<typeof preferencesSchema>;

const tag = z
  .string()
  .trim()
  .normalize()
  .regex(/^#?[^\s,#\p{Cc}]{1,40}$/u, 'must be single words of at most 40 characters, without commas')
  .transform((text) => text.replace(/^#/, ''));
const filter = historyFilterSchema.default({});

export const dashboardContract = {
  readPreferences: returns<Preferences>()({}),
  /** Those left out stay as they are. */
  savePreferences: returns<null>()(preferencesSchema.shape),

  /** An empty note removes it. */
  annotateJobs: returns<Job[]>()({
    ids: z.array(id).min(1),
    tags: z.array(tag).default([]),
    removedTags: z.array(z.string()).default([]),
    note: z.string().max(MAX_NOTE_LENGTH, 'must be at most 10,000 characters').optional(),
  }),
  /** Asks the scheduler once; nothing is stored. */
  listOtherJobs: returns<OtherJob[]>()({ cluster, queue: singleLine.nullable() }),

  /** These read only what is stored, so they work offline. */
  listHistory: returns<Job[]>()({
    filter,
    sort: z
      .strictObject({ key: z.enum(HISTORY_SORTS), descending: z.boolean() })
      .default({ key: 'ended', descending: true }),
    offset: z.int().min(0).default(0),
    limit: wholeNumber(1, MAX_PAGE_JOBS).default(100),
  }),
  countHistory: returns<OutcomeCounts>()({ filter }),
  historyTotals: returns<HistoryTotals>()({
    /** Instants in rising order. Each span runs from one to the next. */
    edges: z.array(z.number()).min(2).max(400),
  }),
  historyCharts: returns<HistoryCharts>()({ filter }),
  runTimesOfJobs: returns<RunTimes>()({ filter }),
  runTimesOfTasks: returns<RunTimes>()({ id }),

  /** Reads accounting back this far, in slices, after the call has returned. A longer import under way goes on. */
  importHistory: returns<null>()({ cluster, days: wholeNumber(1, MAX_IMPORT_DAYS) }),
  stopImport: returns<null>()({ cluster }),
  listImports: returns<ImportStatus[]>()({}),
};
