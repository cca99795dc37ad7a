// Which steps of a detached run the scheduler can be left alone with, and what to say about the rest.
import { clusterLabel } from '../../shared/model/cluster.ts';
import { someOf } from '../../shared/format/words.ts';
import { countOf } from '../../shared/format/ranges.ts';
import { awaitsRows, type Plan, type PlannedStep, rowsOf, unitsOf, type Workflow } from './model.ts';
import type { ClusterFacts } from './planning-host.ts';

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
  const driven = parents.find(({ isHandedOver }) => !isHandedOver);
  if (driven) return `it needs ${driven.name}`;
  return new Set(parents).size > MAX_PARENTS ? `it needs more than ${MAX_PARENTS} steps` : null;
}

/** Sets `isHandedOver`, and returns the notices. */
export function markDetached(workflow: Planned, cluster: ClusterFacts): string[] {
  const working = workflow.steps.filter((step) => hasWork(workflow, step));
  if (working.length === 0) return [];
  if (!cluster.hasDependencies) {
    const lack = cluster.scheduler.hasQueue
      ? `${cluster.scheduler.label} cannot be told to wait for a job`
      : `${clusterLabel(cluster.name)} has no scheduler`;
    return [`The run cannot be detached, as ${lack}. The run goes on only while Jobdeck does.`];
  }
  const notices: string[] = [];
  for (const unit of unitsOf(workflow.steps)) {
    const members = unit.map((number) => workflow.steps[number]!);
    const obstacle = obstacleTo(workflow, members);
    for (const step of members) {
      step.isHandedOver = obstacle === null;
      if (obstacle && hasWork(workflow, step))
        notices.push(
          `${step.name} cannot be submitted ahead, as ${obstacle}. It starts only while Jobdeck runs.`,
        );
    }
  }
  const detached = working.filter(({ isHandedOver }) => isHandedOver);
  const tell = (steps: PlannedStep[], sentence: (names: string) => string): void => {
    if (steps.length > 0) notices.push(sentence(someOf(steps.map(({ name }) => name))));
  };
  const tasks = detached.reduce(
    (sum, step) => sum + rowsOf(workflow.sets, step).length - countOf(step.reused),
    0,
  );
  const { maxActiveJobs = Infinity } = cluster.settings;
  tell(
    detached.filter(({ retries }) => retries > 0),
    (names) =>
      `The retries of ${names} happen inside the job and its time limit, so they do not cover time, memory or a failed node.`,
  );
  tell(
    detached.filter(({ hasScratch }) => hasScratch),
    (names) => `The scratch folders of ${names} are removed when Jobdeck next runs.`,
  );
  tell(
    workflow.stopsOnFailure ? detached : [],
    () => 'While Jobdeck is closed, a failure stops only the steps that need the failed one.',
  );
  tell(
    tasks > workflow.maxJobs ? detached : [],
    () => `The limit of ${workflow.maxJobs} under max_jobs holds for each fan-out, but not across steps.`,
  );
  tell(
    unitsOf(detached).length > maxActiveJobs ? detached : [],
    () => `Your limit of ${maxActiveJobs} jobs in this cluster’s queue keeps the later steps with Jobdeck.`,
  );
  return notices;
}
