// What the chosen cluster would refuse or ignore.
import { clusterLabel } from '../../shared/cluster.ts';
import { toFailure } from '../../shared/failure.ts';
import { randomKey } from '../../shared/request.ts';
import { RESOURCE_NAMES } from '../../shared/resource-fields.ts';
import type { Site } from '../monitor/site.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { RESOURCE_KEYS } from './file-schema.ts';
import { hasWork } from './handover.ts';
import { batchRequest, resourcesOf } from './job-request.ts';
import { invalidWorkflow } from './load.ts';
import { type Plan, type Step, unitsOf } from './model.ts';

/** What a scheduler cannot express is told before the first job goes in, not when that step's turn comes. */
export function refuseUnsubmittable(plan: Plan, siteOf: (step: Step) => Site): void {
  const sets = plan.sets.map((set) => ({
    ...set,
    rows: set.rows?.slice(0, 1) ?? [set.columns.map(() => 'x')],
  }));
  const errors = unitsOf(plan.steps).flatMap((steps) => {
    const step = plan.steps[steps[0]!]!;
    if (step.where === 'login') return [];
    try {
      const site = siteOf(step);
      const batch = {
        number: 1,
        at: 0,
        steps,
        rows: [[1, 1]] as const,
        after: [],
        afterEnded: [],
        unsure: [],
      };
      const request = batchRequest(plan, sets, batch, site.scheduler.info, { after: [] });
      const { indexes } = prepareFirst(site, ownPart(site, randomKey(), request)).plan;
      if (request.sweep || !indexes) return [];
      return [
        { line: step.line, message: `${step.name} asks for an array of its own. Use foreach instead.` },
      ];
    } catch (error) {
      const { message, nextStep } = toFailure(error);
      return [{ line: step.line, message: `${step.name} cannot be submitted. ${message} ${nextStep}` }];
    }
  });
  if (errors.length > 0) throw invalidWorkflow(plan.options.path, errors);
}

export function siteNotices(plan: Plan, { scheduler: { info }, record }: Site): string[] {
  const asked = resourcesOf(
    plan.steps.filter((step) => step.where === 'cluster' && hasWork(plan, step)),
    info,
  );
  const ignored = RESOURCE_NAMES.filter((field) => field in asked && !info.hasQueue && !info.fields[field]);
  const keys = ignored.map((field) => RESOURCE_KEYS.get(field) ?? field).join(', ');
  return [
    ...(ignored.length > 0
      ? [`${clusterLabel(record.name)} has no scheduler, so these are ignored: ${keys}.`]
      : []),
    ...(info.hasQueue && record.settings.pollSeconds === null
      ? [`${record.name} is only asked when you refresh, so that is when the run moves on.`]
      : []),
  ];
}
