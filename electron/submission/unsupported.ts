// What a scheduler cannot express is refused by name, never dropped.
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import type { JobRequest, Resources, Staging } from '../../shared/model/request.ts';
import { RESOURCE_FIELDS, RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { type ClusterContext, limitsOf } from '../jobs/cluster-context.ts';
import type { SubmitPlan } from '../schedulers/scheduler.ts';

/** Without arrays every row is a submission of its own. */
const MAX_ROWS_WITHOUT_ARRAYS = 10_000;

const STAGING_NOUNS: Record<keyof Staging, string> = {
  inputs: 'files to be staged in',
  outputs: 'files to be staged out',
  host: 'a data host',
  folder: 'a staging folder',
};

export function refuseUnsupported(
  { scheduler, record }: ClusterContext,
  request: JobRequest,
  resources: Resources,
): void {
  const { info } = scheduler;
  const refusal = (noun: string, field: string): JobdeckError =>
    problem(
      'invalid',
      `Jobs on ${record.name} cannot ask for ${noun}.`,
      'Leave it out, or choose another cluster.',
      field,
    );
  const field = RESOURCE_NAMES.find((name) => resources[name] !== undefined && !info.fields[name]);
  if (field) throw refusal(RESOURCE_FIELDS[field].noun, field);
  if (request.mpi && !info.mpiLauncher) throw refusal('an MPI launch', 'mpi');
  if (request.staging && info.staging.length === 0) throw refusal('staging', 'staging');
  const staged = (Object.keys(STAGING_NOUNS) as (keyof Staging)[]).find(
    (name) => request.staging?.[name]?.length && !info.staging.includes(name),
  );
  if (staged) throw refusal(STAGING_NOUNS[staged], 'staging');
  if (!scheduler.arrays && (request.sweep?.rows.length ?? 0) > MAX_ROWS_WITHOUT_ARRAYS)
    throw refusal(`more than ${MAX_ROWS_WITHOUT_ARRAYS.toLocaleString('en')} rows`, 'sweep');
  if (resources.memoryMb && resources.memoryPerCpuMb)
    throw problem(
      'invalid',
      'Memory is asked for both per node and per CPU.',
      'Leave one of them out.',
      'memoryPerCpuMb',
    );
  if (resources.apptainerImage && resources.shifterImage)
    throw problem('invalid', 'Two container images are given.', 'Leave one of them out.', 'shifterImage');
}

/** A session is one server or shell, and tells that it is ready through its job's folder. */
export function refuseUnfitSession({ session, sweep, mpi, staging }: JobRequest, plan: SubmitPlan): void {
  if (!session) return;
  if (sweep || mpi || plan.indexes)
    throw problem('invalid', 'A session cannot be an array, a sweep or an MPI launch.', 'Leave that out.');
  if (staging ?? plan.isUnshared)
    throw problem(
      'invalid',
      'A session needs a node that sees the login node’s files.',
      'Submit the server as an ordinary job, and open its port with `jobdeck port`.',
    );
}

/** The limit may be the cluster's rather than the job's own, so this is no reason to refuse the job. */
export function outputLimitNotes(cluster: ClusterContext, request: JobRequest, plan: SubmitPlan): string[] {
  return limitsOf(cluster, request).maxOutputMb && (request.staging ?? plan.isUnshared)
    ? [
        'The output limit cannot stop this job while its output stays on the node, where Jobdeck cannot measure it. A run-time limit does work there.',
      ]
    : [];
}

/** Rows must not write over each other's logs. The chunks of a large sweep reuse task numbers, and differ only by id. */
export function refuseSharedLogs(
  { scheduler }: ClusterContext,
  { description }: SubmitPlan,
  isSplit: boolean,
): void {
  const { stdout, stderr } = description.logs ?? {};
  for (const pattern of [stdout, stderr]) {
    if (!pattern || pattern === '/dev/null') continue;
    const pathOf = (id: number, index: number): string =>
      scheduler.expandLogPattern(pattern, {
        schedulerId: `${id}`,
        taskId: `${id}${index}`,
        index,
        name: '',
        user: '',
        hosts: null,
      });
    if (pathOf(1, 1) !== pathOf(1, 2) && (!isSplit || pathOf(1, 1) !== pathOf(2, 1))) continue;
    throw problem(
      'invalid',
      `Several rows would write to the same log, ${pattern}.`,
      'Put both the job id and the task index in the log’s name, or remove that directive.',
      'script',
    );
  }
}
