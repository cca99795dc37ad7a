// Follows `.snakemake/log/TIME.snakemake.log`, as Snakemake 7 to 9 write it.
import { MAX_LISTED_FAILURES, type StateCounts } from '../../shared/model/pipeline.ts';
import type { LogFacts } from '../store/pipeline-store.ts';
import { type Claim, numberIn, type RunLog } from './run-log.ts';
import { ruleInPath } from './signatures.ts';

/** For awk, which drops all other lines on the cluster. */
export const SNAKEMAKE_LINES = [
  '^ *(local)?(rule|checkpoint) [^ ]+:$',
  '^ +(jobid|wildcards|log): ',
  '^ *Error in (rule|group) ',
  '^[^ ]+ +[0-9]+( +[0-9]+)*$',
  '^[0-9]+ of [0-9]+ steps',
  '^Job [^ ]+ has been submitted',
  '^(Job stats|Submitted |Finished job|Trying to restart|Exiting because|At least one job|Complete log|Terminating processes|Will exit after|WorkflowError)',
].join('|');

const SUBMITTED =
  /^(?:Submitted (?:group |DRMAA )?job (\S+) with external jobid (.+)|Job (\S+) has been submitted with \S+ jobid (\S+)(?: \(log: (.+)\))?)/;

interface Block {
  step: string;
  sample: string | null;
  /** `error` is the report of a failure, which repeats some of the rule's fields. */
  kind: 'job' | 'local' | 'grouped' | 'error';
  log: string | null;
}

interface LocalRun {
  block: Block;
  state: 'succeeded' | 'failed';
}

export class SnakemakeLog implements RunLog {
  readonly claims = new Map<string, Claim>();
  readonly #planned = new Map<string, number>();
  /** Rules that run inside a group's job. */
  readonly #grouped = new Set<string>();
  readonly #localRules = new Set<string>();
  /** These three are by Snakemake's own job number. */
  readonly #blocks = new Map<string, Block>();
  readonly #latestJobs = new Map<string, string>();
  readonly #localRuns = new Map<string, LocalRun>();
  #block: Block | null = null;
  #isInStats = false;
  #mark: string | null = null;
  #progress: LogFacts['progress'] = null;
  /** The first trouble since which the run has got no further. */
  #trouble: string | null = null;
  #ending: LogFacts['ending'] = null;

