// Where a job's code lies on the cluster.
import { posix } from 'node:path';
import type { CodePlace } from '../store/records.ts';

/** In the project's folder. It holds a folder for each job. */
export const RUNS_FOLDER = 'jobdeck-runs';

export function codeFolder({ project, name }: CodePlace): string {
  return posix.join(project, RUNS_FOLDER, name);
}

/** Beside the jobs' folders, as hard links stay within one file system. */
export function storeFolder({ project }: Pick<CodePlace, 'project'>): string {
  return posix.join(project, '.jobdeck', 'code');
}

export function listsFolder(place: CodePlace): string {
  return posix.join(storeFolder(place), 'lists', place.name);
}

/** Such as `train-3fa9c1d2`. */
export function folderName(title: string, key: string): string {
  const stem = posix
    .parse(title)
    .name.replace(/[^\w-]+/g, '_')
    .replace(/^[_-]+/, '')
    .slice(0, 40);
  return `${stem || 'job'}-${key.slice(0, 8)}`;
}
