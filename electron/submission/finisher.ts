import { posix } from 'node:path';
import { commandLine, complaint, quote } from '../../shared/shell.ts';
import { awaitsFinishing, type Entry, handover } from '../monitor/ledger.ts';
import { keptLogPath } from '../monitor/log-reader.ts';
import { inboxFolder, logPath, type Site, submissionDirectory } from '../monitor/site.ts';
import { hasEnded, lastSubmission, partsOf, summarize } from '../monitor/summary.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { printResults, RESULTS_FUNCTION, resultsIn } from './results.ts';

const JOBS_PER_COMMAND = 50;
const KEPT_LOG_BYTES = 1024 * 1024;
const RETRY_MS = 15_000;

/** The markers `started` and `revoked` stay: they are what keeps a late copy from running. */
const TEMPORARY_FILES = ['reply.out', 'reply.err', 'reply.status', 'wrapper.sh', 'partial', 'rows'];

// Listing a folder first refreshes what NFS remembers of it.
const FUNCTIONS = `${RESULTS_FUNCTION}
jd_expect() { [ -e "$3" ] || { ls "\${3%/*}/" >/dev/null 2>&1; [ -e "$3" ]; } || echo "missing $1 $2"; }
jd_keep() { [ "$1" = "$2" ] || [ ! -f "$1" ] || tail -c ${KEPT_LOG_BYTES} "$1" >"$2"; }`;

interface Expectation {
  path: string;
  ifMissing: string;
  keepAs?: string;
}

export function declaredOutputs(job: JobRecord): string[] {
  const { workdir } = lastSubmission(job).description;
  return job.own?.request.outputs.map((path) => posix.resolve(workdir ?? '/', path)) ?? [];
}

function removal(folder: string, submissions: SubmissionRecord[]): string {
  const claims = submissions
    .filter(({ phase }) => phase === 'abandoned')
    .map((claim) => posix.basename(submissionDirectory(folder, claim)));
  if (claims.length === 0) return commandLine(['rm', '-rf', folder]);
  const others = commandLine([
    'find',
    `${folder}/.`,
    '!',
    '-name',
    '.',
    '-prune',
    ...claims.flatMap((name) => ['!', '-name', name]),
  ]);
  return `[ ! -d ${quote(folder)} ] || ${others} -exec rm -rf {} +`;
}

const needsTidying = (job: JobRecord): boolean => job.deletion === 'requested' || awaitsFinishing(job);

/** Looks after the folders of ended jobs: checks what they left, keeps their logs, tidies up, and deletes on request. */
export class Finisher {
  readonly #site: Site;
  /** By job id, for jobs whose files may yet show, or whose turn failed. */
  readonly #postponed = new Map<number, { since: number; retryAt: number }>();
  #current: Promise<void> = Promise.resolve();

  constructor(site: Site) {
    this.#site = site;
  }

  flush(): Promise<void> {
    const work = (): Promise<void> => this.#work();
    return (this.#current = this.#current.then(work, work));
  }

  async #work(): Promise<void> {
    const { ledger, record } = this.#site;
    const due = (test: (job: JobRecord) => boolean): JobRecord[] =>
      ledger
        .where(record.name, needsTidying)
        .filter((job) => test(job) && (this.#postponed.get(job.id)?.retryAt ?? 0) <= Date.now());
    ledger.record(
      due((job) => job.deletion === 'requested' && summarize(job).needsDecision).map((job) =>
        handover(job, { kind: 'decided', sendAgain: false }),
      ),
    );

    const deleted = due((job) => job.deletion === 'requested' && hasEnded(job));
    while (deleted.length > 0) await this.#remove(deleted.splice(0, JOBS_PER_COMMAND));
    const ended = due(awaitsFinishing);
    while (ended.length > 0) await this.#finish(ended.splice(0, JOBS_PER_COMMAND));
  }

  /** Returns for how long the job has been put off. */
  #postpone({ id }: JobRecord): number {
    const since = this.#postponed.get(id)?.since ?? Date.now();
    const lagMs = this.#site.record.settings.lagSeconds * 1000;
    this.#postponed.set(id, { since, retryAt: Date.now() + Math.min(RETRY_MS, Math.max(1000, lagMs)) });
    return Date.now() - since;
  }

  #settle(job: JobRecord, evidence: Entry['evidence']): Entry {
    this.#postponed.delete(job.id);
    return { id: job.id, evidence };
  }

