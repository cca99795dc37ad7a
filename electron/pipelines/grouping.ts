// Decides which run each job belongs to.
import { isDeepStrictEqual } from 'node:util';
import { DAY_MS } from '../../shared/format/duration.ts';
import { type Job, jobNumber } from '../../shared/model/job.ts';
import { summarize } from '../jobs/summary.ts';
import type { MemberFacts, PipelineRecord, StoredPipeline } from '../store/pipeline-store.ts';
import type { JobRecord } from '../store/records.ts';
import { type Claim, numberIn } from './run-log.ts';
import { type Member, Run, timeOf } from './run.ts';
import { type Signature, signatureOf } from './signatures.ts';
import { factsOf, type ToolLog } from './tool-logs.ts';

const OTHER_STEP = 'other jobs';

/** Schedulers replace some characters of a name, and cut it short. */
function isNamed({ name }: Claim, given: string): boolean {
  const [whole, start] = [name ?? '', given].map((text) => text.replace(/[^a-z0-9]/gi, ''));
  return start!.length > 'nf'.length && whole!.startsWith(start!);
}

function memberFactsOf(
  { step, sample, task, fate, tasks }: Claim,
  job: Job,
  known?: MemberFacts,
): MemberFacts {
  const { failed = [], replaced = [] } = Object.groupBy(tasks?.values() ?? [], ({ outcome }) => outcome);
  return {
    step: step ?? known?.step ?? job.name,
    sample: job.taskCounts ? null : (sample ?? known?.sample ?? null),
    task,
    proof: 'log',
    ...(fate && { fate }),
    ...(tasks && { ofTasks: { failed: failed.map((one) => one.sample), replaced: replaced.length } }),
  };
}

/** An id alone proves nothing, as ids are used again and clusters share folders. */
function fits(claim: Claim, log: ToolLog, job: JobRecord): boolean {
  const [{ name, workdir, logs }, signature] = [job.submissions[0]!.description, signatureOf(job)];
  if (signature && signature.tool !== log.tool) return false;
  if (signature?.step && claim.step && log.tool === 'snakemake' && signature.step !== claim.step)
    return false;
  if (workdir === (claim.workdir ?? log.folder)) return true;
  // Some schedulers' accounting keeps no folder.
  if (workdir === null && isNamed(claim, name)) return true;
  // Nextflow may reach its work folder through a link, but the task's hash is the same.
  const hash = claim.workdir?.slice(-33);
  return (
    signature !== null &&
    (!hash || !signature.folder || [workdir, logs?.stdout].some((path) => path?.includes(hash)))
  );
}

/** The runs of one cluster. What it changes is noted, for its owner to store and publish. */
export class Grouping {
  readonly runs = new Set<Run>();
  readonly changed = new Set<Run>();
  readonly unsavedJobs = new Set<number>();
  readonly #cluster: string;
  readonly #nextId: () => number;
  readonly #ofJob = new Map<number, Run>();
  readonly #byKey = new Map<string, Run>();
  readonly #applied = new WeakSet<Claim>();
  /** False until the cluster's jobs have been examined once. */
  findsNews = false;

  constructor(cluster: string, nextId: () => number) {
    this.#cluster = cluster;
    this.#nextId = nextId;
  }

  restore({ record, members }: StoredPipeline): Run {
    const run = this.#add(record);
    for (const member of members) {
      run.put(member);
      this.#ofJob.set(jobNumber(member.job.id), run);
    }
    return run;
  }

  runOf(job: number): Run | undefined {
    return this.#ofJob.get(job);
  }

  change(run: Run, change: Partial<PipelineRecord>): void {
    const record = { ...run.record, ...change };
    if (isDeepStrictEqual(record, run.record)) return;
    run.record = record;
    this.changed.add(run);
  }

