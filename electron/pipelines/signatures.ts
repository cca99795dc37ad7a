// Tells from a job's name and paths, which every poll has, that a tool submitted it.
import { posix } from 'node:path';
import type { Tool } from '../../shared/model/pipeline.ts';
import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';

export interface Signature {
  tool: Tool;
  /** What all jobs of the run share. For Nextflow it is the work folder, and not where it was launched. */
  folder: string | null;
  /** Proves that two jobs are of one run. */
  key: string | null;
  step: string | null;
  sample: string | null;
  task: string | null;
}

interface Traces {
  name: string;
  workdir: string | null;
  /** Empty where the scheduler does not say. */
  log: string;
  script: string;
  schedulerId: string | null;
  /** The scheduler's id, if the job is an array. */
  array: string | null;
}

const NOTHING_MORE = { key: null, sample: null, task: null };
const RUN_ID = /^(?:[\w-]+_)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Such as `.snakemake/slurm_logs/rule_align/liver/%j.log`. */
export function ruleInPath(log: string): { step: string; sample: string | null } | null {
  const [, step, sample] = /.*\/(?:rule|group)_([^/]+)\/(?:(.+)\/)?[^/]+\.log$/.exec(log) ?? [];
  return step ? { step, sample: sample ?? null } : null;
}

function snakemake({ name, workdir, log, script }: Traces): Signature | null {
  const tool = 'snakemake';
  const folder = /^(.+)\/\.snakemake\//.exec(script)?.[1] ?? workdir;
  const logged = ruleInPath(log);
  if (logged && RUN_ID.test(name))
    return { tool, folder, key: name, ...logged, task: `${logged.step}/${logged.sample}` };
  // A group's jobs have a UUID in place of the number.
  const [task, step] = /^snakejob[._](.+)[._](?:\d+|[0-9a-f-]{36})(?:\.sh)?$/.exec(name) ?? [];
  if (step) return { tool, folder, ...NOTHING_MORE, step, task: task! };
  // Some schedulers cut names short.
  return /^snakejob[._]/.test(name) ? { tool, folder, ...NOTHING_MORE, step: null } : null;
}

function nextflow({ name, workdir, log }: Traces): Signature | null {
  const folder = [workdir ?? '', log]
    .map((path) => /^(.+)\/[0-9a-f]{2}\/[0-9a-f]{30}(?:\/\.command\.log)?$/.exec(path)?.[1])
    .find(Boolean);
  const [, step = null, sample = null] = /^nf-(.+?)(?:_\((.*)\))?$/.exec(name) ?? [];
  // Users give names like nf-rnaseq to head jobs too, so the name alone counts only with a tag and no folder.
  if (folder ? !step && !log.endsWith('/.command.log') : workdir !== null || sample === null) return null;
  return { tool: 'nextflow', folder: folder ?? null, key: null, step, sample, task: null };
}

function submitit({ name, workdir, log, script, schedulerId, array }: Traces): Signature | null {
  // The folder may hold placeholders. Accounting often knows only the script, which lies above them.
  const [, ofLog, id] = /^([^%]+)\/(?:.*\/)?(?:%j|%A_%a|(\d+)(?:_\d+)?)_0_log\.out$/.exec(log) ?? [];
  const logFolder =
    (id === undefined || id === schedulerId ? ofLog : undefined) ??
    /^(.+)\/\.?submission_file_[0-9a-f]+\.sh$/.exec(script)?.[1];
  if (!logFolder && name !== 'submitit') return null;
  const sweep = /^(.+)\/\.submitit(?:\/|$)/.exec(logFolder ?? '')?.[1];
  const signature = { ...NOTHING_MORE, step: name, key: array && `array ${array}` };
  if (!sweep) return { ...signature, tool: 'submitit', folder: logFolder ?? workdir };
  // Only a folder that is named after its start belongs to one sweep for certain.
  const isDated = /\d{4}-\d\d-\d\d[/_]\d\d-\d\d-\d\d/.test(sweep);
  return { ...signature, tool: 'hydra', folder: sweep, key: isDated ? sweep : signature.key };
}

function dask({ name, workdir }: Traces): Signature | null {
  return name === 'dask-worker' ? { tool: 'dask', folder: workdir, ...NOTHING_MORE, step: 'workers' } : null;
}

export function signatureOf(job: JobRecord): Signature | null {
  if (job.own || job.deletion || job.submissions.length > 1) return null;
  const { description, scriptPath, schedulerId, notBefore } = job.submissions[0]!;
  const { name, workdir, logs } = description;
  const whole = (path: string | undefined): string => (path ? posix.resolve(workdir ?? '/', path) : '');
  const traces = {
    name,
    workdir,
    log: whole(logs?.stdout),
    script: whole(scriptPath),
    schedulerId,
    // Ids are used again in time.
    array: summarize(job).taskCounts && `${schedulerId} ${notBefore}`,
  };
  return snakemake(traces) ?? nextflow(traces) ?? submitit(traces) ?? dask(traces);
}
