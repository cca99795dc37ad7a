import type { RunOptions } from '../../shared/api/workflows.ts';
import type { Forecast, WorkflowCheck } from '../../shared/model/workflow.ts';
import { serve } from '../threads/calls.ts';
import { loadWorkflow } from './load.ts';
import type { Plan } from './model.ts';
import { makePlan } from './plan.ts';
import type { PlanningHost } from './planning-host.ts';
import { forecastOf } from './views.ts';

/** No one reads more, and the editor draws each. */
const MAX_PROBLEMS = 1000;

export interface PlanningFunctions {
  check(path: string, text: string): Promise<WorkflowCheck>;
  plan(options: RunOptions, firstMark?: number): Promise<Plan>;
  forecast(options: RunOptions, firstMark?: number): Promise<Forecast>;
}

serve<PlanningHost>((host): PlanningFunctions => ({
  async check(path, text) {
    const { name, steps, problems } = await loadWorkflow(path, text);
    const errorsFirst = problems.toSorted((a, b) => a.severity.localeCompare(b.severity));
    const told = new Set(errorsFirst.slice(0, MAX_PROBLEMS));
    return { name, steps, problems: problems.filter((one) => told.has(one)) };
  },
  plan: (options, firstMark) => makePlan(options, host, 'run', firstMark),
  forecast: async (options, firstMark) => forecastOf(await makePlan(options, host, 'dry run', firstMark)),
}));
