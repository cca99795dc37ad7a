// The contract's calls for the submission form.
import { z } from 'zod';
import { cluster, id, returns, submission } from './call.ts';
import type { Failure } from '../model/failure.ts';
import { computerPathSchema } from '../model/files.ts';
import { type JobRequest, keySchema, type Resources, resourcesSchema, singleLine } from '../model/request.ts';
import type { CheckReport } from '../model/script-check.ts';
import type { FieldReading } from '../model/script-reading.ts';
import { type ListedTemplate, templateSchema } from '../model/template.ts';

export interface DraftSummary {
  id: string;
  title: string;
  savedAt: string;
  /** The job that it was submitted as, which no scheduler has taken. A draft goes once one has. */
  job: { id: string; isOnItsWay: boolean; refusal: Failure | null } | null;
}

/** The form as typed, which need not make a valid request yet. The engine reads only its `key`, which changes with each edit. */
export type DraftContent = Record<string, unknown>;

export interface JobCopy {
  cluster: string;
  request: JobRequest;
  /** What could not be recovered. */
  notes: string[];
}

export interface FormReport extends CheckReport {
  /** For a job with its own copy of a project: the folder below which `workdir` is made. */
  projectFolder?: string;
}

const draftContent = z.record(z.string(), z.unknown());

export const formContract = {
  /** Needs no shell, which Windows may lack. */
  readComputerScript: returns<{ script: string; folder: string }>()({ path: computerPathSchema }),
  /** For `readSheet`, with the file's full path. */
  readComputerSheet: returns<{ base64: string; path: string; digest: string }>()({
    path: computerPathSchema,
  }),
  /** `resources` and `mpi` are what was typed beside the script. Nothing is contacted. */
  readFields: returns<FieldReading>()({
    cluster,
    script: z.string(),
    resources: resourcesSchema.default({}),
    mpi: z.boolean().default(false),
  }),
  /** Turns an address such as `pbs://server/queue/-l …` into resources, in the words of `family`. */
  readDestination: returns<{ family: string; resources: Resources }>()({ cluster, text: singleLine }),
  /** With `askCluster` it signs in, looks for folders and makes the scheduler's dry run. */
  checkRequest: returns<FormReport>()({ ...submission, askCluster: z.boolean().default(false) }),
  /** For a job submitted outside Jobdeck, the scheduler is asked for its script and command line, and tasks can be chosen. */
  copyJob: returns<JobCopy>()({ id, failedOnly: z.boolean().default(false), tasks: z.string().optional() }),

  /** The latest first. */
  listDrafts: returns<DraftSummary[]>()({}),
  readDraft: returns<DraftContent>()({ id: keySchema }),
  /** A page saves only under ids of its own, so that two pages never write over each other. */
  saveDraft: returns<{ hasAttachment: boolean }>()({
    id: keySchema,
    title: z.string(),
    content: draftContent,
    /** The large part of the content, which stays as it is when left out. */
    attachment: draftContent.optional(),
    /** The draft that this one continues. It goes, unless it has changed since it had this key. */
    continues: z.strictObject({ id: keySchema, key: z.string() }).optional(),
  }),
  deleteDraft: returns<null>()({ id: keySchema }),

  listTemplates: returns<ListedTemplate[]>()({}),
  saveTemplate: returns<null>()({ template: templateSchema, replace: z.boolean().default(false) }),
  deleteTemplate: returns<null>()({ name: z.string() }),
};
