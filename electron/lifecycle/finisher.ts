import { posix } from 'node:path';
import { commandLine, complaint, withoutComments } from '../../shared/format/shell.ts';
import { plural } from '../../shared/format/words.ts';
import { awaitsFinishing, type JobUpdate, submitUpdate } from '../jobs/repository.ts';
import {
  inboxFolder,
  keptLogPath,
  logPath,
  type ClusterContext,
  submissionDirectory,
} from '../jobs/cluster-context.ts';
import { hungIn, unlessHung } from '../queries/hung-folders.ts';
import { declaredOutputs } from '../jobs/outputs.ts';
import { hasEnded, partsOf, summarize } from '../jobs/summary.ts';
import { LATER_WRITES_FUNCTION, laterWritesTo } from '../logs/later-writes.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import type { MetricsReader } from '../metrics/metrics-reader.ts';
import { readJobResults, refreshJobs, resultsOfJob } from '../metrics/whole-job.ts';
import { paced } from '../jobs/pace.ts';
import functions from './finisher.sh?raw';

const JOBS_PER_COMMAND = 50;
const KEPT_LOG_BYTES = 1024 * 1024;
const MAX_OUTPUTS_CHECKED = 10_000;
const MAX_MISSING_NAMED = 5;
const RETRY_MS = 15_000;
const LONGEST_RETRY_MS = 600_000;

/** The markers `started` and `revoked` stay, as they keep a late copy from running. A requeue needs the wrapper and the rows. */
const TEMPORARY_FILES = ['reply.out', 'reply.err', 'reply.status', 'partial'];
const UNKEPT =
  'No copy of its log could be kept, as the disk or quota of Jobdeck’s job folders is full or closed to you.';

export const FINISHER_FUNCTIONS = withoutComments(functions);

interface Expectation {
  path: string;
  /** A shell word, whose matches will do in its place. */
  pattern?: string;
  isOutput?: true;
  keep?: { as: string; unlessChangedFrom: string };
}

function missingWarnings(missing: Expectation[]): string[] {
  const { logs = [], outputs = [] } = Object.groupBy(missing, ({ isOutput }) =>
    isOutput ? 'outputs' : 'logs',
  );
  const more = outputs.length - MAX_MISSING_NAMED;
  return [
    ...logs.map(
      ({ path }) =>
        `Its log ${path} is missing. The folder may not exist or be writable on the node, be local to the node, or the file was moved.`,
    ),
    ...outputs
      .slice(0, MAX_MISSING_NAMED)
      .map(({ path }) => `It exited with 0, but did not leave its declared output ${path}.`),
    ...(more > 0 ? [`Nor did it leave ${plural(more, 'other declared output')}.`] : []),
  ];
}

/** Abandoned claims stay, as a delayed request may yet come. */
export function removal(folder: string, submissions: SubmissionRecord[]): string {
  const claims = submissions
    .filter(({ phase }) => phase === 'abandoned')
    .map((claim) => posix.basename(submissionDirectory(folder, claim)));
  return commandLine(['jd_remove_folder', folder, ...claims]);
}

/** The tasks of an array that release 1 submitted all write to the job's one file. */
const sharesResults = (job: JobRecord): boolean =>
  summarize(job).taskCounts !== null &&
  job.submissions.some(({ sent }) => sent?.wrapper.includes('/results.json'));

const hasFolderWork = (job: JobRecord): boolean => job.deletion === 'requested' || awaitsFinishing(job);

/** Looks after the folders of ended jobs: checks what they left, keeps their logs and results, removes temporary files, and deletes on request. */
export class Finisher {
  readonly #cluster: ClusterContext;
  readonly #metrics: MetricsReader;
  /** By job id, for jobs whose files may yet show, or whose last try failed. */
  readonly #postponed = new Map<number, { since: number; retryAt: number }>();
  #current: Promise<void> = Promise.resolve();

  constructor(cluster: ClusterContext, metrics: MetricsReader) {
    this.#cluster = cluster;
    this.#metrics = metrics;
  }

