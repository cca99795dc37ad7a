// The submit commands for a request's resources, and for what HTCondor must enforce with Jobdeck closed.
import type { Resources } from '../../../shared/model/request.ts';
import { NEXT_PART_EXIT_CODE } from '../parts.ts';
import { cannotExpress } from '../refusals.ts';
import type { PlanInput } from '../scheduler.ts';
import { literal } from './directives.ts';
import { DURATION_KEYS } from './read-script.ts';
import { IS_HELD_FOR_MEMORY, REMOVAL_REASONS } from './states.ts';

/** Those without a value are left out. */
export type Commands = Record<string, string | number | false | null | undefined>;

/** HTCondor's own limits hold the job instead of ending it. This one can be changed while the job runs. */
const IS_OVERDUE =
  '(JobStatus == 2 && time() - JobCurrentStartDate - CumulativeSuspensionTime > JobdeckWalltime) =?= true';

export function memoryOf({ memoryMb, memoryPerCpuMb }: Resources, cpus = 1): number | undefined {
  return memoryPerCpuMb ? memoryPerCpuMb * cpus : memoryMb;
}

export function resourceCommands(form: Resources, written: Resources): Commands {
  const walltimeSeconds = form.walltimeSeconds ?? written.walltimeSeconds;
  return {
    request_cpus: form.cpus,
    request_memory: memoryOf(form, form.cpus ?? written.cpus),
    request_gpus: form.gpus?.toString(),
    accounting_group: form.account && literal(form.account),
    priority: form.nice && -form.nice,
    notify_user: form.mail && literal(form.mail),
    notification: form.mail && 'Complete',
    'MY.JobdeckWalltime': walltimeSeconds,
    ...(written.walltimeSeconds && Object.fromEntries(DURATION_KEYS.map((key) => [key, '']))),
  };
}

/** HTCondor starts an evicted job again by itself. */
export function partCommands({ maxParts }: Resources, settings: Map<string, string>): Commands {
  if (!maxParts) return {};
  const rival = ['on_exit_remove', 'max_retries', 'retry_until', 'checkpoint_exit_code'].find((key) =>
    settings.has(key),
  );
  if (rival)
    throw cannotExpress('HTCondor', `a job in parts beside ${rival}`, 'Remove one of the two.', 'maxParts');
  return {
    on_exit_remove: `ExitBySignal =?= true || ExitCode =!= ${NEXT_PART_EXIT_CODE} || NumJobStarts >= ${maxParts}`,
    // Each start would otherwise empty the log.
    erase_output_and_error_on_restart: 'false',
  };
}

export function policyCommands(
  input: PlanInput,
  settings: Map<string, string>,
  isThrottled: boolean,
): Commands {
  const { request, resources, after } = input;
  // Held, such a job would never end, and so never be retried.
  const endsOnMemory = request.retry?.on.includes('out_of_memory');
  const removals: [condition: string, reason: string][] = [[IS_OVERDUE, REMOVAL_REASONS.timed_out]];
  if (endsOnMemory) removals.push([IS_HELD_FOR_MEMORY, REMOVAL_REASONS.out_of_memory]);
  // Conditions rather than a hold, which a `condor_release -all` would lift.
  const requirements = [
    resources.constraint ?? (settings.has('requirements') && '$(requirements)'),
    after.length > 0 && 'MY.JobdeckAwaits =?= ""',
    resources.startAt && 'time() >= MY.JobdeckStartAt',
    isThrottled && 'MY.JobdeckDropped =!= true',
  ].filter(Boolean);
  const own = settings.has('periodic_remove') ? ['$(periodic_remove)'] : [];
  return {
    'MY.JobdeckAwaits':
      after.length > 0 && `"${[...new Set(after.map(({ schedulerId }) => schedulerId))].join(' ')}"`,
    'MY.JobdeckStartAt': resources.startAt && Math.ceil(Date.parse(resources.startAt) / 1000),
    ...(isThrottled && {
      'MY.JobdeckDropped': 'false',
      noop_job: 'MY.JobdeckDropped',
      noop_job_exit_code: 1,
    }),
    requirements: requirements.length > 0 && requirements.map((part) => `(${part})`).join(' && '),
    periodic_remove: [...removals.map(([condition]) => condition), ...own]
      .map((part) => `(${part})`)
      .join(' || '),
    'MY.PeriodicRemoveReason': `${removals.map(([condition, reason]) => `(${condition}) ? "${reason}" : `).join('')}undefined`,
  };
}