  #removeNotes(key: string): string {
    return `rm -f ${quote(`${inboxFolder(this.#site)}/${key}-`)}*`;
  }

  async #remove(jobs: JobRecord[]): Promise<void> {
    const site = this.#site;
    jobs.forEach((job) => this.#postpone(job));
    // rm removes a symbolic link, never what it points to. Claims stay where a delayed request may yet come.
    const lines = jobs.flatMap(({ own, submissions }) =>
      own && submissions.some(({ sent }) => sent)
        ? [`${removal(own.folder, submissions)} || status=1`, this.#removeNotes(own.key)]
        : [],
    );
    const output =
      lines.length === 0
        ? null
        : await site.link.run({
            purpose: 'Remove job folders',
            script: ['status=0', ...lines, 'exit $status'].join('\n'),
            timeoutSeconds: 120,
          });
    site.warn(
      'delete',
      output?.status ? `The folder of a deleted job could not be removed yet: ${complaint(output)}` : null,
    );
    if (!output?.status) site.ledger.record(jobs.map((job) => this.#settle(job, { kind: 'folder-removed' })));
  }

  #expectations(job: JobRecord): Expectation[] {
    const { state, taskCounts } = summarize(job);
    const [part] = partsOf(job);
    const outputs =
      state === 'succeeded'
        ? declaredOutputs(job).map((path) => ({
            path,
            ifMissing: `It exited with 0, but did not leave its declared output ${path}.`,
          }))
        : [];
    if (taskCounts || !part?.task || !part.status.startedAt || !job.own) return outputs;
    const streams = part.submission.description.logs?.stderr
      ? (['stdout', 'stderr'] as const)
      : (['stdout'] as const);
    const logs = streams.flatMap((stream) => {
      const path = logPath(this.#site, part.submission, part.task!, stream);
      const ifMissing = `Its log ${path} is missing. The folder may not exist or be writable on the node, be local to the node, or the file was moved.`;
      // A log in the job's own folder is kept already.
      return path
        ? [
            {
              path,
              ifMissing,
              keepAs: path.startsWith(`${job.own?.folder}/`) ? path : keptLogPath(job, stream),
            },
          ]
        : [];
    });
    return [...logs, ...outputs];
  }

  #tidyLines(job: JobRecord): string[] {
    if (!job.own) return [];
    const { folder, key } = job.own;
    const directories = job.submissions
      .filter(({ phase }) => phase !== 'lost')
      .map((submission) => submissionDirectory(folder, submission));
    const temporary = directories.flatMap((directory) =>
      [...TEMPORARY_FILES, ...this.#site.scheduler.temporaryFiles].map((name) => `${directory}/${name}`),
    );
    return [
      this.#removeNotes(key),
      ...(this.#site.record.settings.keepTemporaryFiles ? [] : [commandLine(['rm', '-f', ...temporary])]),
    ];
  }

  async #finish(jobs: JobRecord[]): Promise<void> {
    const site = this.#site;
    const checks = jobs.map((job) => ({
      job,
      expected: this.#expectations(job),
      waitedMs: this.#postpone(job),
    }));
    const lines = checks.flatMap(({ job, expected }) => [
      ...expected.flatMap(({ path, keepAs }, position) => [
        commandLine(['jd_expect', job.id, position, path]),
        ...(keepAs ? [commandLine(['jd_keep', path, keepAs])] : []),
      ]),
      printResults(job),
      ...this.#tidyLines(job),
    ]);
    const { stdout } = await site.link.run({
      purpose: 'Check and tidy the folders of ended jobs',
      script: [FUNCTIONS, ...lines, 'true'].join('\n'),
      timeoutSeconds: 60,
      maxBytes: 16 * 1024 * 1024,
    });

    const said = new Set(stdout.split('\n'));
    const entries = checks.flatMap(({ job, expected, waitedMs }): Entry[] => {
      const warnings = expected
        .filter((_, position) => said.has(`missing ${job.id} ${position}`))
        .map(({ ifMissing }) => ifMissing);
      if (warnings.length > 0 && waitedMs < site.record.settings.lagSeconds * 1000) return [];
      const read = resultsIn(stdout, job);
      if (read && 'warning' in read) warnings.push(read.warning);
      return [
        ...(read && 'results' in read
          ? [{ id: job.id, evidence: { kind: 'results', ...read } } as const]
          : []),
        this.#settle(job, { kind: 'finished', warnings }),
      ];
    });
    site.ledger.record(entries);
  }
}
