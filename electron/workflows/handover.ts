// Which steps of a detached run the scheduler can be left alone with, and what to say about the rest.
import { clusterLabel } from '../../shared/cluster.ts';
import { someOf } from '../../shared/files.ts';
import { countOf } from '../../shared/ranges.ts';
import type { Site } from '../monitor/site.ts';
import { awaitsRows, type Plan, type PlannedStep, rowsOf, unitsOf, type Workflow } from './model.ts';

/** A request names at most 100 jobs to wait for, and a group may be several. */
const MAX_PARENTS = 90;

type Planned = Pick<Plan, 'steps' | 'sets' | 'maxJobs' | 'stopsOnFailure'>;

export function hasWork({ sets }: Pick<Workflow, 'sets'>, step: PlannedStep): boolean {
  return step.command !== null && countOf(step.reused) < rowsOf(sets, step).length;
}

function obstacleTo(workflow: Planned, members: PlannedStep[]): string | null {
  const first = members[0]!;
  if (first.where !== 'cluster')
    return first.where === 'login' ? 'it runs on the login node' : 'it runs on this computer';
  if (awaitsRows(workflow.sets, first)) return 'its files are known only at run time';
  const parents = members
    .flatMap((step) => step.parents.map((edge) => workflow.steps[edge.step]!))
    .filter((parent) => !members.includes(parent) && hasWork(workflow, parent));
  const kept = parents.find(({ isHandedOver }) => !isHandedOver);
  if (kept) return `it needs ${kept.name}`;
  return new Set(parents).size > MAX_PARENTS ? `it needs more than ${MAX_PARENTS} steps` : null;
}

/** Sets `isHandedOver`, and returns the notices. */
export function markHandover(workflow: Planned, { scheduler, record }: Site): string[] {
  const working = workflow.steps.filter((step) => hasWork(workflow, step));
  if (working.length === 0) return [];
  if (!scheduler.dependencies) {
    const lack = scheduler.info.hasQueue
      ? `${scheduler.info.label} cannot be told to wait for a job`
      : `${clusterLabel(record.name)} has no scheduler`;
    return [`Nothing can be handed over, as ${lack}. The run goes on only while Jobdeck does.`];
  }
  const notices: string[] = [];
  for (const unit of unitsOf(workflow.steps)) {
    const members = unit.map((number) => workflow.steps[number]!);
    const obstacle = obstacleTo(workflow, members);
    for (const step of members) {
      step.isHandedOver = obstacle === null;
      if (obstacle && hasWork(workflow, step))
        notices.push(
          `${step.name} cannot be handed over, as ${obstacle}. It starts only while Jobdeck runs.`,
        );
    }
  }
  const handed = working.filter(({ isHandedOver }) => isHandedOver);
  const tell = (steps: PlannedStep[], sentence: (names: string) => string): void => {
    if (steps.length > 0) notices.push(sentence(someOf(steps.map(({ name }) => name))));
  };
  const tasks = handed.reduce(
    (sum, step) => sum + rowsOf(workflow.sets, step).length - countOf(step.reused),
    0,
  );
  const { maxActiveJobs = Infinity } = record.settings;
  tell(
    handed.filter(({ retries }) => retries > 0),
    (names) =>
      `The retries of ${names} happen inside the job and its time limit, so they do not cover time, memory or a failed node.`,
  );
  tell(
    handed.filter(({ hasScratch }) => hasScratch),
    (names) => `The scratch folders of ${names} are removed when Jobdeck next runs.`,
  );
  tell(
    workflow.stopsOnFailure ? handed : [],
    () => 'While Jobdeck is closed, a failure stops only the steps that need the failed one.',
  );
  tell(
    tasks > workflow.maxJobs ? handed : [],
    () => `The limit of ${workflow.maxJobs} under max_jobs holds for each fan-out, but not across steps.`,
  );
  tell(
    unitsOf(handed).length > maxActiveJobs ? handed : [],
    () => `Your limit of ${maxActiveJobs} jobs in this cluster’s queue keeps the later steps with Jobdeck.`,
  );
  return notices;
}
