// Slurm lists each component of a heterogeneous job by itself, as `79+0` and `79+1`.
import type { Description, SchedulerRow } from '../../../shared/evidence.ts';

export interface ComponentRow extends SchedulerRow {
  description: Description;
  /** Null for an ordinary job. */
  component: number | null;
}

function combined(values: (number | null)[], combine: (a: number, b: number) => number): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? known.reduce((a, b) => combine(a, b)) : null;
}

/** The script runs in the first component, which so tells how the job ended. Any other may keep it from starting. */
function joined(first: SchedulerRow & { description: Description }, all: ComponentRow[]): SchedulerRow {
  const sightings = all.map(({ sighting }) => sighting);
  const sum = (pick: (row: ComponentRow) => number | null): number | null =>
    combined(all.map(pick), (a, b) => a + b);
  const obstacle =
    first.sighting.state === 'queued'
      ? (sightings.find(({ state }) => state === 'blocked' || state === 'held') ??
        sightings.find(({ state, reason }) => state === 'queued' && reason))
      : undefined;
  return {
    ...first,
    sighting: {
      ...first.sighting,
      ...(obstacle && { state: obstacle.state, reason: obstacle.reason }),
      hosts: first.sighting.hosts && [...new Set(sightings.flatMap(({ hosts }) => hosts ?? []))].join(),
      cpuSeconds: first.sighting.cpuSeconds === null ? null : sum(({ sighting }) => sighting.cpuSeconds),
      peakMemoryMb: combined(
        sightings.map(({ peakMemoryMb }) => peakMemoryMb),
        Math.max,
      ),
    },
    description: {
      ...first.description,
      cpus: sum(({ description }) => description.cpus),
      gpus: sum(({ description }) => description.gpus),
    },
  };
}

export function joinComponents(rows: ComponentRow[]): SchedulerRow[] {
  // The components of one attempt start together.
  const attemptOf = ({ schedulerId, sighting }: SchedulerRow): string =>
    `${schedulerId} ${sighting.source === 'accounting' ? sighting.startedAt : ''}`;
  const attempts = Map.groupBy(
    rows.filter(({ component }) => component !== null).toSorted((a, b) => a.component! - b.component!),
    attemptOf,
  );
  return rows.flatMap(({ component, ...row }) =>
    component === null ? row : component === 0 ? joined(row, attempts.get(attemptOf(row))!) : [],
  );
}
