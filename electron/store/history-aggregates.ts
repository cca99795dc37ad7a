// What the charts draw, added up from the rows of history-counts.ts. An answer's size does not grow with history.
import { binsOf, percentileOf, spreadOf, type Tally } from '../../shared/model/bins.ts';
import {
  type Efficiency,
  type HistoryCharts,
  type HistoryFilter,
  type OutcomeCounts,
  OUTCOMES,
  type QueueWait,
  type RunTimes,
  type WalltimePoint,
} from '../../shared/model/history.ts';
import {
  type BinCount,
  CPU_EFFICIENCY,
  EFFICIENCY_BIN_PERCENT,
  GPU_EFFICIENCY,
  MEMORY_EFFICIENCY,
  MOST_CHOICES,
  NAMES,
  NO_BIN,
  OUTCOME_COUNTS,
  RUN_TIMES,
  WAITS,
  WALLTIME,
  WALLTIME_BIN_PERCENT,
} from './history-counts.ts';
import type { Count, HistorySums } from './history-sums.ts';

const MOST_POINTS = 1500;

const byText = (a: string, b: string): number => Number(a > b) - Number(a < b);

function percentRange(bin: number, width: number): { from: number; below?: number } {
  const from = bin * width;
  return from + width < 100 ? { from, below: from + width } : { from };
}

function merged<Row extends BinCount>(rows: Iterable<Row>, keyOf: (row: Row) => number): (Row & Tally)[] {
  const sums = new Map<number, Row>();
  for (const row of rows) {
    const key = keyOf(row);
    const sum = sums.get(key);
    if (!sum) sums.set(key, row);
    else {
      sum.count += row.count;
      sum.job = Math.max(sum.job, row.job);
    }
  }
  return Array.from(sums.values(), (sum) => ({ ...sum, id: `j${sum.job}` }));
}

/** Of lists in JSON, each with `count` of them. */
function numbersIn<Row extends { count: number }>(rows: Row[], listOf: (row: Row) => string): Float64Array {
  const all = new Float64Array(rows.reduce((sum, { count }) => sum + count, 0));
  let filled = 0;
  for (const row of rows) {
    all.set(JSON.parse(listOf(row)) as number[], filled);
    filled += row.count;
  }
  return all;
}

export class HistoryAggregates {
  readonly #sums: HistorySums;

  constructor(sums: HistorySums) {
    this.#sums = sums;
  }

  /** Has every day summed, for the questions that the page asks. */
  async prepare(): Promise<void> {
    await this.outcomes({});
    await this.charts({});
    await this.runTimes({ started: true });
  }

  async outcomes(filter: HistoryFilter): Promise<OutcomeCounts> {
    const counts = { succeeded: 0, problems: 0, cancelled: 0 };
    for (const row of await this.#sums.rows(OUTCOME_COUNTS, filter))
      for (const outcome of OUTCOMES) counts[outcome] += row[outcome];
    return counts;
  }

  /** One for each span from an edge to the next. */
  async overTime(edges: number[]): Promise<OutcomeCounts[]> {
    const spans: OutcomeCounts[] = [];
    for (const [position, below] of edges.slice(1).entries())
      spans.push(await this.outcomes({ ranges: { ended: { from: edges[position], below } } }));
    return spans;
  }

  async charts(chosen: HistoryFilter): Promise<HistoryCharts> {
    const filter = { ...chosen, started: true } as const;
    const cpu = await this.#efficiency(CPU_EFFICIENCY, filter);
    return {
      started: cpu.bins.reduce((sum, { count }) => sum + count, cpu.missing),
      walltime: await this.#walltime(filter),
      waits: await this.#waits(filter),
      cpu,
      memory: await this.#efficiency(MEMORY_EFFICIENCY, filter),
      gpu: await this.#efficiency(GPU_EFFICIENCY, filter),
      names: await this.#names(filter),
      arrays: await this.#sums.query(
        (from) =>
          `SELECT 'j' || job AS id, name FROM ${from} AND is_array ORDER BY ended_at DESC LIMIT ${MOST_CHOICES}`,
        filter,
        'history_of_arrays',
      ),
    };
  }

  async runTimes(filter: HistoryFilter): Promise<RunTimes> {
    const rows = [...(await this.#sums.rows(RUN_TIMES, filter))];
    const jobs = numbersIn(rows, (row) => row.jobs);
    return {
      ...spreadOf(
        numbersIn(rows, (row) => row.seconds),
        (position) => jobs[position]!,
      ),
      cutOff: rows.reduce((sum, { cutOff }) => sum + cutOff, 0),
      missing: rows.reduce((sum, { missing }) => sum + missing, 0),
    };
  }

  async #walltime(filter: HistoryFilter): Promise<WalltimePoint[]> {
    return merged(
      await this.#sums.rows(WALLTIME, filter),
      // As a number, the key is several times quicker than as text.
      ({ limitSeconds, bin, outcome }) =>
        (limitSeconds * 100 + bin) * OUTCOMES.length + OUTCOMES.indexOf(outcome),
    )
      .toSorted((a, b) => b.count - a.count || b.bin - a.bin)
      .slice(0, MOST_POINTS)
      .map(({ limitSeconds, outcome, count, id, bin }) => ({
        limitSeconds,
        outcome,
        count,
        id,
        range: percentRange(bin, WALLTIME_BIN_PERCENT),
      }));
  }

  async #waits(filter: HistoryFilter): Promise<QueueWait[]> {
    const queues = Map.groupBy(await this.#sums.rows(WAITS, filter), (row) =>
      JSON.stringify([row.cluster, row.queue]),
    );
    return Array.from(queues.values(), (rows) => {
      const { cluster, queue } = rows[0]!;
      const waits = numbersIn(rows, (row) => row.seconds);
      return {
        cluster,
        queue,
        count: waits.length,
        medianSeconds: percentileOf(waits, 50),
        p90Seconds: percentileOf(waits, 90),
      };
    }).toSorted(
      (a, b) => b.count - a.count || byText(a.cluster, b.cluster) || byText(a.queue ?? '', b.queue ?? ''),
    );
  }

  async #efficiency(count: Count<BinCount>, filter: HistoryFilter): Promise<Efficiency> {
    const width = EFFICIENCY_BIN_PERCENT;
    const tallies = merged(await this.#sums.rows(count, filter), ({ bin }) => bin);
    return {
      bins: binsOf(tallies, width, 0, 100 / width - 1).map((bin, position) => ({
        ...bin,
        range: percentRange(position, width),
      })),
      missing: tallies.find(({ bin }) => bin === NO_BIN)?.count ?? 0,
    };
  }

  async #names(filter: HistoryFilter): Promise<HistoryCharts['names']> {
    const counts = new Map<string, number>();
    let isCut = false;
    for (const { name, count, rank } of await this.#sums.rows(NAMES, filter)) {
      counts.set(name, (counts.get(name) ?? 0) + count);
      isCut ||= rank === MOST_CHOICES;
    }
    const commonest = (names: HistoryCharts['names']): HistoryCharts['names'] =>
      names.toSorted((a, b) => b.count - a.count || byText(a.name, b.name)).slice(0, MOST_CHOICES);
    const names = commonest(Array.from(counts, ([name, count]) => ({ name, count })));
    if (!isCut) return names;
    // A name may have been left out on a day with many others.
    const recounted = names.map(({ name }) =>
      this.#sums.query<HistoryCharts['names'][number]>(
        (from) => `SELECT name, count(*) AS count FROM ${from} GROUP BY name`,
        {
          ...filter,
          name,
        },
      ),
    );
    return commonest((await Promise.all(recounted)).flat());
  }
}
