// Reads from inside the jobs of one cluster, and keeps what it finds.
import { type Curves, NO_CURVES } from '../../shared/model/curves.ts';
import { countTasks, isFinal } from '../../shared/model/job.ts';
import { type ClusterContext, logPath } from '../jobs/cluster-context.ts';
import { type JobUpdate, observed } from '../jobs/repository.ts';
import { attemptOf, restartsOf, type Run } from '../jobs/runs.ts';
import { partsOf, summarize } from '../jobs/summary.ts';
import { laterWritesTo } from '../logs/later-writes.ts';
import type { JobRecord } from '../store/records.ts';
import { parseSamples } from '../usage/samples.ts';
import { inOrderOfInterest, MAX_SERIES } from './log-curves.ts';
import { LogFollower } from './log-follower.ts';
import { readSections, type Section, type Wanted, type WantedLog } from './read-command.ts';
import { parseResults } from './results.ts';
import { type Brief, latestOf, type Metrics, type Store } from './stored.ts';

const KB = 1024;
const LOGS_PER_COMMAND = 20;
const RESULTS_PER_COMMAND = 500;
/** Calls that come together share one read. */
const FRESH_MS = 1500;
const MAX_FOLLOWERS = 2000;
const FOLLOWER_KEPT_MS = 600_000;

export interface ReadOptions {
  /** False reads only the results. */
  logs: boolean;
  /** What a pattern finds is returned, but not stored. */
  pattern?: string;
}

interface Reading extends Wanted {
  followers: Map<string, LogFollower>;
}

const hasEnded = ({ part }: Run): boolean => isFinal(part.status.state);
const within = (least: number, amount: number, most: number): number =>
  Math.round(Math.max(least, Math.min(most, amount)));

/** The tasks of an array share what one job may cost the login node and the database. */
function limitsOf(job: JobRecord): Pick<WantedLog, 'keepBytes' | 'scanBytes'> & { points: number } {
  const tasks = countTasks(summarize(job)) || 1;
  return {
    keepBytes: within(16 * KB, (8 * KB * KB) / tasks, 256 * KB),
    scanBytes: within(KB * KB, KB ** 3 / tasks, 64 * KB * KB),
    points: within(100, 30_000 / tasks, 1000),
  };
}

/** A program prints its bars to one stream and its numbers to the other, or the same numbers to both. */
function merged([first = NO_CURVES, second = NO_CURVES]: Curves[]): Curves {
  const others = second.series.filter(({ name }) => !first.series.some((one) => one.name === name));
  return {
    series: inOrderOfInterest([...first.series, ...others]).slice(0, MAX_SERIES),
    progress: first.progress ?? second.progress,
    isSampled: first.isSampled || second.isSampled,
  };
}

