// Decides which job a scheduler's row is about. Ids get reused, so an id alone is trusted only while its job is live.
import { parseToken, type SchedulerRow } from '../../shared/evidence.ts';
import { isFinal } from '../../shared/job.ts';
import type { SubmissionRecord, TaskRecord } from '../store/records.ts';
import { DAY_MS, type NewJob, type Tracked } from './ledger.ts';
import type { Site } from './site.ts';
import { newSubmission, observe } from './submission-facts.ts';
import { hasEnded, summarize } from './summary.ts';

export interface Matches {
  known: Map<SubmissionRecord, Tracked & { rows: SchedulerRow[] }>;
  /** Jobs seen for the first time. */
  outside: NewJob[];
  /** Live copies of submissions that we gave up; they would exit at once, but hold a place in the queue. */
  strays: SchedulerRow[];
}

/** Whether a row with this submission's id is about it, rather than an older or newer job. */
function belongs(
  { sighting, description, indexes }: SchedulerRow,
  submission: SubmissionRecord,
  isLive: boolean,
): boolean {
  const { queuedAt, restarts, interruption } = sighting;
  const sameName = description?.name === submission.description.name;
  if (queuedAt === null) {
    const isSameEnding = ({ sighting: known }: TaskRecord): boolean =>
      known?.state === sighting.state && known.endedAt === sighting.endedAt;
    return isLive || (sameName && submission.tasks.some(isSameEnding));
  }
  // One that was adopted without a reply is dated by our own clock, which may be hours off.
  const notBefore = submission.notBefore ?? (submission.sent ? submission.sent.at - DAY_MS : -Infinity);
  // An outside job may first be seen after a requeue, and its earlier attempts are older.
  if (queuedAt < notBefore) {
    return submission.token === null && sameName && (interruption !== null || indexes !== null);
  }
  if (isLive || queuedAt === submission.notBefore) return true;
  if (sameName && (restarts || indexes)) return queuedAt - (submission.notBefore ?? queuedAt) < 30 * DAY_MS;
  return submission.tasks.some(
    (task) => task.sighting?.queuedAt != null && queuedAt <= task.sighting.queuedAt,
  );
}

function outsideJob(site: Site, rows: SchedulerRow[]): NewJob[] {
  const [first] = rows;
  if (!first?.description) return [];
  const blank = newSubmission({
    number: 1,
    token: null,
    phase: 'accepted',
    schedulerId: first.schedulerId,
    description: first.description,
    notBefore:
      rows.reduce(
        (earliest, { sighting }) => Math.min(earliest, sighting.queuedAt ?? earliest),
        first.sighting.queuedAt ?? 0,
      ) || null,
  });
  const submission = observe(blank, { kind: 'sighted', rows, complete: false }, Date.now());
  return submission.tasks.some(({ sighting }) => sighting)
    ? [{ cluster: site.record.name, own: null, submissions: [submission] }]
    : [];
}

export function matchRows(site: Site, server: string | null, rows: SchedulerRow[]): Matches {
  const { ledger, record } = site;
  const matches: Matches = { known: new Map(), outside: [], strays: [] };
  const unmatched: SchedulerRow[] = [];

  /** `'ignore'` is for our own rows that say nothing about a job of this cluster. */
  const findByToken = (token: string): Tracked | 'ignore' | undefined => {
    const job = ledger.withKey(parseToken(token)?.key ?? '');
    if (job?.cluster !== record.name) return undefined;
    const submission = job.submissions.find((candidate) => candidate.token === token);
    return submission ? { job, submission } : 'ignore';
  };
  const findById = (row: SchedulerRow): Tracked | undefined => {
    const fits = ({ job, submission }: Tracked): boolean =>
      submission.phase === 'accepted' &&
      submission.server === server &&
      // A row with a token that we do not know comes from another data folder.
      (row.token === null || submission.token === null) &&
      belongs(row, submission, !hasEnded(job) || summarize(job).state === 'unknown');
    return ledger.withSchedulerId(record.name, row.schedulerId).find(fits);
  };

  for (const row of rows) {
    const found = (row.token === null ? undefined : findByToken(row.token)) ?? findById(row);
    if (found === 'ignore') continue;
    if (!found) unmatched.push(row);
    else if (found.submission.phase === 'abandoned' || found.submission.phase === 'refused') {
      const { source, state } = row.sighting;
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
      outsideJob(site, group),
    );
  return matches;
}
