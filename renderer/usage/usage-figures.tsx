import './usage.css';
import type { ReactElement } from 'react';
import { isSeveralHosts } from '../../shared/format/hosts.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { plural } from '../../shared/format/words.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { formatCores, formatShare, type JobUsage, meanOf, WARNING_SHARE } from '../../shared/model/usage.ts';
import { Meter } from '../ui/meter.tsx';

interface Figure {
  label: string;
  /** Null where it was not measured. */
  value: string | null;
  of: string;
  share: number | null;
  warns?: boolean;
  isPending?: boolean;
}

interface Amounts {
  cores: number | null;
  memoryMb: number | null;
  gpuUse: number | null;
  gpuMemoryMb: number | null;
}

/** What a live run used at its last sample. The scheduler's figures for several nodes are their sum. */
function latestIn(usage: JobUsage | undefined): Amounts {
  const { cpuCores = null, memoryMb = null, gpus = [] } = usage?.samples.at(-1) ?? {};
  const percent = meanOf(gpus.flatMap((gpu) => gpu.percent ?? []));
  const sizes = gpus.flatMap((gpu) => gpu.memoryMb ?? []);
  return {
    cores: cpuCores,
    memoryMb,
    gpuUse: percent === null ? null : percent / 100,
    gpuMemoryMb: sizes.length > 0 ? Math.max(...sizes) : null,
  };
}

/** Of an ended run, or of the ended tasks of an array. Only a summary such as Jobstats' may add its GPUs. */
function totalsOf(job: Job, usage: JobUsage | undefined): Amounts {
  const summary = usage?.isSummary ? latestIn(usage) : null;
  return {
    cores: job.cpuEfficiency === null || job.cpus === null ? null : job.cpuEfficiency * job.cpus,
    memoryMb: job.peakMemoryMb,
    gpuUse: job.gpuUse ?? summary?.gpuUse ?? null,
    gpuMemoryMb: job.peakGpuMemoryMb ?? summary?.gpuMemoryMb ?? null,
  };
}

function figuresOf({ job, usage, isPending = false }: UsageFiguresProps): Figure[] {
  const isLive = !isFinal(job.state) && (usage !== undefined || isPending);
  const { cores, memoryMb, gpuUse, gpuMemoryMb } = isLive ? latestIn(usage) : totalsOf(job, usage);
  // The CPUs asked for are those of all nodes, and the memory is that of each.
  const onSeveral = isLive && isSeveralHosts(job.hosts) ? usage?.source : null;
  const cpus = onSeveral === 'Jobdeck' ? null : job.cpus;
  const limitMb = onSeveral && onSeveral !== 'Jobdeck' ? null : job.memoryMb;
  const memoryShare = memoryMb !== null && limitMb ? memoryMb / limitMb : null;
  const figures: Figure[] = [
    {
      label: isLive ? 'CPU' : 'Mean CPU',
      value: cores === null ? null : formatCores(cores),
      of: cpus ? `of ${plural(cpus, 'core')}` : 'cores',
      share: cores !== null && cpus ? cores / cpus : null,
    },
    {
      label: isLive ? 'Memory' : 'Peak memory',
      value: memoryMb === null ? null : formatMegabytes(memoryMb),
      of: limitMb ? `of ${formatMegabytes(limitMb)}` : '',
      share: memoryShare,
      warns: (memoryShare ?? 0) >= WARNING_SHARE,
    },
  ];
  const gpu = {
    label: isLive ? 'GPU' : 'Mean GPU',
    value: gpuUse === null ? null : formatShare(gpuUse),
    of: gpuMemoryMb === null ? '' : `with ${formatMegabytes(gpuMemoryMb)}`,
    share: gpuUse,
  };
  return job.gpus || gpuUse !== null ? [...figures, gpu] : figures;
}

export function FigureTile({ label, value, of, share, warns, isPending }: Figure): ReactElement {
  return (
    <div className="figure-tile numeric">
      <dt className="muted">{label}</dt>
      <dd>
        <p className="clipped">
          {value === null ? (
            <span className="muted">{isPending ? 'Reading…' : 'Not measured'}</span>
          ) : (
            <>
              <b>{value}</b> <span className="muted">{of}</span>
            </>
          )}
        </p>
        {share !== null && <Meter share={share} warns={warns} />}
      </dd>
    </div>
  );
}

interface UsageFiguresProps {
  job: Job;
  usage?: JobUsage;
  isPending?: boolean;
}

/** Without `usage`, only what is known of ended runs. */
export function UsageFigures(props: UsageFiguresProps): ReactElement {
  return (
    <>
      {figuresOf(props).map((figure) => (
        <FigureTile key={figure.label} {...figure} isPending={props.isPending} />
      ))}
    </>
  );
}
