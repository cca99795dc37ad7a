// Running one job or several again, with the same code or the current.
import { plural } from '../../shared/format/words.ts';
import type { RerunPlan } from '../../shared/model/code.ts';
import { JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import type { Job } from '../../shared/model/job.ts';
import type { Resources } from '../../shared/model/request.ts';
import { api } from '../engine/engine-store.ts';
import { openDialog } from './dialog-store.ts';

/** One job, and which of its tasks. */
export interface RerunTarget {
  id: string;
  failedOnly?: boolean;
  tasks?: string;
}

/** What the jobs have in common is said once. */
export async function planReruns(targets: RerunTarget[]): Promise<RerunPlan> {
  const plans: RerunPlan[] = [];
  // In turn, as each reads a whole project.
  for (const target of targets) plans.push(await api.planJobRerun(target));
  const differences = plans.flatMap((plan) => plan.differences);
  return {
    differences: [...new Map(differences.map((one) => [`${one.kind} ${one.text}`, one])).values()],
    notes: [...new Set(plans.flatMap(({ notes }) => notes))],
    obstacle: plans.find(({ obstacle }) => obstacle)?.obstacle ?? null,
  };
}

/** One that is refused does not hold up the others. */
export async function rerunAll(
  targets: RerunTarget[],
  resources: Resources,
  current: boolean,
): Promise<void> {
  const failures = await Promise.all(
    targets.map((target) =>
      api.rerun({ ...target, resources, current }).then(({ refusal }) => refusal, toFailure),
    ),
  );
  const [first, ...more] = failures.filter((failure) => failure !== null);
  if (!first) return;
  if (targets.length === 1) throw new JobdeckError(first);
  const { id } = targets[failures.indexOf(first)]!;
  throw problem(
    first.code,
    `${more.length + 1} of ${plural(targets.length, 'job')} could not be rerun. ${id}: ${first.message}`,
    first.nextStep,
  );
}

/** Asks only if its files have changed since it was submitted. */
export async function rerunWith(job: Job, resources: Resources, tasks: string | undefined): Promise<void> {
  const targets = [{ id: job.id, tasks }];
  if ((await planReruns(targets)).differences.length === 0) return rerunAll(targets, resources, false);
  openDialog({ kind: 'rerun', jobs: [job], tasks, resources });
}
