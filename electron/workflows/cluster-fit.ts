// What the chosen cluster would refuse or ignore.
import { clusterLabel } from '../../shared/model/cluster.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import type { Remote } from '../threads/calls.ts';
import { RESOURCE_KEYS } from '../yaml/values.ts';
import { hasWork } from './detach.ts';
import { batchRequest, resourcesOf } from './job-request.ts';
import { invalidWorkflow } from './load.ts';
import { type Plan, type Step, unitsOf } from './model.ts';
import type { ClusterFacts, PlanningHost } from './planning-host.ts';

/** What a scheduler cannot express is told before the first job goes in, not when that step's turn comes. */
export async function refuseUnsubmittable(
  plan: Plan,
  clusterOf: (step: Step) => ClusterFacts,
  host: Remote<PlanningHost>,
): Promise<void> {
  const sets = plan.sets.map((set) => ({
    ...set,
    rows: set.rows?.slice(0, 1) ?? [set.columns.map(() => 'x')],
  }));
  const errors: { line: number; message: string }[] = [];
  for (const steps of unitsOf(plan.steps)) {
    const step = plan.steps[steps[0]!]!;
    if (step.where === 'login') continue;
    try {
      const cluster = clusterOf(step);
      const batch = {
        number: 1,
        at: 0,
        steps,
        rows: [[1, 1]] as const,
        after: [],
        afterEnded: [],
        unsure: [],
      };
      const request = batchRequest(plan, sets, batch, cluster.scheduler, { after: [] });
      const { isArray } = await host.dryRun(cluster.name, request);
      if (isArray && !request.sweep)
        errors.push({
          line: step.line,
          message: `${step.name} asks for an array of its own. Use foreach instead.`,
        });
    } catch (error) {
      const { message, nextStep } = toFailure(error);
      errors.push({ line: step.line, message: `${step.name} cannot be submitted. ${message} ${nextStep}` });
    }
  }
  if (errors.length > 0) throw invalidWorkflow(plan.options.path, errors);
}

export function clusterNotices(plan: Plan, { scheduler: info, name, settings }: ClusterFacts): string[] {
  const asked = resourcesOf(
    plan.steps.filter((step) => step.where === 'cluster' && hasWork(plan, step)),
    info,
  );
  const ignored = RESOURCE_NAMES.filter((field) => field in asked && !info.hasQueue && !info.fields[field]);
  const keys = ignored.map((field) => RESOURCE_KEYS.get(field) ?? field).join(', ');
  return [
    ...(ignored.length > 0 ? [`${clusterLabel(name)} has no scheduler, so these are ignored: ${keys}.`] : []),
    ...(info.hasQueue && settings.pollSeconds === null
      ? [`${name} is only asked when you refresh, so that is when the run moves on.`]
      : []),
  ];
}
