import type { CodeRequest } from './code-request.ts';
import type { JobRequest, Resources } from './request.ts';

export const PROJECT_FILE = 'jobdeck.yaml';

/** What a `jobdeck.yaml` gives the scripts in and below its folder. What the user or the script sets wins over it. */
export interface ProjectDefaults extends Pick<JobRequest, 'workdir' | 'modules'> {
  /** Of the file. */
  path: string;
  cluster?: string;
  code?: CodeRequest;
  resources: Resources;
}
