import { Gauge } from 'lucide-react';
import type { ReactElement } from 'react';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { showStanding, type Standing } from '../allocations/standing.ts';
import type { StandingLine } from '../allocations/standing-lines.ts';
import { useAge } from '../ui/clock.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { ListCard, StandingItem } from './job-lists.tsx';

interface StandingCardProps {
  standings: Standing[];
  lines: StandingLine[];
  /** Where the details open. */
  first: Cluster;
}

export function StandingCard({ standings, lines, first }: StandingCardProps): ReactElement {
  const reports = standings.flatMap(({ hours, disk }) => [hours, disk]);
  const age = useAge(reports.flatMap((report) => report?.checkedAt ?? []).toSorted()[0] ?? null);
  const failed = standings.filter(({ hours, disk }) => hours?.error ?? disk?.error);
  const summary = [
    age && `read ${age}`,
    ...failed.map(({ cluster }) => `${clusterLabel(cluster.name)} did not answer`),
  ];
  return (
    <ListCard
      className="standing-card"
      title="Allocations and disk"
      summary={
        <span className="sentence clipped">
          {summary.filter(Boolean).join(', ') || 'Hours left, and quotas'}
        </span>
      }
      action={
        <IconButton
          Icon={Gauge}
          label="Details and grants"
          onClick={() => showStanding(first.name, 'hours')}
        />
      }
      EmptyIcon={Gauge}
      emptyText="No limit is known yet."
      total={lines.length}
    >
      {lines.map((line) => (
        <StandingItem key={line.key} line={line} />
      ))}
    </ListCard>
  );
}
