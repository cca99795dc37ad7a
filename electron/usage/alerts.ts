// Looks at the latest sample of each running job for what the user should hear of.
import { isSeveralHosts } from '../../shared/format/hosts.ts';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { plural } from '../../shared/format/words.ts';
import type { UsageAlert, UsageSample } from '../../shared/model/usage.ts';
import { type ClusterContext, submissionDirectory } from '../jobs/cluster-context.ts';
import { restartsOf, type Run, startedRuns } from '../jobs/runs.ts';
import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import functions from './alerts.sh?raw';
import { sampleFiles } from './sampler.ts';
import { parseSamples, type Sampled } from './samples.ts';

const IDLE_MINUTES = 20;
const MEMORY_SHARE = 0.9;
/** With fewer, little is wasted. */
const MANY_CORES = 4;
const ONE_CORE = 1.2;
/** Keeps the command short. The tasks of an array tend to behave alike. */
const MAX_TASKS_WATCHED = 20;

/** A server that only answers its open browser tab uses less. */
const IDLE_CORES = 0.05;
/** Enough to reach back over IDLE_MINUTES. Of other jobs, the last sample tells all. */
const SESSION_SAMPLES = 60;

function hasBeenIdle(samples: UsageSample[]): boolean {
  const since = Date.parse(samples.at(-1)!.at) - IDLE_MINUTES * 60_000;
  const before = samples.findLastIndex(({ at }) => Date.parse(at) <= since);
  const isBusy = ({ cpuCores, gpus }: UsageSample): boolean =>
    cpuCores === null || cpuCores > IDLE_CORES || gpus.some(({ percent }) => percent !== 0);
  return before >= 0 && !samples.slice(before + 1).some(isBusy);
}

function alertsOf({ job, part }: Run, { samples, totals, seconds, gpuIdleSeconds }: Sampled): UsageAlert[] {
  const { cpus, memoryMb: limitMb, gpus } = part.submission.description;
  const { memoryMb, gpus: sampledGpus } = samples.at(-1)!;
  const alerts: UsageAlert[] = [];
  if (limitMb && memoryMb !== null && memoryMb >= MEMORY_SHARE * limitMb)
    alerts.push({
      kind: 'memory',
      message: `Memory has reached ${formatMegabytes(memoryMb)} of ${formatMegabytes(limitMb)}`,
    });
  if (job.own?.request.session && hasBeenIdle(samples))
    return [
      ...alerts,
      {
        kind: 'idle-session',
        message: `It has computed next to nothing for ${IDLE_MINUTES} minutes, and still holds its resources`,
      },
    ];
  if (gpuIdleSeconds >= IDLE_MINUTES * 60)
    alerts.push({
      kind: 'idle-gpu',
      message: `${sampledGpus.length > 1 ? 'One of its GPUs' : 'Its GPU'} has been idle for over ${IDLE_MINUTES} minutes`,
    });
  // Sites hand out cores with each GPU, whether or not the job wants them.
  const isCpuJob = !gpus && sampledGpus.length === 0 && !isSeveralHosts(part.status.hosts);
  if (isCpuJob && cpus && cpus >= MANY_CORES && seconds >= IDLE_MINUTES * 60)
    if (totals.cpuSeconds! / seconds <= ONE_CORE)
      alerts.push({
        kind: 'one-core',
        message: `It has kept at most one of its ${plural(cpus, 'CPU')} busy`,
      });
  return alerts;
}

/** One of each kind. Of an array, it names the first task that it is about. */
function alertsOfJob(runs: { run: Run; sampled: Sampled }[]): UsageAlert[] {
  const all = runs.flatMap(({ run, sampled }) =>
    alertsOf(run, sampled).map(({ kind, message }) => ({
      kind,
      message: run.task === null ? message : `Task ${run.task}: ${message}`,
    })),
  );
  return [...Map.groupBy(all, ({ kind }) => kind).values()].map(([first]) => first!);
}

const isOursAndRunning = (job: JobRecord): boolean => job.own !== null && summarize(job).state === 'running';

/** One command, and no scheduler call. */
export async function checkUsage(cluster: ClusterContext): Promise<void> {
  const jobs = cluster.repository.where(cluster.record.name, isOursAndRunning);
  const runs = jobs.flatMap((job) =>
    startedRuns(job)
      .filter(({ part }) => part.status.state === 'running')
      .slice(0, MAX_TASKS_WATCHED),
  );
  if (runs.length === 0) return;
  const files = runs.flatMap(({ job, part, task }, label) =>
    sampleFiles(submissionDirectory(job.own!.folder, part.submission), task).map(
      (file) => `${label} ${job.own!.request.session ? SESSION_SAMPLES : 1} ${file}`,
    ),
  );
  const { stdout } = await cluster.link.run({
    purpose: 'Read the latest usage of running jobs',
    script: `${withoutComments(functions)}${commandLine(['printf', '%s\\n', ...files])} | jd_last_samples`,
    timeoutSeconds: 60,
  });
  const found = stdout.split(/^== /m).flatMap((text) => {
    const run = runs[Number.parseInt(text)];
    const sampled = run && parseSamples(text, restartsOf(run));
    return sampled ? { run, sampled } : [];
  });
  const byJob = Map.groupBy(found, ({ run }) => run.job);
  cluster.repository.record(
    jobs.map((job) => ({ id: job.id, event: { kind: 'alerts', alerts: alertsOfJob(byJob.get(job) ?? []) } })),
  );
}
