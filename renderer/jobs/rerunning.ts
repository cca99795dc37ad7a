// Running one job or several again, with the same code or the current.
import { plural, someOf } from '../../shared/format/words.ts';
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
  const found = plans.flatMap(({ differences }, at) =>
    differences.map((one) => ({ ...one, id: targets[at]!.id })),
  );
  const alike = Map.groupBy(found, ({ kind, text }) => `${kind} ${text}`).values();
  return {
    differences: Array.from(alike, (same) => {
      const { kind, text } = same[0]!;
      return { kind, text: targets.length > 1 ? `${someOf(same.map(({ id }) => id))}: ${text}` : text };
    }),
    notes: [...new Set(plans.flatMap(({ notes }) => notes))],
    obstacle: plans.find(({ obstacle }) => obstacle)?.obstacle ?? null,
  };
}

/** One that is refused does not hold up the others. */
export async function rerunAll(
  targets: RerunTarget[],
  resources: Resources,
  current: boolean,
  onSent: (ids: string[]) => void = () => {},
): Promise<void> {
  const failures = await Promise.all(
    targets.map((target) =>
      api.rerun({ ...target, resources, current }).then(({ refusal }) => refusal, toFailure),
    ),
  );
  onSent(targets.flatMap(({ id }, at) => (failures[at] ? [] : id)));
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