  /** From memory only. */
  forget(run: Run): void {
    this.runs.delete(run);
    if (this.#byKey.get(run.record.key ?? '') === run) this.#byKey.delete(run.record.key!);
    for (const job of run.members.keys()) this.#ofJob.delete(job);
  }

  /** Takes note of a job that is new or has changed. Until a log says more, its name and paths decide. */
  see(record: JobRecord): void {
    const run = this.#ofJob.get(record.id);
    const job = summarize(record);
    if (run && record.deletion) return this.#leave(record.id);
    if (run) {
      run.put({ job, facts: run.members.get(record.id)!.facts });
      this.changed.add(run);
      return;
    }
    const signature = signatureOf(record);
    if (signature) this.#place(job, signature, true);
  }

  /** Moves each of these jobs to the run whose log names it. Returns the runs that have a log among these. */
  applyLogs(logs: ToolLog[], jobs: JobRecord[], onClaim: (job: JobRecord, claim: Claim) => void): Run[] {
    const byLog = new Map([...this.runs].map((run) => [run.record.log?.key, run]));
    const naming = logs.filter(({ reader }) => reader.claims.size > 0);
    const left = new Set<Run | undefined>();
    for (const record of naming.length > 0 ? jobs : []) {
      const before = this.#ofJob.get(record.id);
      const known = before?.members.get(record.id)!.facts;
      if (record.own || record.deletion) continue;
      const job = summarize(record);
      const number = numberIn(job.schedulerId ?? '');
      const log = naming.find((one) => {
        const claim = one.reader.claims.get(number);
        if (!claim) return false;
        if (known?.proof !== 'log') return fits(claim, one, record);
        return one.key === before!.record.log?.key && one.seenSize === one.size && !this.#applied.has(claim);
      });
      if (!log) continue;
      // Taking over the run that was guessed keeps its id, and what the user did to it.
      const run = byLog.get(log.key) ?? (before && !before.record.log ? before : this.#create(log, job));
      if (!byLog.has(log.key)) this.change(run, { log: factsOf(log), folder: log.folder });
      byLog.set(log.key, run);
      const claim = log.reader.claims.get(number)!;
      const facts = memberFactsOf(claim, job, known);
      this.#applied.add(claim);
      onClaim(record, claim);
      if (before !== run) left.add(before);
      if (before !== run || !isDeepStrictEqual(facts, known)) this.#join(run, { job, facts });
    }
    for (const run of left) run?.narrow();
    return logs.flatMap((log) => {
      const run = byLog.get(log.key);
      // A log that is being read again from its start knows less than what was stored.
      if (run && log.seenSize === log.size)
        this.change(run, { log: factsOf(log), grewAt: Math.max(log.grewAt, run.record.grewAt) });
      return run ?? [];
    });
  }

  /** Takes out of a run the jobs that its log should have named by now. */
  expelUnnamed(run: Run, isOverdue: (job: number) => JobRecord | null): void {
    const unnamed = [...run.members].filter(([, { facts }]) => facts.proof === null);
    for (const [id, { job }] of unnamed) {
      const record = isOverdue(id);
      const signature = record && signatureOf(record);
      if (signature) this.#place(job, signature, false);
    }
    if (unnamed.length > 0) run.narrow();
  }

  #place(job: Job, signature: Signature, mayJoinLogged: boolean): void {
    const { step, sample, task, key } = signature;
    const facts: MemberFacts = { step: step ?? OTHER_STEP, sample, task, proof: key ? 'key' : null };
    const run = key ? this.#byKey.get(key) : this.#guessRun(job, signature, mayJoinLogged);
    this.#join(run ?? this.#create(signature, job), { job, facts });
  }

  #guessRun(job: Job, { tool, folder }: Signature, mayJoinLogged: boolean): Run | undefined {
    const near = [...this.runs].filter((run) => {
      const { log, key, cancel } = run.record;
      if (run.record.tool !== tool || key || cancel) return false;
      if (!log) return run.record.folder === folder && run.isNear(job);
      // Nextflow's jobs tell where it works, and its log where it was launched.
      return (
        mayJoinLogged &&
        !log.ending &&
        (tool === 'nextflow' || run.record.folder === folder) &&
        run.isNear(job)
      );
    });
    const [first, ...others] = near.filter(({ record }) => !record.log);
    // Accounting lists jobs in any order, so this one may close the gap between two groups.
    for (const other of others.filter(({ record }) => record.isGrouped === first!.record.isGrouped))
      for (const member of other.members.values()) this.#join(first!, member);
    return first ?? near.at(-1);
  }

  #create({ tool, folder, ...origin }: Signature | ToolLog, { endedAt }: Job): Run {
    return this.#add({
      id: this.#nextId(),
      cluster: this.#cluster,
      tool,
      folder,
      key: 'reader' in origin ? null : origin.key,
      log: null,
      grewAt: 0,
      head: null,
      isGrouped: true,
      cancel: null,
      isNews: this.findsNews && (timeOf(endedAt) ?? Infinity) > Date.now() - DAY_MS,
      toldFailure: false,
      toldEnd: null,
    });
  }

  #add(record: PipelineRecord): Run {
    const run = new Run(record);
    this.runs.add(run);
    if (record.key) this.#byKey.set(record.key, run);
    return run;
  }

  #join(run: Run, member: Member): void {
    const id = jobNumber(member.job.id);
    if (this.#ofJob.get(id) !== run) this.#leave(id);
    run.put(member);
    this.#ofJob.set(id, run);
    this.unsavedJobs.add(id);
    this.changed.add(run);
  }

  #leave(job: number): void {
    const run = this.#ofJob.get(job);
    if (!run) return;
    run.drop(job);
    this.#ofJob.delete(job);
    this.changed.add(run);
    if (run.members.size === 0) this.forget(run);
  }
}
