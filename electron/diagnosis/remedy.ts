// What a rerun of failed tasks should ask for, within what their queue allows.
import type { FailureCause } from '../../shared/api/diagnosis.ts';
import { type ClusterChoices, queueNamed } from '../../shared/model/capacity.ts';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { largerThan, longerThan } from '../../shared/model/right-size.ts';
import { USUAL_PARTS } from '../../shared/model/resource-fields.ts';
import type { JobRecord } from '../store/records.ts';
import type { Clue } from './log-clues.ts';
import type { Part } from '../jobs/summary.ts';

/** `advice` replaces the usual one where the queue has no more to give. */
type Remedy = Pick<FailureCause, 'fix'> & { advice?: string };

const OTHERWISE = {
  time: 'save checkpoints and go on from them',
  memory: 'work on less data at a time',
};

export function partsFor(parts: Part[], { own }: JobRecord, { fields }: SchedulerInfo): number | null {
  const { status, task, submission } = parts[0]!;
  const isOutOfTime = status.state === 'timed_out' && task?.report?.end?.stoppedBy !== 'guard';
  const canContinue = fields.maxParts && !own?.request.session && !own?.request.staging;
  return isOutOfTime && canContinue ? Math.max(submission.resources.maxParts ?? 0, USUAL_PARTS) : null;
}

export function remedyFor(
  needs: Clue['needs'],
  parts: Part[],
  { fields }: SchedulerInfo,
  choices: ClusterChoices,
): Remedy {
  if (!needs) return { fix: null };
  const highest = (amount: (part: Part) => number | null): number =>
    parts.reduce((most, part) => Math.max(most, amount(part) ?? 0), 0);
  const { server, description, resources } = parts[0]!.submission;
  // The choices are the default server's.
  const queue = server ? undefined : queueNamed(choices, description.queue);
  const raise = (
    field: keyof NonNullable<FailureCause['fix']>,
    had: number,
    wanted: number,
    most: number | null | undefined,
    used = 0,
  ): Remedy => {
    if (!had || !fields[field]) return { fix: null };
    if (!queue || !most || Math.max(had, used) < most)
      return { fix: { [field]: Math.min(wanted, most || Infinity) } };
    // The usual advice for such a job is already to give it more parts.
    if (needs === 'time' && resources.maxParts) return { fix: null };
    const advice = `It ${had < most ? 'used' : 'had'} all the ${needs} that ${queue.name} allows. Choose another queue, or ${OTHERWISE[needs]}.`;
    return { fix: null, advice };
  };

  if (needs === 'time') {
    const seconds = highest(
      ({ submission, status }) => submission.description.limitSeconds ?? status.elapsedSeconds,
    );
    return raise('walltimeSeconds', seconds, longerThan(seconds), queue?.maxSeconds);
  }
  const megabytes = highest(
    ({ submission, status }) => submission.description.memoryMb ?? status.peakMemoryMb,
  );
  const peak = highest(({ status }) => status.peakMemoryMb);
  if (fields.memoryMb)
    return raise('memoryMb', megabytes, largerThan(megabytes, peak), queue?.maxMemoryMb, peak);
  const cpus = highest(({ submission }) => submission.description.cpus) || 1;
  const mostPerCpu = queue?.maxMemoryMb && Math.floor(queue.maxMemoryMb / cpus);
  return raise(
    'memoryPerCpuMb',
    megabytes / cpus,
    largerThan(megabytes / cpus, peak / cpus),
    mostPerCpu,
    peak / cpus,
  );
}
