// The part of a wrapper by which a job sends its own alerts.
import { posix } from 'node:path';
import { countOf, unionOf } from '../../shared/format/ranges.ts';
import { quote } from '../../shared/format/shell.ts';
import { rowsToRun } from '../../shared/model/sweep.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { PlanInput, SubmitPlan } from '../schedulers/scheduler.ts';
import { fillShell } from '../schedulers/shell-template.ts';
import type { SubmissionRecord } from '../store/records.ts';
import template from './hook.sh?raw';
import { mayRetry, rootOfJob, shortName, subjectOf, TEST_JOB_NAME, webhookProgram } from './subjects.ts';

/** Over all chunks of this round; 0 outside arrays. A job that is not stored yet has only its request to go by. */
function countTasks({ request: { sweep } }: PlanInput, plan: SubmitPlan, round: SubmissionRecord[]): number {
  if (round.length > 0)
    return countOf(unionOf(round.flatMap(({ indexes, rest }) => [...(indexes ?? []), ...rest])));
  return countOf(sweep ? rowsToRun(sweep) : (plan.indexes ?? []));
}

/** Defines `jd_webhook start|end`. */
export function webhookLines({ repository }: ClusterContext, input: PlanInput, plan: SubmitPlan): string[] {
  const { request, folder } = input;
  if (request.name === TEST_JOB_NAME) return [];
  const key = posix.basename(folder);
  const submissions = repository.withKey(key)?.submissions ?? [];
  const retries = submissions.at(-1)?.retries ?? 0;
  const round = submissions.filter((submission) => submission.retries === retries);
  const { name, limitSeconds, logs } = plan.description;
  const hook = fillShell(template, {
    program: quote(webhookProgram(rootOfJob(folder))),
    subject: quote(subjectOf(key, request, retries)),
    round: retries,
    name: quote(shortName(request.partOf?.workflow ?? name)),
    step: quote(shortName(request.partOf?.step ?? '')),
    tasks: countTasks(input, plan, round),
    isLastStep: quote(request.partOf?.isLast ? 'yes' : ''),
    mayRetry: quote(mayRetry(request, retries) ? 'yes' : ''),
    limit: limitSeconds ?? 0,
    log: quote(logs?.stdout ?? ''),
  });
  return [hook];
}
