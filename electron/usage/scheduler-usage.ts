// Usage as a scheduler tells it. It is asked only while someone looks, and at most once a minute about one run.
import { soleIndex } from '../../shared/format/ranges.ts';
import { isFinal } from '../../shared/model/job.ts';
import type { UsageSample } from '../../shared/model/usage.ts';
import { type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import { schedulerNumbers } from '../jobs/numbering.ts';
import { paced } from '../jobs/pace.ts';
import { attemptOf, type Run } from '../jobs/runs.ts';
import type { UsageReading, UsageReport } from '../schedulers/scheduler.ts';

const ASK_EVERY_MS = 60_000;
const MAX_RUNS_KEPT = 100;
const MAX_REPORTS_KEPT = 1000;

interface DatedReport extends UsageReport {
  at: number;
  /** For how long the job had run. */
  seconds: number;
}

interface Asked {
  at: number;
  reports: Promise<DatedReport[]>;
}

export interface ToldUsage {
  source: string;
  samples: UsageSample[];
}

function samplesOf({ part }: Run, reports: DatedReport[]): UsageSample[] {
  return reports.flatMap(({ at, seconds, readings }) =>
    readings.map(({ host, cpuSeconds, memoryMb, gpus }) => ({
      at: new Date(at).toISOString(),
      host: host ?? part.status.hosts ?? '',
      // The mean since the start, as schedulers update their figures at moments that they do not tell.
      cpuCores: cpuSeconds !== null && seconds > 0 ? Math.round((100 * cpuSeconds) / seconds) / 100 : null,
      memoryMb,
      gpus,
    })),
  );
}

function dated({ part: { status } }: Run, report: UsageReport): DatedReport {
  const at = status.endedAt ?? Date.now();
  return { ...report, at, seconds: status.elapsedSeconds ?? (at - (status.runningSince ?? at)) / 1000 };
}

const isMeasured = ({ cpuSeconds, memoryMb, gpus }: UsageReading): boolean =>
  cpuSeconds !== null || memoryMb !== null || gpus.length > 0;

export class SchedulerUsage {
  readonly #cluster: ClusterContext;
  readonly #asked = new Map<string, Asked>();

  constructor(cluster: ClusterContext) {
    this.#cluster = cluster;
  }

  /** What the job's own row said when it ended. */
  known(run: Run): ToldUsage | null {
    const { cpuSeconds = null, peakMemoryMb: memoryMb = null } = run.part.task?.sighting ?? {};
    const readings = [{ host: null, cpuSeconds, memoryMb, gpus: [] }].filter(isMeasured);
    const source = this.#cluster.scheduler.info.label;
    return readings[0] ? { source, samples: samplesOf(run, [dated(run, { source, readings })]) } : null;
  }

  async ask(run: Run): Promise<ToldUsage | null> {
    const hasEnded = isFinal(run.part.status.state);
    const key = `${run.job.id} ${run.task} ${attemptOf(run)} ${hasEnded}`;
    let asked = this.#asked.get(key);
    if (!asked || performance.now() - asked.at > paced(this.#cluster.record, ASK_EVERY_MS)) {
      asked = { at: performance.now(), reports: this.#withNext(run, hasEnded ? undefined : asked) };
      this.#asked.delete(key);
      this.#asked.set(key, asked);
      if (this.#asked.size > MAX_RUNS_KEPT) this.#asked.delete(this.#asked.keys().next().value!);
    }
    const reports = await asked.reports;
    return reports[0] ? { source: reports[0].source, samples: samplesOf(run, reports) } : this.known(run);
  }

  async #withNext(run: Run, before: Asked | undefined): Promise<DatedReport[]> {
    const { submission, task, status, indexes } = run.part;
    const query = this.#cluster.scheduler.usage?.(targetOf(this.#cluster, submission.server), {
      schedulerId: submission.schedulerId ?? '',
      index: soleIndex(schedulerNumbers(submission, indexes)),
      taskId: task?.sighting?.taskId ?? null,
      isRunning: !isFinal(status.state),
    });
    const earlier = (await before?.reports.catch(() => [])) ?? [];
    const report = query && (await this.#cluster.link.query(query));
    const readings = report?.readings.filter(isMeasured) ?? [];
    return report && readings.length > 0
      ? [...earlier.slice(-MAX_REPORTS_KEPT), dated(run, { ...report, readings })]
      : earlier;
  }
}
