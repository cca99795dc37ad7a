import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useRef } from 'react';
import { countOf, parseRanges } from '../../shared/format/ranges.ts';
import type { Cost } from '../../shared/model/allocation.ts';
import { costText, remainderText } from '../../shared/model/allocation-words.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { Freshness } from '../../shared/model/freshness.ts';
import { showStanding } from '../allocations/standing.ts';
import { api } from '../engine/engine-store.ts';
import { keepPreviousOf, useRefetchOnChange } from '../engine/queries.ts';
import { useAge } from '../ui/clock.ts';
import { useChecks } from './checks-store.ts';
import { requestOf, withFewRows } from './draft-request.ts';

/** Null while the form makes no request, which the checks explain. */
async function costOfChecked({ name, scheduler }: Cluster, freshness: Freshness): Promise<Cost | null> {
  const { checked, fields } = useChecks.getState();
  if (checked?.cluster !== name) return null;
  const { request } = requestOf(checked, scheduler, fields);
  const only = parseRanges(request.sweep?.only?.replaceAll(' ', '') ?? '');
  const tasks = only ? countOf(only) : request.sweep?.rows.length;
  return api.jobCost({ cluster: name, key: checked.key, request: withFewRows(request), tasks, freshness });
}

/** The limits are read as the form opens, and for a dry run. Typing is priced from what was read then. */
export function useCost(cluster: Cluster): Cost | null {
  const checked = useChecks((state) => state.checked);
  const isFromCluster = useChecks((state) => state.isFromCluster);
  const askedOf = useRef<string>(null);
  const query = useQuery({
    queryKey: ['jobCost', cluster.name, cluster.link === 'connected', isFromCluster],
    queryFn: async () => {
      const freshness = isFromCluster ? 'now' : askedOf.current === cluster.name ? 'hourly' : 'recent';
      const cost = await costOfChecked(cluster, freshness).catch(() => null);
      if (cost && cluster.link === 'connected') askedOf.current = cluster.name;
      return cost;
    },
    ...keepPreviousOf(cluster.name),
  });
  useRefetchOnChange(query, checked);
  return query.data ?? null;
}

/** Its warnings are among the checks. */
export function CostLine({ cluster, cost }: { cluster: string; cost: Cost }): ReactElement {
  const age = useAge(cost.draws[0]?.allocation.period === null ? cost.checkedAt : null);
  return (
    <section className="cost-line muted" aria-label="Cost">
      <b>{costText(cost)}</b> {[...cost.notes, remainderText(cost)].join(' ')}{' '}
      {cost.draws.length > 0 && (
        <button
          type="button"
          className="plain-button text-link"
          onClick={() => showStanding(cluster, 'hours')}
        >
          {age ? `Read ${age}` : 'Details'}
        </button>
      )}
    </section>
  );
}
