// After each poll of one cluster, looks at the tools' logs. It never calls the scheduler.
import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { DAY_MS } from '../../shared/format/duration.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { hasPassed } from '../jobs/clock.ts';
import type { JobUpdate } from '../jobs/repository.ts';
import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import type { Grouping } from './grouping.ts';
import { findHeads, headCandidates } from './heads.ts';
import { namedLogsOf } from './named-logs.ts';
import { redoerOf } from './redone.ts';
import { type Run, timeOf } from './run.ts';
import { signatureOf } from './signatures.ts';
import { hasLog, ToolLogs } from './tool-logs.ts';

const MAX_FOLDERS = 200;
const JOBS_PER_TURN = 500;
/** A head's log may be late to show what the tool has printed. */
const HEAD_TRIES = 3;

/** Nextflow's work folder is most often in the folder that it was launched in, or one further down. */
function launchFolders(work: string): string[] {
  return [posix.dirname(work), posix.dirname(posix.dirname(work))];
}

/** Any job may be Snakemake's, as many profiles rename them. */
function foldersOf(job: JobRecord): (string | null)[] {
  const signature = signatureOf(job);
  if (signature?.tool === 'nextflow') return signature.folder ? launchFolders(signature.folder) : [];
  return signature && !hasLog(signature.tool) ? [] : [signature?.folder ?? summarize(job).workdir];
}

export class LogWatcher {
  readonly #grouping: Grouping;
  readonly #logs = new ToolLogs();
  readonly #headTries = new WeakMap<Run, { about: string; count: number }>();

  constructor(grouping: Grouping) {
    this.#grouping = grouping;
  }

  /** `newIds` are the outside jobs since the last look, and `open` the runs whose end is not known. */
  async look(cluster: ClusterContext, newIds: number[], open: Run[]): Promise<void> {
    if (newIds.length + open.length === 0) return;
    const [{ repository, record }, grouping] = [cluster, this.#grouping];
    const fresh: JobRecord[] = [];
    for (const id of newIds) {
      const job = repository.get(id);
      if (!job) continue;
      if (!grouping.runOf(id)) grouping.see(job);
      if (fresh.push(job) % JOBS_PER_TURN === 0) await setImmediate();
    }
    // Those of the last day may have changed since; older ones are not kept in memory.
    const jobs = (): JobRecord[] => [
      ...new Map([...fresh, ...repository.recent(record.name)].map((job) => [job.id, job])).values(),
    ];
    const loose = (): JobRecord[] => jobs().filter(({ id }) => !grouping.runOf(id));
    const touched = (): Set<Run> =>
      new Set([...open, ...fresh.flatMap(({ id }) => grouping.runOf(id) ?? [])]).intersection(grouping.runs);

    const runs = [...touched()].filter((run) => hasLog(run.record.tool));
    const others = runs.length > 0 ? loose() : [];
    const folders = [
      ...runs.flatMap((run) => this.#foldersOfRun(run, others)),
      ...fresh.toReversed().flatMap(foldersOf),
    ];
    const since = [
      ...runs.map((run) => run.firstSubmittedAt),
      ...fresh.map((job) => timeOf(summarize(job).submittedAt) ?? Infinity),
    ].reduce((a, b) => Math.min(a, b), Date.now());
    const logs = await this.#logs.read(
      cluster,
      [...new Set(folders.filter((folder) => folder !== null))].slice(0, MAX_FOLDERS),
      Math.floor((Date.now() - since) / DAY_MS) + 2,
    );
    const lagMs = record.settings.lagSeconds * 1000;
    const named: JobUpdate[] = [];
    const logged = grouping.applyLogs(logs, logs.length > 0 ? jobs() : [], (job, claim) =>
      named.push(...namedLogsOf(job, claim)),
    );
    if (named.length > 0) repository.record(named);
    for (const run of logged)
      grouping.expelUnnamed(run, (id) => {
        const job = repository.get(id);
        return job && (run.record.log!.ending || hasPassed(lagMs, job.createdAt)) ? job : null;
      });
    for (const run of logged) grouping.change(run, { redoneBy: redoerOf(run, grouping.runs)?.id ?? null });
    await this.#seekHeads(cluster, [...touched()], loose);
  }

  #foldersOfRun(run: Run, others: JobRecord[]): (string | null)[] {
    const { tool, folder, log } = run.record;
    if (log) return [folder];
    const ofHeads = headCandidates(run, others).map((job) => summarize(job).workdir);
    return [...(folder && tool === 'nextflow' ? launchFolders(folder) : [folder]), ...ofHeads];
  }

  async #seekHeads(cluster: ClusterContext, runs: Run[], loose: () => JobRecord[]): Promise<void> {
    const headless = runs.filter(({ record }) => record.head?.isGuess ?? true);
    const jobs = headless.length > 0 ? loose() : [];
    const sought = headless.flatMap((run) => {
      const candidates = headCandidates(run, jobs);
      const about = [run.record.log?.mark, ...candidates.map((job) => job.id + summarize(job).state)].join();
      const before = this.#headTries.get(run);
      const count = before?.about === about ? before.count + 1 : 1;
      this.#headTries.set(run, { about, count });
      return count <= HEAD_TRIES && candidates.length > 0 ? { run, candidates } : [];
    });
    const heads = await findHeads(cluster, sought);
    const proven = new Set(
      [...heads, ...this.#grouping.runs.values().map(({ record }) => record.head)].flatMap((head) =>
        head?.isGuess === false ? head.job : [],
      ),
    );
    sought.forEach(({ run }, position) => {
      const head = heads[position];
      // Another run's head is no likely head of this one.
      this.#grouping.change(run, { head: head?.isGuess && proven.has(head.job) ? null : head });
    });
  }
}
