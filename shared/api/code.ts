import { z } from 'zod';
import type { CodeDiff, CodePreview } from '../model/code.ts';
import { codeSchema } from '../model/code-request.ts';
import { computerPathSchema, pathSchema } from '../model/files.ts';
import type { ProjectDefaults } from '../model/project.ts';
import { cluster, returns } from './call.ts';

/** A job's id, or the name of one of its versions. */
const version = z.string();

export const codeContract = {
  /** What a snapshot would hold. It reads no file's content, and refuses a project that is too large. */
  previewCode: returns<CodePreview>()({ cluster, code: codeSchema }),
  /** Without `to`, with the job's script and project as they are now. */
  diffCode: returns<CodeDiff>()({ from: version, to: version.optional() }),
  /** Into a new or empty folder on this computer. */
  restoreCode: returns<{ folder: string; files: number }>()({ version, folder: computerPathSchema }),
  /** The nearest jobdeck.yaml in or above a folder, which is on this computer unless a cluster is named. */
  readProject: returns<ProjectDefaults | null>()({ cluster: cluster.optional(), folder: pathSchema }),
};
