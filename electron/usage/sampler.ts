// The part of a wrapper that samples its job.
import { countOf } from '../../shared/format/ranges.ts';
import { withoutComments } from '../../shared/format/shell.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import { type ClusterContext, recordFile } from '../jobs/cluster-context.ts';
import { policyOf } from '../jobs/policy.ts';
import type { SubmitPlan } from '../schedulers/scheduler.ts';
import source from './sampler.sh?raw';

const FUNCTIONS = withoutComments(source).trim();

/** Of all tasks together. While a file is being halved, its copy takes half as much again. */
const JOB_BYTES = 160 * 1024;
/** About 1,500 samples, which is more than a chart can show. */
const TASK_BYTES = 64 * 1024;
/** The tasks of a larger array get no file. They add ever rarer samples to the record that each has anyway. */
const MAX_TASKS_WITH_FILES = 64;

/** `task` is null outside an array. At most one of these holds samples. */
export function sampleFiles(directory: string, task: number | null): string[] {
  return [`${directory}/usage.${task ?? '-'}`, recordFile(directory, task)];
}

export function samplerLines(
  { record, scheduler }: ClusterContext,
  request: JobRequest,
  plan: SubmitPlan,
  isUnshared: boolean,
): string[] {
  if (isUnshared || !record.settings.sampleUsage || request.sampleUsage === false) return [];
  const tasks = request.sweep?.rows.length ?? countOf(plan.indexes ?? [[1, 1]]);
  const bytes = tasks > MAX_TASKS_WITH_FILES ? 0 : Math.min(TASK_BYTES, Math.floor(JOB_BYTES / tasks));
  // Without a scheduler, such a variable comes from the user's profile, and gives the job nothing.
  const given = policyOf(scheduler).runsOnLoginHost
    ? ''
    : '${CUDA_VISIBLE_DEVICES:-${ROCR_VISIBLE_DEVICES-}}';
  return [
    '# Samples the job’s CPU, memory and GPUs.',
    `jd_usage_file=$jd_directory/${bytes > 0 ? 'usage' : 'record'}.$jd_task jd_usage_bytes=${bytes}`,
    `jd_job_variable=${plan.jobVariable} jd_given_gpus=${given} jd_sys=/sys`,
    FUNCTIONS,
  ];
}

/** Not so for jobs from a terminal or of an earlier version, or where sampling was switched off. */
export function samplesItself(wrapper: string): boolean {
  return wrapper.includes('\njd_usage_file=');
}
