// The queries behind the charts.
import type { Outcome, OutcomeCounts } from '../../shared/model/history.ts';
import { COUNTS_SQL, HAS_GPUS_SQL, MEASURE_SQL, OUTCOME_SQL } from './history-filter.ts';
import type { Count } from './history-sums.ts';

export const WALLTIME_BIN_PERCENT = 5;
export const EFFICIENCY_BIN_PERCENT = 10;
export const MOST_CHOICES = 200;
/** For the jobs that were not measured. */
export const NO_BIN = -1;

/** `job` is the newest of them. */
export interface BinCount {
  bin: number;
  count: number;
  job: number;
}

const TALLY = 'count(*) AS count, max(job) AS job';

/** The last bin also takes whatever went past 100%. */
function percentBin(measure: string, width: number): string {
  return `min(${100 / width - 1}, CAST(${measure} / ${width} AS INTEGER))`;
}

function efficiency(measure: keyof typeof MEASURE_SQL, condition = '1'): Count<BinCount> {
  const bin = `coalesce(${percentBin(MEASURE_SQL[measure], EFFICIENCY_BIN_PERCENT)}, ${NO_BIN})`;
  return {
    name: measure,
    sql: (from) => `SELECT cluster, ${bin} AS bin, ${TALLY} FROM ${from} AND ${condition} GROUP BY 1, 2`,
  };
}

export const CPU_EFFICIENCY = efficiency('cpuEfficiency');
export const MEMORY_EFFICIENCY = efficiency('memoryEfficiency');
export const GPU_EFFICIENCY = efficiency('gpuEfficiency', HAS_GPUS_SQL);

export const OUTCOME_COUNTS: Count<OutcomeCounts> = {
  name: 'outcomes',
  sql: (from) => `SELECT cluster, ${COUNTS_SQL} FROM ${from} GROUP BY cluster`,
};

export const WALLTIME: Count<BinCount & { limitSeconds: number; outcome: Outcome }> = {
  name: 'walltime',
  sql: (from) =>
    `SELECT cluster, limit_seconds AS limitSeconds, ${percentBin(MEASURE_SQL.walltimeShare, WALLTIME_BIN_PERCENT)} AS bin,
       ${OUTCOME_SQL} AS outcome, ${TALLY}
     FROM ${from} AND limit_seconds > 0 AND elapsed_seconds IS NOT NULL GROUP BY 1, 2, 3, 4`,
};

/** A median cannot be added up from those of days, so this keeps every value, as JSON. So does the next. */
export const WAITS: Count<{ cluster: string; queue: string | null; count: number; seconds: string }> = {
  name: 'waits',
  sql: (from) =>
    `SELECT cluster, queue, count(*) AS count, json_group_array(${compact('wait_seconds')}) AS seconds
     FROM ${from} AND wait_seconds IS NOT NULL GROUP BY 1, 2`,
};

export const RUN_TIMES: Count<{
  count: number;
  seconds: string;
  jobs: string;
  cutOff: number;
  missing: number;
}> = {
  name: 'run times',
  sql: (from) =>
    `SELECT cluster, count(elapsed_seconds) AS count,
       json_group_array(${compact('elapsed_seconds')}) FILTER (WHERE elapsed_seconds IS NOT NULL) AS seconds,
       json_group_array(job) FILTER (WHERE elapsed_seconds IS NOT NULL) AS jobs,
       count(*) FILTER (WHERE state IN ('timed_out', 'out_of_memory')) AS cutOff, count(*) - count(elapsed_seconds) AS missing
     FROM ${from} GROUP BY cluster`,
};

/** Some tools give every job a name of its own, so only the commonest are kept. */
export const NAMES: Count<{ name: string; count: number; rank: number }> = {
  name: 'names',
  sql: (from) =>
    `SELECT * FROM (
       SELECT cluster, name, count(*) AS count, row_number() OVER (PARTITION BY cluster ORDER BY count(*) DESC, name) AS rank
       FROM ${from} GROUP BY 1, 2
     ) WHERE rank <= ${MOST_CHOICES}`,
};

/** Whole numbers are written and read several times faster. */
function compact(column: string): string {
  return `iif(${column} = CAST(${column} AS INTEGER), CAST(${column} AS INTEGER), ${column})`;
}
