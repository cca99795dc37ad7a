// Makes one job of several that were submitted outside Jobdeck. Each becomes one or more of its tasks.
import { problem } from '../../shared/model/failure.ts';
import { countOf, type Ranges, unionOf } from '../../shared/format/ranges.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import type { AccountingReader } from '../monitor/accounting-reader.ts';
import type { Tracked } from '../jobs/repository.ts';
import { ownNumbers } from '../jobs/numbering.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { publicId } from '../jobs/summary.ts';

/** `41` also names PBS's `41.server`. */
function latest({ repository, record }: ClusterContext, id: string): Tracked | undefined {
  const full = repository
    .recent(record.name)
    .flatMap(({ submissions }) => submissions.flatMap(({ schedulerId }) => schedulerId ?? []))
    .findLast((candidate) => candidate === id || /^\d+/.exec(candidate)?.[0] === id);
  return repository.withSchedulerId(record.name, full ?? id).find(({ job }) => !job.deletion);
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
  cluster: ClusterContext,
  accounting: AccountingReader,
  ids: string[],
): Promise<JobRecord> {
  const unseen = ids.filter((id) => !latest(cluster, id));
  if (unseen.length > 0) await accounting.ask({ ids: unseen }, null);
  const found = ids.map((id) => {
    const member = latest(cluster, id);
    if (member) return member;
    throw problem(
      'not-found',
      `${cluster.record.name} knows no job ${id} of yours.`,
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
  return cluster.repository.add(
    [{ cluster: cluster.record.name, own: null, submissions }],
    members.map(({ job }) => ({ id: job.id, event: { kind: 'merged' } })),
  )[0]!;
}
