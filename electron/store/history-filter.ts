// Turns a filter into SQL. Whatever a user typed travels as a parameter.
import {
  type HistoryFilter,
  type Measure,
  MEASURES,
  OUTCOME_STATES,
  OUTCOMES,
} from '../../shared/model/history.ts';
import { searchWords, taskIdIn } from '../../shared/model/job-search.ts';

/** Charts count by these and filters test them, so a mark leads to exactly its jobs. */
export const MEASURE_SQL: Record<Measure, string> = {
  ended: 'ended_at',
  elapsed: 'elapsed_seconds',
  limit: 'limit_seconds',
  walltimeShare: 'round(100 * elapsed_seconds / limit_seconds)',
  cpuEfficiency: 'round(100 * cpu_efficiency)',
  memoryEfficiency: 'round(100 * memory_efficiency)',
  gpuEfficiency: 'round(100 * gpu_efficiency)',
};

/** Without a scheduler, a job's GPUs are known only from its samples. */
export const HAS_GPUS_SQL = '(gpus > 0 OR gpu_efficiency IS NOT NULL)';

const hasOutcome = (outcome: keyof typeof OUTCOME_STATES): string =>
  `state IN ('${OUTCOME_STATES[outcome].join("', '")}')`;

export const OUTCOME_SQL = `CASE ${OUTCOMES.map((outcome) => `WHEN ${hasOutcome(outcome)} THEN '${outcome}'`).join(' ')} END`;
export const COUNTS_SQL = OUTCOMES.map(
  (outcome) => `count(*) FILTER (WHERE ${hasOutcome(outcome)}) AS ${outcome}`,
).join(', ');

/** SQLite's names for the table's own keys. */
const BY_JOB = 'sqlite_autoindex_history_1';
export const BY_TIME = 'sqlite_autoindex_history_2';

export interface Selection {
  /** Ends with a condition, so that more can follow after AND. */
  from: string;
  values: unknown[];
}

/** `candidates` are the only jobs that can match. `index` serves where neither they nor a name narrow the jobs down. */
export function selectionOf(filter: HistoryFilter, candidates: number[] | null, index = BY_TIME): Selection {
  const conditions = ['1'];
  const values: unknown[] = [];
  const where = (condition: string, value: unknown): void => {
    if (value === undefined) return;
    conditions.push(condition);
    values.push(value);
  };
  for (const column of ['cluster', 'name', 'queue', 'account'] as const)
    where(`${column} IS ?`, filter[column]);
  if (filter.outcome) conditions.push(hasOutcome(filter.outcome));
  if (filter.started) conditions.push('started_at IS NOT NULL');
  if (filter.hasGpus) conditions.push(HAS_GPUS_SQL);
  for (const measure of MEASURES) {
    const range = filter.ranges?.[measure];
    if (range === null) conditions.push(`${MEASURE_SQL[measure]} IS NULL`);
    where(`${MEASURE_SQL[measure]} >= ?`, range?.from);
    where(`${MEASURE_SQL[measure]} < ?`, range?.below);
  }
  for (const word of searchWords(filter.search ?? '')) {
    const task = taskIdIn(word);
    where(
      task ? `(instr(search, ?) OR (is_array AND scheduler_number = ${task.array}))` : 'instr(search, ?)',
      word,
    );
  }

  if (candidates) where('job IN (SELECT value FROM json_each(?))', JSON.stringify(candidates));

  // Left to itself, SQLite may walk the index of names and look up every row, which is four times slower.
  const chosen = candidates ? BY_JOB : filter.name === undefined ? index : 'history_by_name';
  return { from: `history INDEXED BY ${chosen} WHERE ${conditions.join(' AND ')}`, values };
}
