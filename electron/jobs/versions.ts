// What a job was given to run, each time that this changed.
import type { CodeSnapshot } from '../../shared/model/code.ts';
import type { JobRequest, Resources } from '../../shared/model/request.ts';
import type { JobRecord } from '../store/records.ts';
import { publicId } from './summary.ts';

export interface Version {
  name: string;
  script: string;
  snapshot?: CodeSnapshot;
}

/** Oldest first. */
export function versionsOf(job: JobRecord): Version[] {
  if (!job.own) return [];
  const { earlier = [], request, code } = job.own;
  return [
    ...earlier.map((version, at) => ({ ...version, name: `${publicId(job)}@${at + 1}` })),
    { name: publicId(job), script: request.script, snapshot: code?.snapshot },
  ];
}

/** Each version has a file of its own in the job's folder, as tasks of an earlier one may still be reading theirs. */
export function scriptNameOf({ earlier = [] }: NonNullable<JobRecord['own']>): string {
  return earlier.length === 0 ? 'script' : `script-${earlier.length + 1}`;
}

/** What a rerun with the current code puts in place of a job's own. */
export interface NewVersion {
  request: JobRequest;
  snapshot: CodeSnapshot | undefined;
  /** What is asked for beside the script. */
  resources: Resources;
  /** The inputs to upload again, by their paths on this computer. */
  staleInputs: string[];
}

export function withVersion(job: JobRecord, { request, snapshot, staleInputs }: NewVersion): JobRecord {
  const own = job.own!;
  const replaced = { script: own.request.script, snapshot: own.code?.snapshot };
  const isNew = request.script !== replaced.script || snapshot?.hash !== replaced.snapshot?.hash;
  return {
    ...job,
    own: {
      ...own,
      request,
      ...(own.code && snapshot && { code: { ...own.code, snapshot } }),
      ...(isNew && { earlier: [...(own.earlier ?? []), replaced] }),
    },
    ...(staleInputs.length > 0 && { uploaded: undefined, staleInputs }),
  };
}
