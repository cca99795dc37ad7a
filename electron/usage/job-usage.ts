// Chooses between a run's own samples and the scheduler's figures, and says what is missing.
import { isSeveralHosts } from '../../shared/format/hosts.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { isFinal } from '../../shared/model/job.ts';
import type { JobUsage } from '../../shared/model/usage.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { hasStarted, type Run } from '../jobs/runs.ts';
import { iso } from '../jobs/summary.ts';
import { samplesItself } from './sampler.ts';
import type { Sampled } from './samples.ts';
import type { SchedulerUsage, ToldUsage } from './scheduler-usage.ts';

type Cluster = ClusterContext & { schedulerUsage: SchedulerUsage };

const FIRST_SAMPLE_WITHIN_SECONDS = 15;
const NOTABLE_MB = 50;

function whyNotMeasured({ scheduler }: Cluster, run: Run, isSampling: boolean): string {
  const { state, elapsedSeconds, runningSince } = run.part.status;
  const hasEnded = isFinal(state);
  if (hasStarted(run) && run.part.status.startedAt === null) return 'Usage is kept only for the latest part.';
  if (!hasStarted(run)) return hasEnded ? 'It never started.' : 'It has not started yet.';
  const seconds = elapsedSeconds ?? (Date.now() - (runningSince ?? Date.now())) / 1000;
  if (isSampling && seconds < FIRST_SAMPLE_WITHIN_SECONDS)
    return hasEnded ? 'It ended before its first sample.' : 'The first sample comes within 15 seconds.';
  if (isSampling) return hasEnded ? 'It left no samples.' : 'No sample has arrived yet.';
  const untold = `${scheduler.info.label} has no figures for it${hasEnded ? '' : ' yet'}`;
  if (!run.job.own) return `It was submitted outside Jobdeck, and ${untold}.`;
  return `It was submitted without sampling${scheduler.usage ? `, and ${untold}` : ''}.`;
}

function whyPeaksDiffer({ scheduler }: Cluster, { part }: Run, { totals }: Sampled): string | null {
  const [told, sampled] = [part.task?.sighting?.peakMemoryMb ?? 0, totals.peakMemoryMb ?? 0];
  if (told < 1.2 * sampled + NOTABLE_MB) return null;
  return `${scheduler.info.label} gives a peak of ${formatMegabytes(told)}, and the samples reach ${formatMegabytes(sampled)}. A scheduler may catch a shorter peak, count the file cache, or count shared memory once for each process.`;
}

/** `ask` calls the scheduler, which a job on one node that samples itself never needs. */
export async function usageOfRun(
  cluster: Cluster,
  run: Run,
  sampled: Sampled | null,
  ask: () => Promise<ToldUsage | null>,
): Promise<JobUsage> {
  const { submission, status } = run.part;
  const isSampling = samplesItself(submission.sent?.wrapper ?? '');
  const isOnSeveral = isSeveralHosts(status.hosts);
  let [told, fault] = [cluster.schedulerUsage.known(run), null as string | null];
  if (run.part.status.startedAt !== null && cluster.scheduler.usage && (isOnSeveral || !isSampling))
    try {
      told = await ask();
    } catch (error) {
      fault = toFailure(error).message;
    }
  const blank = {
    task: run.task,
    startedAt: iso(status.startedAt),
    isSummary: false,
    allNodes: null,
    gpuMemoryMb: null,
  };
  if (!sampled)
    return told
      ? { ...blank, ...told, isSummary: isFinal(status.state), notice: fault }
      : { ...blank, samples: [], source: null, notice: fault ?? whyNotMeasured(cluster, run, isSampling) };
  const { samples, gpuMemoryMb } = sampled;
  if (!isOnSeveral)
    return {
      ...blank,
      samples,
      gpuMemoryMb,
      source: 'Jobdeck',
      notice: whyPeaksDiffer(cluster, run, sampled),
    };
  const latest = told?.samples.filter(({ at }) => at === told.samples.at(-1)!.at);
  return {
    ...blank,
    samples,
    gpuMemoryMb,
    source: 'Jobdeck',
    allNodes: told && { source: told.source, samples: latest! },
    notice: `It runs on ${status.hosts}. Only ${samples[0]!.host} is sampled${told ? '' : ', and the scheduler has given no figures for the others'}.`,
  };
}
