import { CheckCheck, Coffee } from 'lucide-react';
import { type ReactElement } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { OUTCOMES } from '../../shared/model/history.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { midnight } from '../history/periods.ts';
import { useHistoryQuery } from '../history/use-history.ts';
import { shortTime, useClock } from '../ui/clock.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { JobItem, ListCard, MOST_LISTED } from './job-lists.tsx';
import { markAsSeen } from './last-look.ts';

const OUTCOME_WORDS = { succeeded: 'succeeded', problems: 'went wrong', cancelled: 'cancelled' };

/** Before the first look, changes count from the start of yesterday. */
export function Changes({
  jobs,
  looked,
  revision,
}: {
  jobs: Job[];
  looked: Record<string, number>;
  revision: string;
}): ReactElement {
  const yesterday = useClock(({ now }) => midnight(1, now));
  const names = useClusters(({ clusters }) => clusters.map(({ name }) => name).join('\n'));
  const sinceOf = (cluster: string): number => looked[cluster] ?? yesterday;
  const filters = names
    .split('\n')
    .map((cluster) => ({ cluster, ranges: { ended: { from: sinceOf(cluster) } } }));
  const { data: ended } = useHistoryQuery(
    {
      queryKey: ['endedSince', filters],
      queryFn: () =>
        Promise.all(
          filters.map(async (filter) => ({
            counts: await api.countHistory({ filter }),
            jobs: await api.listHistory({ filter, limit: MOST_LISTED }),
          })),
        ),
    },
    revision,
  );
  const started = jobs.filter(
    (job) => !isFinal(job.state) && job.startedAt && Date.parse(job.startedAt) >= sinceOf(job.cluster),
  );
  const counts = [
    ...OUTCOMES.map(
      (outcome) =>
        [
          (ended ?? []).reduce((sum, cluster) => sum + cluster.counts[outcome], 0),
          OUTCOME_WORDS[outcome],
        ] as const,
    ),
    [started.length, 'started'] as const,
  ].filter(([count]) => count > 0);
  const timeOf = (job: Job): string => job.endedAt ?? job.startedAt ?? job.submittedAt ?? '';
  const latest = [
    ...new Map(
      [...started, ...(ended ?? []).flatMap((cluster) => cluster.jobs)].map((job) => [job.id, job]),
    ).values(),
  ]
    .toSorted((a, b) => (timeOf(a) < timeOf(b) ? 1 : -1))
    .slice(0, MOST_LISTED);
  return (
    <ListCard
      title={Object.keys(looked).length > 0 ? 'Since you last looked' : 'Since yesterday'}
      summary={
        counts.map(([count, words]) => `${count.toLocaleString()} ${words}`).join(', ') ||
        'Jobs that started or ended'
      }
      action={latest.length > 0 && <IconButton Icon={CheckCheck} label="Mark as seen" onClick={markAsSeen} />}
      EmptyIcon={Coffee}
      emptyText={ended ? 'Nothing has changed.' : 'Looking…'}
      total={counts.reduce((sum, [count]) => sum + count, 0)}
    >
      {latest.map((job) => (
        <JobItem
          key={job.id}
          job={job}
          detail={[timeOf(job) && shortTime(timeOf(job)), clusterLabel(job.cluster)]
            .filter(Boolean)
            .join(' · ')}
        />
      ))}
    </ListCard>
  );
}
