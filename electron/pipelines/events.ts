// What those who tell the user of jobs need to know of pipelines.
import type { FailedSample, Pipeline } from '../../shared/model/pipeline.ts';
import type { JobRecord } from '../store/records.ts';

/** Each is announced once, also across restarts. A run that is found already over announces only its end. */
export type PipelineEvent =
  | { kind: 'first-failure'; pipeline: Pipeline; failure: FailedSample }
  | { kind: 'end'; pipeline: Pipeline };

export interface PipelineEvents {
  /**
   * Who tells of this job: the `job` itself, or a `pipeline` whose events stand for it.
   * `undecided` lasts from a poll until the tools' logs have been looked at; ask again a moment later.
   */
  announcerOf(job: JobRecord): 'job' | 'pipeline' | 'undecided';
  subscribe(listener: (event: PipelineEvent) => void): () => void;
}
