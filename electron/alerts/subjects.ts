// The names by which a job and Jobdeck agree on which event is which.
import { posix } from 'node:path';
import type { JobRequest } from '../../shared/model/request.ts';

export const TEST_JOB_NAME = 'jobdeck-alert-test';

/** In a cluster's root folder. It holds the address, the program that calls it, and a claim for each event. */
export const webhookFolder = (root: string): string => posix.join(root, 'webhook');
export const webhookProgram = (root: string): string => posix.join(webhookFolder(root), 'call.sh');

/** A job stays in the root folder in which it began, whatever the settings have become. */
export const rootOfJob = (folder: string): string => posix.resolve(folder, '../..');

export function mayRetry({ retry }: JobRequest, retries: number): boolean {
  return retries < (retry?.times ?? 0);
}

/** What has one start and one first failure: a workflow's run, or a job with its automatic retries. */
export function subjectOf(key: string, { partOf, retry }: JobRequest, retries: number): string {
  return partOf?.run ?? `${key}.${retries <= (retry?.times ?? 0) ? 0 : retries}`;
}

/** Fit for a title. A job from a terminal may be called anything. */
export function shortName(name: string): string {
  const plain = name.replace(/\p{Cc}/gu, ' ');
  return plain.length > 60 ? `${plain.slice(0, 59).toWellFormed()}…` : plain;
}
