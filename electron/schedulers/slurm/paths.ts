// Paths in directives, which sbatch takes letter for letter as no shell reads them.
import { posix } from 'node:path';

export const PATH_OPTIONS = ['output', 'error', 'chdir'];

/** `~`, `$HOME` and `$USER` have one meaning, which Jobdeck knows before the job is sent. */
export function fillIn(path: string, home: string, user: string): string {
  return path
    .replace(/^~(?=\/|$)|\$(HOME\b|\{HOME\})/g, () => home)
    .replace(/\$(USER\b|\{USER\})/g, () => user);
}

/** Whether a log's folder is named after something that is known only once the job has been submitted. */
export function isInFolderOfJob(pattern: string): boolean {
  return /%\d*[^%xu\d]/.test(posix.dirname(pattern.replaceAll('%%', '')));
}
