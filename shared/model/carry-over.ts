// What becomes of a neutral request on a cluster that cannot express all of it.
import type { SchedulerInfo } from './cluster.ts';
import { formatDuration } from '../format/duration.ts';
import type { JobRequestInput, ResourceField, Resources, Staging } from './request.ts';
import { RESOURCE_FIELDS, RESOURCE_NAMES } from './resource-fields.ts';
import { formatMegabytes } from '../format/size.ts';

/** Written in one scheduler's syntax, so they mean nothing to another. */
export const OWN_WORDED: readonly ResourceField[] = RESOURCE_NAMES.filter(
  (field) => RESOURCE_FIELDS[field].isOwnWorded,
);

function onlyFields(resources: Resources, isKept: (field: ResourceField) => boolean): Resources {
  return Object.fromEntries(Object.entries(resources).filter(([field]) => isKept(field as ResourceField)));
}

export const ownWordsIn = (resources: Resources): Resources =>
  onlyFields(resources, (field) => OWN_WORDED.includes(field));

export const withoutOwnWords = (resources: Resources): Resources =>
  onlyFields(resources, (field) => !OWN_WORDED.includes(field));

export const STAGING_LABELS: Record<keyof Staging, string> = {
  inputs: 'Stage in',
  outputs: 'Stage out',
  host: 'Data host',
  folder: 'Staging folder',
};

export function resourceText(field: ResourceField, value: string | number): string {
  const { kind } = RESOURCE_FIELDS[field];
  if (kind === 'duration') return formatDuration(Number(value), 4);
  return kind === 'size' ? formatMegabytes(Number(value)) : String(value).replaceAll('\n', ' ');
}

/** Such as "memory (4 GB)". */
export function describeResource(field: ResourceField, value: string | number): string {
  return `${RESOURCE_FIELDS[field].noun} (${resourceText(field, value)})`;
}

/** The request without what the scheduler cannot express, and those parts in words. */
export function fitTo(
  { fields, mpiLauncher, staging: stageable }: SchedulerInfo,
  request: JobRequestInput,
): { request: JobRequestInput; leftOut: string[] } {
  const leftOut: string[] = [];
  const resources = { ...request.resources };
  for (const field of RESOURCE_NAMES) {
    const value = resources[field];
    if (value === undefined || fields[field]) continue;
    // Asking for none of something is met by leaving it out.
    if (value !== 0) leftOut.push(describeResource(field, value));
    delete resources[field];
  }
  if (request.mpi && !mpiLauncher) leftOut.push('an MPI launch');
  const staging = request.staging && { ...request.staging };
  for (const part of Object.keys(STAGING_LABELS) as (keyof Staging)[]) {
    if (!staging?.[part]?.length || stageable.includes(part)) continue;
    leftOut.push(`${STAGING_LABELS[part].toLowerCase()} (${[staging[part]].flat().join(', ')})`);
    delete staging[part];
  }
  if (staging && stageable.length === 0) leftOut.push('copying by the scheduler');
  return {
    request: {
      ...request,
      resources,
      mpi: Boolean(request.mpi && mpiLauncher),
      staging: stageable.length > 0 ? staging : undefined,
    },
    leftOut,
  };
}
