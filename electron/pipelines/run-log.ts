// What the readers of the tools' logs have in common.
import { taskIdIn } from '../../shared/model/job-search.ts';
import type { LogFacts } from '../store/pipeline-store.ts';

/** A log's word that the run submitted a job. */
export interface Claim {
  step: string | null;
  sample: string | null;
  task: string;
  /** Where the job runs, if that is not the log's folder. */
  workdir: string | null;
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

export const isTaskId = (id: string): boolean => taskIdIn(id) !== null;
