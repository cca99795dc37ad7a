// What the charts draw. SQLite does the counting, so an answer's size does not grow with history.
import { binSecondsFor, binsOf, type Tally } from '../../shared/model/bins.ts';
import type {
  AccountHours,
  Efficiency,
  HistoryCharts,
  HistoryFilter,
  HistoryTotals,
  Outcome,
  OutcomeCounts,
  QueueWait,
  RunTimes,
  WalltimePoint,
} from '../../shared/model/history.ts';
import { COUNTS_SQL, MEASURE_SQL, OUTCOME_SQL, type Selection, selectionOf } from './history-filter.ts';
import type { Reader } from './reader.ts';

const TALLY = "count(*) AS count, 'j' || max(job) AS id";
const WALLTIME_BIN_PERCENT = 5;
const EFFICIENCY_BIN_PERCENT = 10;
const MOST_POINTS = 1500;
const MOST_CHOICES = 200;

/** The last bin also takes whatever went past 100%. */
function percentBin(measure: string, width: number): string {
  return `min(${100 / width - 1}, CAST(${measure} / ${width} AS INTEGER))`;
}

function percentRange(bin: number, width: number): { from: number; below?: number } {
  const from = bin * width;
  return from + width < 100 ? { from, below: from + width } : { from };
}

export class HistoryAggregates {
  readonly #reader: Reader;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  async totals(edges: number[]): Promise<HistoryTotals> {
    const spans = edges.slice(1).map((end, position) => [edges[position], end]);
    const counted = await this.#reader.all<OutcomeCounts & { span: number }>(
      `SELECT spans.key AS span, ${COUNTS_SQL} FROM json_each(?) AS spans
       LEFT JOIN history ON ended_at >= spans.value ->> 0 AND ended_at < spans.value ->> 1
       GROUP BY spans.rowid ORDER BY spans.rowid`,
      JSON.stringify(spans),
    );
    const { from, values } = selectionOf({
      started: true,
      ranges: { ended: { from: edges[0], below: edges.at(-1) } },
    });
    const accounts = await this.#reader.all<AccountHours>(
      `SELECT cluster, account, count(*) AS jobs, count(*) - count(cpu_hours) AS unmeasured,
         sum(cpu_hours) AS cpuHours, sum(gpu_hours) AS gpuHours
       FROM ${from} GROUP BY cluster, account ORDER BY cpuHours DESC, jobs DESC`,
      ...values,
    );
    return { overTime: counted.map(({ span: _span, ...counts }) => counts), accounts };
  }

  async charts(filter: HistoryFilter): Promise<HistoryCharts> {
    const selection = selectionOf({ ...filter, started: true });
    const { from, values } = selection;
    const [walltime, waits, cpu, memory, gpu, names, arrays] = await Promise.all([
      this.#walltime(selection),
      this.#reader.all<QueueWait>(
        `SELECT cluster, queue, count(*) AS count, median(wait_seconds) AS medianSeconds, percentile(wait_seconds, 90) AS p90Seconds
         FROM ${from} AND wait_seconds IS NOT NULL GROUP BY cluster, queue ORDER BY count DESC, cluster, queue`,
        ...values,
      ),
      this.#efficiency(selection, MEASURE_SQL.cpuEfficiency),
      this.#efficiency(selection, MEASURE_SQL.memoryEfficiency),
      this.#efficiency(selectionOf({ ...filter, started: true, hasGpus: true }), MEASURE_SQL.gpuEfficiency),
      this.#reader.all<HistoryCharts['names'][number]>(
        `SELECT name, count(*) AS count FROM ${from} GROUP BY name ORDER BY count DESC, name LIMIT ${MOST_CHOICES}`,
        ...values,
      ),
      this.#reader.all<HistoryCharts['arrays'][number]>(
        `SELECT 'j' || job AS id, name FROM ${from} AND is_array ORDER BY ended_at DESC LIMIT ${MOST_CHOICES}`,
        ...values,
      ),
    ]);
    const started = cpu.bins.reduce((sum, { count }) => sum + count, cpu.missing);
    return { started, walltime, waits, cpu, memory, gpu, names, arrays };
  }

  async runTimes(filter: HistoryFilter): Promise<RunTimes> {
    const { from, values } = selectionOf(filter);
    type Span = Omit<RunTimes, 'bins'> & { shortest: number | null; longest: number };
    const [span] = await this.#reader.all<Span>(
      `SELECT min(elapsed_seconds) AS shortest, max(elapsed_seconds) AS longest, median(elapsed_seconds) AS medianSeconds,
         count(*) FILTER (WHERE state IN ('timed_out', 'out_of_memory')) AS cutOff, count(*) - count(elapsed_seconds) AS missing
       FROM ${from}`,
      ...values,
    );
    const { shortest, longest, ...facts } = span!;
    if (shortest === null) return { ...facts, bins: [] };
    const width = binSecondsFor(shortest, longest);
    const tallies = await this.#reader.all<Tally>(
      `SELECT CAST(elapsed_seconds / ${width} AS INTEGER) AS bin, ${TALLY} FROM ${from} AND elapsed_seconds IS NOT NULL GROUP BY bin`,
      ...values,
    );
    return {
      ...facts,
      bins: binsOf(tallies, width, Math.floor(shortest / width), Math.floor(longest / width)),
    };
  }

  async #walltime({ from, values }: Selection): Promise<WalltimePoint[]> {
    const rows = await this.#reader.all<Tally & { limitSeconds: number; outcome: Outcome }>(
      `SELECT limit_seconds AS limitSeconds, ${percentBin(MEASURE_SQL.walltimeShare, WALLTIME_BIN_PERCENT)} AS bin, ${OUTCOME_SQL} AS outcome, ${TALLY}
       FROM ${from} AND limit_seconds > 0 AND elapsed_seconds IS NOT NULL
       GROUP BY 1, 2, 3 ORDER BY count DESC, bin DESC LIMIT ${MOST_POINTS}`,
      ...values,
    );
    return rows.map(({ bin, ...point }) => ({ ...point, range: percentRange(bin, WALLTIME_BIN_PERCENT) }));
  }

  async #efficiency({ from, values }: Selection, measure: string): Promise<Efficiency> {
    const width = EFFICIENCY_BIN_PERCENT;
    // Bin -1 is for the jobs that were not measured.
    const tallies = await this.#reader.all<Tally>(
      `SELECT coalesce(${percentBin(measure, width)}, -1) AS bin, ${TALLY} FROM ${from} GROUP BY bin`,
      ...values,
    );
    return {
      bins: binsOf(tallies, width, 0, 100 / width - 1).map((bin, position) => ({
        ...bin,
        range: percentRange(position, width),
      })),
      missing: tallies.find(({ bin }) => bin === -1)?.count ?? 0,
    };
  }
}
