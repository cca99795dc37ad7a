// Slurm lists each component of a heterogeneous job by itself, as `79+0` and `79+1`.
import type { Description, SchedulerRow } from '../../../shared/model/scheduler-status.ts';
import { combineMeasurements } from '../../../shared/model/measurements.ts';

export interface ComponentRow extends SchedulerRow {
  description: Description;
  /** Null for an ordinary job. */
  component: number | null;
}

/** The script runs in the first component, which so tells how the job ended. Any other may keep it from starting. */
function joined(first: SchedulerRow & { description: Description }, all: ComponentRow[]): SchedulerRow {
  const statuses = all.map(({ status }) => status);
  const sum = (resource: 'cpus' | 'gpus'): number | null => {
    const known = all.flatMap(({ description }) => description[resource] ?? []);
    return known.length > 0 ? known.reduce((a, b) => a + b) : null;
  };
  const obstacle =
    first.status.state === 'queued'
      ? (statuses.find(({ state }) => state === 'blocked' || state === 'held') ??
        statuses.find(({ state, reason }) => state === 'queued' && reason))
      : undefined;
  return {
    ...first,
    status: {
      ...first.status,
      ...(obstacle && { state: obstacle.state, reason: obstacle.reason }),
      hosts: first.status.hosts && [...new Set(statuses.flatMap(({ hosts }) => hosts ?? []))].join(),
      ...(first.status.held && { held: statuses.flatMap(({ held }) => held ?? []) }),
      ...combineMeasurements(statuses),
      // Without the script's own share, a sum would pass for the whole.
      ...(first.status.cpuSeconds === null && { cpuSeconds: null }),
    },
    description: {
      ...first.description,
      cpus: sum('cpus'),
      gpus: sum('gpus'),
    },
  };
}

export function joinComponents(rows: ComponentRow[]): SchedulerRow[] {
  // The components of one attempt start together.
  const attemptOf = ({ schedulerId, status }: SchedulerRow): string =>
    `${schedulerId} ${status.source === 'accounting' ? status.startedAt : ''}`;
  const attempts = Map.groupBy(
    rows.filter(({ component }) => component !== null).toSorted((a, b) => a.component! - b.component!),
    attemptOf,
  );
  return rows.flatMap(({ component, ...row }) =>
    component === null ? row : component === 0 ? joined(row, attempts.get(attemptOf(row))!) : [],
  );
}