export class MetricsReader {
  readonly #cluster: ClusterContext;
  readonly #store: Store;
  /** Of live logs, so that only what they have gained is read. */
  readonly #followers = new Map<string, { follower: LogFollower; usedAt: number }>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(cluster: ClusterContext, store: Store) {
    this.#cluster = cluster;
    this.#store = store;
  }

  stored(run: Run): Metrics | null {
    const metrics = this.#store.get(run.job.id, run.task);
    return metrics?.brief.attempt === attemptOf(run) ? metrics : null;
  }

  /** One for each run. */
  briefs(runs: Run[]): (Brief | undefined)[] {
    const jobs = new Set(runs.map(({ job }) => job.id));
    const byJob = new Map(Array.from(jobs, (id) => [id, this.#store.briefs(id)]));
    return runs.map((run) => {
      const brief = byJob.get(run.job.id)!.get(run.task);
      return brief?.attempt === attemptOf(run) ? brief : undefined;
    });
  }

  /** Reads those of these started runs about which there may be news. */
  async refresh(runs: Run[], { logs }: ReadOptions): Promise<void> {
    const briefs = this.briefs(runs);
    const stale = runs.filter((run, at) => this.#isStale(run, briefs[at], logs));
    await this.#inTurns(stale, logs, async (some) => {
      // Another call may have read them while this one waited.
      const due = some.filter((run) => !logs || this.#isStale(run, this.stored(run)?.brief, logs));
      this.#save(await this.#read(due, { logs }));
    });
  }

  async readWithPattern(runs: Run[], pattern: string): Promise<Map<Run, Metrics>> {
    const found = new Map<Run, Metrics>();
    await this.#inTurns(runs, true, async (some) => {
      for (const [run, metrics] of await this.#read(some, { logs: true, pattern })) found.set(run, metrics);
    });
    return found;
  }

  /** A shared file system may show a run's last words late, so it is read until that time has passed. */
  #isStale(run: Run, brief: Brief | undefined, logs: boolean): boolean {
    if (!brief || brief.hadEnded !== hasEnded(run) || (logs && brief.log === 'unread')) return true;
    // The user may yet name the log of a job from a terminal.
    const isLogSought = logs && brief.log === 'missing' && !run.job.own;
    const settlesAt = (run.part.task?.changedAt ?? 0) + this.#cluster.record.settings.lagSeconds * 1000;
    const isSettled = brief.hadEnded && brief.readAt >= settlesAt && !isLogSought;
    return !isSettled && Math.abs(Date.now() - brief.readAt) >= FRESH_MS;
  }

  /** One command at a time, as each moves followers on. A long read lets others in between its commands. */
  async #inTurns(runs: Run[], logs: boolean, work: (some: Run[]) => Promise<void>): Promise<void> {
    const size = logs ? LOGS_PER_COMMAND : RESULTS_PER_COMMAND;
    for (let from = 0; from < runs.length; from += size) {
      const turn = this.#turn.then(() => work(runs.slice(from, from + size)));
      this.#turn = turn.catch(() => {});
      await turn;
    }
  }

  #follower(run: Run, path: string, pattern: string | undefined): LogFollower {
    const key = JSON.stringify([run.job.id, run.task, attemptOf(run), path, pattern]);
    const follower = this.#followers.get(key)?.follower ?? new LogFollower(limitsOf(run.job).points, pattern);
    this.#followers.delete(key);
    if ((pattern !== undefined || !hasEnded(run)) && this.#followers.size < MAX_FOLLOWERS)
      this.#followers.set(key, { follower, usedAt: performance.now() });
    return follower;
  }

  #pathsOf({ part: { submission, task } }: Pick<Run, 'part'>): [WantedLog['stream'], string][] {
    const streams = submission.description.logs?.stderr
      ? (['stdout', 'stderr'] as const)
      : (['stdout'] as const);
    return streams.flatMap((stream): [WantedLog['stream'], string][] => {
      const path = task && logPath(this.#cluster, submission, task, stream);
      return path ? [[stream, path]] : [];
    });
  }

  /** The lines of several tasks in one file cannot be told apart. */
  #sharesLog(run: Run, sibling: Run['part'] | undefined): boolean {
    return sibling !== undefined && this.#pathsOf({ part: sibling })[0]?.[1] === this.#pathsOf(run)[0]?.[1];
  }

  async #read(runs: Run[], { logs, pattern }: ReadOptions): Promise<[Run, Metrics][]> {
    if (runs.length === 0) return [];
    for (const [key, { usedAt }] of this.#followers)
      if (performance.now() - usedAt > FOLLOWER_KEPT_MS) this.#followers.delete(key);
    const shared = new Set<Run>();
    const readings = [...Map.groupBy(runs, ({ job }) => job)].flatMap(([job, ofJob]) => {
      const started = logs ? partsOf(job).filter(({ status }) => status.startedAt !== null) : [];
      const laterFrom = laterWritesTo(this.#cluster, job);
      return ofJob.map((run): Reading => {
        const sibling = started.find(({ indexes }) => indexes && indexes[0]![0] !== run.task);
        if (this.#sharesLog(run, sibling)) shared.add(run);
        const paths = logs && !shared.has(run) ? this.#pathsOf(run) : [];
        const followers = new Map(
          paths.map(([stream, path]) => [stream, this.#follower(run, path, pattern)]),
        );
        const wanted = paths.map(([stream, path]) => ({
          stream,
          path,
          laterFrom: laterFrom(run.part, path),
          offset: followers.get(stream)!.offset,
          ...limitsOf(job),
        }));
        return { run, logs: logs ? wanted : null, followers };
      });
    });
    const sections = await readSections(this.#cluster, readings);
    return readings.flatMap((reading, at): [Run, Metrics][] =>
      sections[at]
        ? [[reading.run, this.#metricsOf(reading, sections[at], shared.has(reading.run), pattern)]]
        : [],
    );
  }

  /** What has gone from the cluster since it was read stays as it was. */
  #metricsOf(
    { run, logs, followers }: Reading,
    sections: Section[],
    isShared: boolean,
    pattern: string | undefined,
  ): Metrics {
    const textOf = (kind: string): string | undefined => sections.find((one) => one.kind === kind)?.text;
    const found = sections.flatMap(({ kind, header, text }) => {
      followers.get(kind)?.take(header, text, hasEnded(run));
      return followers.get(kind)?.curves ?? [];
    });
    const before = this.stored(run);
    const resultsText = textOf('results');
    const read =
      resultsText === undefined ? { results: before?.brief.results ?? null } : parseResults(resultsText);
    const samples = sections.filter(({ kind }) => kind === 'samples');
    const sampled = samples.map(({ text }) => parseSamples(text, restartsOf(run))).find(Boolean);
    const kept = pattern === undefined && before?.brief.log === 'read' ? before.detail.curves : null;
    const curves = found.length > 0 ? merged(found) : kept;
    const absence = isShared ? 'shared' : textOf('later') === undefined ? 'missing' : 'later';
    return {
      task: run.task,
      brief: {
        attempt: attemptOf(run),
        readAt: Date.now(),
        hadEnded: hasEnded(run),
        log: !logs ? 'unread' : curves ? 'read' : absence,
        results: 'results' in read ? read.results : null,
        // A live run may be in the middle of writing them.
        resultsWarning: 'warning' in read && hasEnded(run) ? read.warning : null,
        latest: latestOf(curves ?? NO_CURVES),
      },
      detail: { sampled: sampled ?? before?.detail.sampled ?? null, curves: curves ?? NO_CURVES },
    };
  }

  #save(found: [Run, Metrics][]): void {
    if (found.length === 0) return;
    this.#store.save(found.map(([run, metrics]) => ({ job: run.job.id, ...metrics })));
    this.#cluster.repository.record(
      found.flatMap(([run, { brief, detail }]): JobUpdate[] => {
        if (!brief.hadEnded || !detail.sampled) return [];
        const { submission, indexes } = run.part;
        return [
          observed({ job: run.job, submission }, { kind: 'sampled', indexes, totals: detail.sampled.totals }),
        ];
      }),
    );
  }
}
