// Checks and plans workflows on another thread, so that no file can stall or end the engine.
import { basename } from 'node:path';
import type { RunOptions } from '../../shared/api/workflows.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Forecast, WorkflowCheck } from '../../shared/model/workflow.ts';
import { LimitedThreads, type Limits } from '../threads/limited.ts';
import type { Plan } from './model.ts';
import { planningHost, type Sources } from './planning-host.ts';
import type { PlanningFunctions } from './planning-thread.ts';

const CHECK_SECONDS = 120;
/** A plan also hashes the project, and the inputs that are to be uploaded. */
const PLAN_SECONDS = 600;

const threads = new LimitedThreads<PlanningFunctions>('planning-thread');

function limitsFor(path: string, seconds: number): Limits {
  return {
    seconds,
    refusal: (limit) =>
      problem(
        'invalid',
        `Reading ${basename(path)} and the files that it names takes more than the limit of ${limit}.`,
        'Look for a very large sheet, grid or input folder, or a YAML alias that is repeated many times, and split the workflow.',
      ),
  };
}

/** `firstMark` is that of the run to go on from. */
export function planWorkflow(options: RunOptions, sources: Sources, firstMark?: number): Promise<Plan> {
  const limits = limitsFor(options.path, PLAN_SECONDS);
  return threads.use(limits, (thread) => thread.plan(options, firstMark), planningHost(sources));
}

export function forecastWorkflow(
  options: RunOptions,
  sources: Sources,
  firstMark?: number,
): Promise<Forecast> {
  const limits = limitsFor(options.path, PLAN_SECONDS);
  return threads.use(limits, (thread) => thread.forecast(options, firstMark), planningHost(sources));
}

/** One client's checks, one at a time, so that typing in a slow file does not start a thread for each pause. */
export class WorkflowChecker {
  readonly #latestTexts = new Map<string, string>();
  #queue: Promise<unknown> = Promise.resolve();

  check(path: string, text: string): Promise<WorkflowCheck> {
    this.#latestTexts.set(path, text);
    const checked = this.#queue.then(() => {
      if (this.#latestTexts.get(path) !== text)
        throw problem('refused', `${basename(path)} changed before it was checked.`, 'Check it again.');
      return threads.use(limitsFor(path, CHECK_SECONDS), (thread) => thread.check(path, text));
    });
    this.#queue = checked.catch(() => {});
    return checked;
  }
}
