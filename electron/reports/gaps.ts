// Where a cluster's history may lack hours of a period.
import { DAY_MS } from '../../shared/format/duration.ts';
import { MAX_IMPORT_DAYS } from '../../shared/model/history.ts';
import type { Gap, ReportSource } from '../../shared/model/report.ts';

/** How much Jobdeck knows of one cluster. */
export interface Coverage extends ReportSource {
  lowersAccounts?: boolean;
  /** Jobs can reach it without Jobdeck. */
  hasQueue: boolean;
  hasAccounting: boolean;
  /** Every job that ended since then has been read from accounting, on the cluster's clock. */
  completeSince: number | null;
  /** An import that is under way goes back to here. */
  importingSince: number | null;
  /** Its last poll, on our clock, or the present while polls keep coming. */
  knownUntil: number | null;
}

/** A job that ran in the period may have ended at any time since, so all accounting from `from` on is needed. */
export function gapsOf(coverage: Coverage, from: number, below: number, now: number): Gap[] {
  const { cluster, hasQueue, hasAccounting, completeSince, importingSince, knownUntil } = coverage;
  if (from > now) return [];
  const gaps: Gap[] = [];
  if (hasQueue && !hasAccounting) gaps.push({ cluster, kind: 'no-accounting' });
  if (hasAccounting && (completeSince ?? Infinity) > from)
    gaps.push({
      cluster,
      kind: 'not-imported',
      until: completeSince,
      days: Math.min(MAX_IMPORT_DAYS, Math.floor((now - from) / DAY_MS) + 1),
      isImporting: (importingSince ?? Infinity) <= from,
    });
  if ((knownUntil ?? -Infinity) < Math.min(below, now))
    gaps.push({ cluster, kind: 'not-checked', since: knownUntil });
  return gaps;
}
