// Makes one job of several that were submitted outside Jobdeck. Each becomes one or more of its tasks.
import { problem } from '../../shared/failure.ts';
import { countOf, type Ranges, unionOf } from '../../shared/ranges.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import type { AccountingReader } from './accounting-reader.ts';
import type { Tracked } from './ledger.ts';
import { ownNumbers } from './numbering.ts';
import type { Site } from './site.ts';
import { publicId } from './summary.ts';

/** `41` also names PBS's `41.server`. */
function latest({ ledger, record }: Site, id: string): Tracked | undefined {
  const full = ledger
    .recent(record.name)
    .flatMap(({ submissions }) => submissions.flatMap(({ schedulerId }) => schedulerId ?? []))
    .findLast((candidate) => candidate === id || /^\d+/.exec(candidate)?.[0] === id);
  return ledger.withSchedulerId(record.name, full ?? id).find(({ job }) => !job.deletion);
}

function renumbered(submission: SubmissionRecord, number: number, firstIndex: number): SubmissionRecord {
  const seen = unionOf(submission.tasks.flatMap(({ indexes }) => indexes ?? []));
  const indexes: Ranges = [[firstIndex, firstIndex + Math.max(1, countOf(seen)) - 1]];
  const numbering = { indexes, schedulerIndexes: seen.length > 0 ? seen : null };
  const tasks = submission.tasks.map((task) => ({ ...task, indexes: ownNumbers(numbering, task.indexes) }));
  return { ...submission, ...numbering, number, tasks };
}

function refuseTaken({ job, submission }: Tracked): void {
  if (!job.own && job.submissions.length === 1) return;
  throw problem(
    'invalid',
    `Job ${submission.schedulerId} is already ${job.own ? 'Jobdeck’s own job' : 'part of'} ${publicId(job)}.`,
    'Name only jobs that were submitted from a terminal and are not yet followed together.',
    'schedulerIds',
  );
}

export async function followAsOne(
  site: Site,
  accounting: AccountingReader,
  ids: string[],
): Promise<JobRecord> {
  const unseen = ids.filter((id) => !latest(site, id));
  if (unseen.length > 0) await accounting.ask({ ids: unseen }, null);
  const found = ids.map((id) => {
    const member = latest(site, id);
    if (member) return member;
    throw problem(
      'not-found',
      `${site.record.name} knows no job ${id} of yours.`,
      'Check the id; the scheduler may also have forgotten the job.',
      'schedulerIds',
    );
  });
  const members = [
    ...new Map(found.map((member) => [`${member.job.id}/${member.submission.number}`, member])).values(),
  ];
  const { job: first } = members[0]!;
  if (members.every(({ job }) => job.id === first.id)) return first;
  members.forEach(refuseTaken);

  let taskCount = 0;
  const submissions = members.map(({ submission }, position) => {
    const moved = renumbered(submission, position + 1, taskCount + 1);
    taskCount += countOf(moved.indexes!);
    return moved;
  });
  return site.ledger.add(
    [{ cluster: site.record.name, own: null, submissions }],
    members.map(({ job }) => ({ id: job.id, evidence: { kind: 'merged' } })),
  )[0]!;
}
