// What the readers of the tools' logs have in common.
import type { LogFacts, MemberFacts } from '../store/pipeline-store.ts';

/** What a log says of one task of an array, once that has ended. */
export interface ArrayTask {
  sample: string | null;
  log: string;
  outcome: 'succeeded' | 'failed' | 'retried' | 'replaced';
}

/** A log's word that the run submitted a job. It is replaced whenever the log adds to it. */
export interface Claim extends Pick<MemberFacts, 'fate'> {
  step: string | null;
  sample: string | null;
  task: string;
  /** Where the job runs, if that is not the log's folder. */
  workdir: string | null;
  /** The job's name and its log, where the tool decides them. */
  name?: string;
  log?: string;
  /** The file to which the step itself writes, as the run's folder sees it. */
  stepLog?: string | null;
  /** By the scheduler's index. */
  tasks?: ReadonlyMap<number, ArrayTask>;
}

/** Is given a log's lines in order, over many polls. */
export interface RunLog {
  /** By `numberIn` of the scheduler's id. */
  readonly claims: ReadonlyMap<string, Claim>;
  take(line: string): void;
  facts(): Omit<LogFacts, 'key' | 'path' | 'submitted'>;
}

/** The job's number in an id such as `12.server` or `12_3`, or in a reply such as `Job <12> is submitted`. */
export function numberIn(id: string): string {
  return /(?<![\w-])\d+/.exec(id)?.[0] ?? '';
}
