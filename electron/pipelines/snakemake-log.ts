// Follows `.snakemake/log/TIME.snakemake.log`, as Snakemake 7 to 9 write it.
import type { LogFacts } from '../store/pipeline-store.ts';
import { type Claim, numberIn, type RunLog } from './run-log.ts';
import { ruleInPath } from './signs.ts';

/** For awk, which drops all other lines on the cluster. */
export const SNAKEMAKE_LINES = [
  '^ *(local)?(rule|checkpoint) [^ ]+:$',
  '^ +(jobid|wildcards): ',
  '^ *Error in (rule|group) ',
  '^[^ ]+ +[0-9]+( +[0-9]+)*$',
  '^[0-9]+ of [0-9]+ steps',
  '^Job [^ ]+ has been submitted',
  '^(Job stats|Submitted |Exiting because|At least one job|Complete log|Terminating processes|Will exit after|WorkflowError)',
].join('|');

const SUBMITTED =
  /^(?:Submitted (?:group |DRMAA )?job (\S+) with external jobid (.+)|Job (\S+) has been submitted with \S+ jobid (\S+)(?: \(log: (.+)\))?)/;

interface Block {
  step: string;
  sample: string | null;
}

export class SnakemakeLog implements RunLog {
  readonly claims = new Map<string, Claim>();
  readonly #planned = new Map<string, number>();
  /** Rules that run beside Snakemake or inside a group's job. */
  readonly #withoutJobs = new Set<string>();
  /** By Snakemake's own job number. */
  readonly #blocks = new Map<string, Block>();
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
      planned: [...this.#planned].filter(([rule]) => !this.#withoutJobs.has(rule)),
      progress: this.#progress,
      ending: this.#ending ?? (isDone ? { state: 'succeeded', reason: null } : null),
    };
  }

  #takeBlock(line: string): boolean {
    const [, aside, step] = /^( +|local)?(?:local)?(?:rule|checkpoint) (\S+):$/.exec(line) ?? [];
    const [, field, value] = /^ +(jobid|wildcards): (.+)/.exec(line) ?? [];
    if (step) this.#block = { step, sample: null };
    else if (!field) this.#block = null;
    if (step && aside) this.#withoutJobs.add(step);
    if (this.#block && field === 'jobid' && !this.#blocks.has(value!)) this.#blocks.set(value!, this.#block);
    if (this.#block && field === 'wildcards') this.#block.sample = value!;
    return Boolean(step ?? field);
  }

  #takeSubmission(line: string): void {
    const [, oldTask, oldId, task = oldTask!, id = oldId!, log = ''] = SUBMITTED.exec(line)!;
    const number = numberIn(id);
    if (!number) return;
    // A rule with a `message:` prints no block.
    const block = this.#blocks.get(task) ?? ruleInPath(log) ?? { step: null, sample: null };
    this.claims.set(number, { ...block, task, workdir: null });
    this.#mark ??= line;
    this.#trouble = null;
  }

  #takeOutcome(line: string): void {
    const [, done, total] = /^(\d+) of (\d+) steps/.exec(line) ?? [];
    const [, rule] = /^Error in rule ([^\s:,]+)/.exec(line) ?? [];
    if (done) this.#progress = { done: Number(done), total: Number(total) };
    else if (rule) this.#trouble ??= `Error in rule ${rule}`;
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