  flush(): Promise<void> {
    const work = (): Promise<void> => this.#work();
    return (this.#current = this.#current.then(work, work));
  }

  async #work(): Promise<void> {
    const { repository, record } = this.#cluster;
    const due = (test: (job: JobRecord) => boolean): JobRecord[] =>
      repository
        .where(record.name, hasFolderWork)
        .filter((job) => test(job) && (this.#postponed.get(job.id)?.retryAt ?? 0) <= performance.now());
    repository.record(
      due((job) => job.deletion === 'requested' && summarize(job).needsDecision).map((job) =>
        submitUpdate(job, { kind: 'decided', sendAgain: false }),
      ),
    );

    const deleted = due((job) => job.deletion === 'requested' && hasEnded(job));
    while (deleted.length > 0) await this.#remove(deleted.splice(0, JOBS_PER_COMMAND));
    const ended = due(awaitsFinishing);
    while (ended.length > 0) await this.#finish(ended.splice(0, JOBS_PER_COMMAND));
  }

  /** Returns for how long the job has been put off. */
  #postpone({ id }: JobRecord): number {
    const since = this.#postponed.get(id)?.since ?? performance.now();
    const lagMs = this.#cluster.record.settings.lagSeconds * 1000;
    // Past the time that files may take to show, something is wrong, and each try comes later than the last.
    const overdueMs = Math.min(LONGEST_RETRY_MS, performance.now() - since - lagMs);
    const pauseMs = paced(this.#cluster.record, Math.max(1000, Math.min(RETRY_MS, lagMs), overdueMs));
    this.#postponed.set(id, { since, retryAt: performance.now() + pauseMs });
    return performance.now() - since;
  }

  #settle(job: JobRecord, event: JobUpdate['event']): JobUpdate {
    this.#postponed.delete(job.id);
    return { id: job.id, event };
  }

  #removeEvents(key: string): string {
    return commandLine(['jd_remove_events', inboxFolder(this.#cluster), key]);
  }

  async #remove(jobs: JobRecord[]): Promise<void> {
    const cluster = this.#cluster;
    jobs.forEach((job) => this.#postpone(job));
    const lines = jobs.flatMap(({ own, submissions }) =>
      own && submissions.some(({ sent }) => sent)
        ? [`${removal(own.folder, submissions)} || status=1`, this.#removeEvents(own.key)]
        : [],
    );
    const output =
      lines.length === 0
        ? null
        : await cluster.link.run({
            purpose: 'Remove job folders',
            script: [FINISHER_FUNCTIONS, 'status=0', ...lines, 'exit $status'].join('\n'),
            timeoutSeconds: 120,
          });
    cluster.warn(
      'delete',
      output?.status ? `The folder of a deleted job could not be removed yet: ${complaint(output)}` : null,
    );
    if (!output?.status)
      cluster.repository.record(jobs.map((job) => this.#settle(job, { kind: 'folder-removed' })));
  }

  #expectations(job: JobRecord): Expectation[] {
    const { state, taskCounts } = summarize(job);
    const [part] = partsOf(job);
    const outputs =
      state === 'succeeded'
        ? declaredOutputs(this.#cluster, job)
            .flat()
            .slice(0, MAX_OUTPUTS_CHECKED)
            .map(({ path, word, hasWildcards }): Expectation => ({
              path,
              isOutput: true,
              ...(hasWildcards && { pattern: word }),
            }))
        : [];
    if (taskCounts || !part?.task || !part.status.startedAt || !job.own) return outputs;
    const streams = part.submission.description.logs?.stderr
      ? (['stdout', 'stderr'] as const)
      : (['stdout'] as const);
    const logs = streams.flatMap((stream) => {
      const path = logPath(this.#cluster, part.submission, part.task!, stream);
      // A log in the job's own folder is kept already.
      return path
        ? [
            {
              path,
              keep: {
                as: path.startsWith(`${job.own?.folder}/`) ? path : keptLogPath(job, stream),
                unlessChangedFrom: laterWritesTo(this.#cluster, job)(part, path),
              },
            },
          ]
        : [];
    });
    return [...logs, ...outputs];
  }

  #cleanupLines(job: JobRecord): string[] {
    if (!job.own) return [];
    const { folder, key } = job.own;
    const directories = job.submissions
      .filter(({ phase }) => phase !== 'lost')
      .map((submission) => submissionDirectory(folder, submission));
    const temporary = directories.flatMap((directory) =>
      [...TEMPORARY_FILES, ...this.#cluster.scheduler.temporaryFiles].map((name) => `${directory}/${name}`),
    );
    return [
      this.#removeEvents(key),
      ...(this.#cluster.record.settings.keepTemporaryFiles ? [] : [commandLine(['rm', '-f', ...temporary])]),
    ];
  }

  async #finish(jobs: JobRecord[]): Promise<void> {
    const cluster = this.#cluster;
    const checks = jobs.map((job) => ({
      job,
      expected: this.#expectations(job),
      waitedMs: this.#postpone(job),
    }));
    const parts = checks.map(({ job, expected }) => ({
      label: job.id,
      folders: expected.map(({ path }) => posix.dirname(path)),
      lines: [
        ...expected.flatMap(({ path, pattern = '', keep }, position) => [
          `${commandLine(['jd_expect', job.id, position, path])} ${pattern}`,
          ...(keep
            ? [commandLine(['jd_keep', job.id, path, keep.as, KEPT_LOG_BYTES, keep.unlessChangedFrom])]
            : []),
        ]),
        ...this.#cleanupLines(job),
      ],
    }));
    const { stdout } = await cluster.link.run({
      purpose: 'Check and clean the folders of ended jobs',
      script: [FINISHER_FUNCTIONS, LATER_WRITES_FUNCTION, ...unlessHung(parts), 'true'].join('\n'),
      timeoutSeconds: 60,
      maxBytes: 16 * 1024 * 1024,
    });

    const said = new Set(stdout.split('\n'));
    const hung = hungIn(stdout);
    const checked = checks.flatMap(({ job, expected, waitedMs }) => {
      if (hung.has(String(job.id))) return [];
      const warnings = missingWarnings(
        expected.filter((_, position) => said.has(`missing ${job.id} ${position}`)),
      );
      if (warnings.length > 0 && waitedMs < cluster.record.settings.lagSeconds * 1000) return [];
      if (said.has(`unkept ${job.id}`)) warnings.push(UNKEPT);
      return { job, warnings };
    });
    await refreshJobs(
      this.#metrics,
      checked.map(({ job }) => job),
    );
    const updates = await Promise.all(checked.map(({ job, warnings }) => this.#withResults(job, warnings)));
    cluster.repository.record(updates.flat());
  }

  async #withResults(job: JobRecord, warnings: string[]): Promise<JobUpdate[]> {
    const ofRuns = resultsOfJob(this.#metrics, job);
    const written = ofRuns ?? (sharesResults(job) ? await readJobResults(this.#cluster, job) : null);
    return [
      ...(written ? [{ id: job.id, event: { kind: 'results', results: written.results } } as const] : []),
      this.#settle(job, { kind: 'finished', warnings: [...warnings, ...(ofRuns?.warnings ?? [])] }),
    ];
  }
}
