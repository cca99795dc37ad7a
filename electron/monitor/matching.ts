// Decides which job each of a scheduler's rows is about.
import { parseToken, type SchedulerRow } from '../../shared/model/scheduler-status.ts';
import { isFinal } from '../../shared/model/job.ts';
import type { SubmissionRecord } from '../store/records.ts';
import type { NewJob, Tracked } from '../jobs/repository.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { newSubmission, observe } from '../jobs/submission-facts.ts';
import { isSameJob, knowsAttempt } from './same-job.ts';

export interface Matches {
  known: Map<SubmissionRecord, Tracked & { rows: SchedulerRow[] }>;
  /** Jobs seen for the first time. */
  outside: NewJob[];
  /** Live copies of submissions that we gave up; they would exit at once, but hold a place in the queue. */
  strays: SchedulerRow[];
  /** Another cluster entry that has some of these jobs already, as it signs in to the same account. */
  twin: string | null;
}

function outsideJob(cluster: ClusterContext, rows: SchedulerRow[]): NewJob[] {
  const [first] = rows;
  if (!first?.description) return [];
  const scriptPath = /\s(\/\S+\.sh)$/.exec(first.command ?? '')?.[1];
  const blank = newSubmission({
    number: 1,
    token: null,
    phase: 'accepted',
    schedulerId: first.schedulerId,
    description: first.description,
    ...(scriptPath && { scriptPath }),
    ...(first.token && { foreignToken: first.token }),
    notBefore:
      rows.reduce(
        (earliest, { status }) => Math.min(earliest, status.queuedAt ?? earliest),
        first.status.queuedAt ?? 0,
      ) || null,
  });
  const submission = observe(blank, { kind: 'sighted', rows, complete: false }, Date.now());
  return submission.tasks.some(({ sighting }) => sighting)
    ? [{ cluster: cluster.record.name, own: null, submissions: [submission] }]
    : [];
}

export function matchRows(cluster: ClusterContext, server: string | null, rows: SchedulerRow[]): Matches {
  const { repository, record, scheduler } = cluster;
  const matches: Matches = { known: new Map(), outside: [], strays: [], twin: null };
  const unmatched: SchedulerRow[] = [];

  const interrupted = new Set(rows.filter(({ status }) => status.interruption).map((row) => row.schedulerId));

  /** `'ignore'` is for a submission that created nothing, and so was not kept. */
  const findByToken = ({ token, schedulerId }: SchedulerRow): Tracked | 'ignore' | undefined => {
    const job = token === null ? null : repository.withKey(parseToken(token)?.key ?? '');
    if (!job) return undefined;
    const submission = job.submissions.find((candidate) => candidate.token === token);
    if (!submission) return 'ignore';
    // A job that submits its own script or command line again passes the token on to another job.
    return (submission.schedulerId ?? schedulerId) === schedulerId ? { job, submission } : undefined;
  };
  const findById = (row: SchedulerRow): Tracked | undefined => {
    const context = {
      listedName: scheduler.listedName ?? ((name: string): string => name),
      wasInterrupted: interrupted.has(row.schedulerId),
    };
    const fits = (tracked: Tracked): boolean =>
      tracked.submission.phase === 'accepted' &&
      tracked.submission.server === server &&
      // A row with a token that we do not know comes from another data folder.
      (row.token === null || tracked.submission.token === null) &&
      isSameJob(row, tracked, context);
    // Two clusters may well give one id to jobs of one name at about the same time.
    const isTwin = (tracked: Tracked): boolean => {
      const [{ queuedAt }, { description, notBefore, tasks }] = [row.status, tracked.submission];
      if (queuedAt === null || row.description?.name !== description.name) return false;
      const hasSameFolder = description.workdir !== null && row.description.workdir === description.workdir;
      const hasSameTime =
        queuedAt === notBefore || tasks.some(({ sighting }) => sighting?.queuedAt === queuedAt);
      return (hasSameFolder || hasSameTime) && fits(tracked);
    };
    const { here = [], elsewhere = [] } = Object.groupBy(
      repository.withSchedulerId(null, row.schedulerId),
      ({ job }) => (job.cluster === record.name ? 'here' : 'elsewhere'),
    );
    // An attempt must stay with the job that has it, or its hours would count twice.
    const fitting = here.filter(fits);
    return (
      fitting.find(({ submission }) => knowsAttempt(row, submission)) ?? fitting[0] ?? elsewhere.find(isTwin)
    );
  };

  for (const row of rows) {
    const found = findByToken(row) ?? findById(row);
    if (found === 'ignore') continue;
    if (!found) unmatched.push(row);
    else if (found.job.cluster !== record.name) matches.twin = found.job.cluster;
    else if (found.submission.phase === 'abandoned' || found.submission.phase === 'refused') {
      const { source, state } = row.status;
      if (source === 'queue' && state !== 'finishing' && !(state && isFinal(state))) matches.strays.push(row);
    } else {
      const match = matches.known.get(found.submission) ?? { ...found, rows: [] };
      match.rows.push(row);
      matches.known.set(found.submission, match);
    }
  }
  // Another server is asked only about our own jobs; it may be the default one under its name.
  if (server === null)
    matches.outside = [...Map.groupBy(unmatched, (row) => row.schedulerId).values()].flatMap((group) =>
      outsideJob(cluster, group),
    );
  return matches;
}
