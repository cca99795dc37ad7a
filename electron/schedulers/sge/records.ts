// Reads `qstat -xml -r`, job by job, so that one bad entry does not hide the others.
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { z } from 'zod';
import { parseRanges, type Ranges } from '../../../shared/format/ranges.ts';
import { notAListing } from '../command-errors.ts';
import { type Settings, timeOf } from './values.ts';

export interface ListedJob {
  id: string;
  name: string;
  owner: string;
  letters: string;
  indexes: Ranges | null;
  submittedAt: number | null;
  startedAt: number | null;
  queue: string | null;
  /** Of a parallel job, the first. */
  host: string | null;
  slots: number;
  environment: string | null;
  requests: Settings;
  /** Ids of the jobs that it still waits for. */
  parents: string[];
}

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  isArray: (tag) => /^(hard_request|hard_req_queue|(ad_)?predecessor_jobs)$/.test(tag),
});

const texts = z.array(z.string()).default([]);
const namedValue = z.object({ name: z.string(), '#text': z.string().default('') });
const entrySchema = z.object({
  JB_job_number: z.string().regex(/^\d+$/),
  JB_name: z.string(),
  JB_owner: z.string(),
  state: z.string().min(1),
  JB_submission_time: z.string().optional(),
  JAT_start_time: z.string().optional(),
  queue_name: z.string().default(''),
  slots: z.string().default('1'),
  tasks: z.string().optional(),
  requested_pe: namedValue.optional(),
  granted_pe: namedValue.optional(),
  hard_request: z.array(namedValue).default([]),
  hard_req_queue: texts,
  predecessor_jobs: texts,
  ad_predecessor_jobs: texts,
});

function jobIn(entry: string): ListedJob | null {
  const xml = `<job>${entry}</job>`;
  const job = XMLValidator.validate(xml) === true && entrySchema.safeParse(parser.parse(xml).job).data;
  if (!job) return null;
  const indexes = job.tasks === undefined ? null : parseRanges(job.tasks);
  if (job.tasks !== undefined && !indexes) return null;
  const [queue, host] = job.queue_name.split('@');
  return {
    id: job.JB_job_number,
    name: job.JB_name.replaceAll('%lt;', '<'),
    owner: job.JB_owner,
    letters: job.state,
    indexes,
    submittedAt: timeOf(job.JB_submission_time),
    startedAt: timeOf(job.JAT_start_time),
    queue: queue || job.hard_req_queue.join() || null,
    host: host ?? null,
    slots: Number(job.slots) || 1,
    environment: (job.granted_pe ?? job.requested_pe)?.name ?? null,
    requests: Object.fromEntries(job.hard_request.map((request) => [request.name, request['#text']])),
    parents: [...job.predecessor_jobs, ...job.ad_predecessor_jobs],
  };
}

/** The waiting jobs come last, in a <job_info> inside the outer one. */
export function isListing(stdout: string): boolean {
  const opened = stdout.match(/<job_info[ >]/g)?.length ?? 0;
  return opened === stdout.match(/<\/job_info>/g)?.length;
}

export function readListing(stdout: string): { jobs: ListedJob[]; unreadable: string[] } {
  if (!isListing(stdout)) throw notAListing('qstat', stdout);
  const jobs: ListedJob[] = [];
  const unreadable: string[] = [];
  for (const rest of stdout.split(/<job_list[^>]*>/).slice(1)) {
    const [entry = ''] = rest.split('</job_list>');
    const job = jobIn(entry);
    if (job) jobs.push(job);
    else unreadable.push(entry.replace(/\s+/g, ' ').trim());
  }
  return { jobs, unreadable };
}