  take(line: string): void {
    const [, rule, count] = (this.#isInStats && /^(\S+) +(\d+)[ \d]*$/.exec(line)) || [];
    this.#isInStats = line === 'Job stats:' || (rule !== undefined && rule !== 'total');
    if (rule === 'total') this.#progress ??= { done: 0, total: Number(count) };
    else if (rule) this.#planned.set(rule, Number(count));
    else if (SUBMITTED.test(line)) this.#takeSubmission(line);
    else if (!this.#takeBlock(line)) this.#takeOutcome(line);
  }

  facts(): ReturnType<RunLog['facts']> {
    const isDone = this.#progress !== null && this.#progress.done === this.#progress.total;
    return {
      name: null,
      mark: this.#mark,
      planned: [...this.#planned].filter(([rule]) => !this.#grouped.has(rule)),
      local: this.#localFacts(isDone),
      progress: this.#progress,
      ending: this.#ending ?? (isDone ? { state: 'succeeded', reason: null } : null),
    };
  }

  #localFacts(isDone: boolean): LogFacts['local'] {
    const steps = new Map(Array.from(this.#localRules, (rule): [string, StateCounts] => [rule, {}]));
    for (const { block, state } of this.#localRuns.values()) {
      const counts = steps.get(block.step)!;
      counts[state] = (counts[state] ?? 0) + 1;
    }
    // A local rule with a `message:` is never named, so only a finished run shows that it has run.
    const submitted = new Set(this.claims.values().map(({ step }) => step));
    for (const [rule, succeeded] of isDone && !submitted.has(null) ? this.#planned : [])
      if (!submitted.has(rule) && !this.#grouped.has(rule)) steps.set(rule, { succeeded });
    const failures = [...this.#localRuns]
      .filter(([, { state }]) => state === 'failed')
      .slice(0, MAX_LISTED_FAILURES)
      .map(
        ([
          task,
          {
            block: { step, log },
          },
        ]) => ({ task, step, sample: this.#blocks.get(task)?.sample ?? null, log }),
      );
    return { steps: [...steps], failures };
  }

  #takeBlock(line: string): boolean {
    const [, indent, local, step] = /^( *)(local)?(?:rule|checkpoint) (\S+):$/.exec(line) ?? [];
    const [, field, value = ''] = /^ +(jobid|wildcards|log): (.+)/.exec(line) ?? [];
    if (step)
      this.#block = { step, sample: null, kind: indent ? 'grouped' : local ? 'local' : 'job', log: null };
    else if (!field) this.#block = null;
    const block = this.#block;
    if (step && block?.kind === 'grouped') this.#grouped.add(step);
    if (step && block?.kind === 'local') this.#localRules.add(step);
    if (block && field === 'wildcards') block.sample = value;
    if (block && field === 'log') block.log = value.split(/, | \(check log/)[0]!;
    if (block?.kind === 'error' && field === 'jobid') this.#takeEnd(value, block);
    else if (block && field === 'jobid' && !this.#blocks.has(value)) this.#blocks.set(value, block);
    return Boolean(step ?? field);
  }

  #setFate(task: string, fate: Claim['fate']): boolean {
    const number = this.#latestJobs.get(task);
    if (number) this.claims.set(number, { ...this.claims.get(number)!, fate });
    return number !== undefined;
  }

  #takeEnd(task: string, error: Block | null): void {
    if (this.#setFate(task, 'ended')) return;
    const begun = this.#blocks.get(task);
    const block = error ?? begun;
    if (!block || (begun && begun.kind !== 'local')) return;
    this.#localRules.add(block.step);
    this.#localRuns.set(task, { block, state: error ? 'failed' : 'succeeded' });
  }

  #takeSubmission(line: string): void {
    const [, oldTask, oldId, task = oldTask!, id = oldId!, log = ''] = SUBMITTED.exec(line)!;
    const number = numberIn(id);
    if (!number) return;
    // A rule with a `message:` prints no block.
    const block = this.#blocks.get(task) ?? ruleInPath(log) ?? { step: null, sample: null };
    const stepLog = this.#blocks.get(task)?.log;
    this.claims.set(number, { step: block.step, sample: block.sample, task, workdir: null, stepLog });
    this.#latestJobs.set(task, number);
    this.#mark ??= line;
    this.#trouble = null;
  }

  #takeOutcome(line: string): void {
    const [, done, total] = /^(\d+) of (\d+) steps/.exec(line) ?? [];
    const [, rule] = /^Error in rule ([^\s:,]+)/.exec(line) ?? [];
    const [, finished] = /^Finished job(?:id:)? (\d+)/.exec(line) ?? [];
    const [, restarted] = /^Trying to restart job (\S+)\.$/.exec(line) ?? [];
    if (rule) this.#block = { step: rule, sample: null, kind: 'error', log: null };
    if (done) this.#progress = { done: Number(done), total: Number(total) };
    else if (finished) this.#takeEnd(finished, null);
    else if (restarted) {
      this.#setFate(restarted, 'retried');
      this.#localRuns.delete(restarted);
    } else if (rule) this.#trouble ??= `Error in rule ${rule}`;
    else if (/^(Terminating processes|Will exit after)/.test(line))
      this.#ending ??= { state: 'cancelled', reason: 'Snakemake was told to stop' };
    else if (/^(Exiting because|At least one job)/.test(line))
      this.#ending ??= { state: 'failed', reason: this.#trouble ?? 'Snakemake reported an error' };
    else if (line.startsWith('WorkflowError')) this.#trouble ??= 'Snakemake raised a WorkflowError';
    else if (line.startsWith('Complete log')) this.#ending ??= this.facts().ending ?? this.#lastWord();
  }

  /** Snakemake names its log at the end whatever happened, so only the count of steps shows a success. */
  #lastWord(): LogFacts['ending'] {
    return this.#trouble
      ? { state: 'failed', reason: this.#trouble }
      : { state: 'unknown', reason: 'Snakemake has ended, and its log does not say how' };
  }
}
