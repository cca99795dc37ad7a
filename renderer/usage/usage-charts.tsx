import './usage.css';
import type { ReactElement, ReactNode } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { isSeveralHosts } from '../../shared/format/hosts.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import type { Point } from '../../shared/model/curves.ts';
import type { Job } from '../../shared/model/job.ts';
import { formatCores, type GpuSample, type JobUsage, type UsageSample } from '../../shared/model/usage.ts';
import { megabyteTicks, timeTicks } from '../plots/axes.ts';
import { PlotBox } from '../plots/plot-box.tsx';
import type { PlotLine } from '../plots/plot-marks.tsx';
import { colorAt, Legend, Plot, type PlotAxis } from '../plots/plot.tsx';

const TIME: PlotAxis = { format: (seconds) => formatDuration(seconds), ticks: timeTicks, includes: [0] };
const CORES: PlotAxis = { format: formatCores, includes: [0] };
const MEGABYTES: PlotAxis = {
  format: (size) => (size === 0 ? '0' : formatMegabytes(size)),
  ticks: megabyteTicks,
  includes: [0],
};
const PERCENT: PlotAxis = { format: (percent) => `${Math.round(percent)}%`, includes: [0, 100] };

function UsageChart({
  title,
  lines,
  y,
  limit,
}: {
  title: string;
  lines: PlotLine[];
  y: PlotAxis;
  limit?: [value: number | null, label: string];
}): ReactNode {
  const values = lines.flatMap(({ points }) => points.flatMap(([, value]) => value ?? []));
  if (values.length === 0) return null;
  const format = y.format!;
  return (
    <PlotBox title={title} figure={`at most ${format(values.reduce((a, b) => Math.max(a, b)))}`}>
      <Plot
        label={`${title} over time`}
        lines={lines}
        x={TIME}
        y={y}
        limit={limit?.[0] ? { value: limit[0], label: `${format(limit[0])} ${limit[1]}` } : undefined}
      />
      {lines.length > 1 && <Legend entries={lines} />}
    </PlotBox>
  );
}

/** Figures that each sum up a whole run. */
function NodeTable({ source, samples }: { source: string; samples: UsageSample[] }): ReactElement {
  const size = (megabytes: number | null): string =>
    megabytes === null ? 'not measured' : formatMegabytes(megabytes);
  const gpuText = ({ percent, memoryMb }: GpuSample): string => `${percent ?? '–'}%, ${size(memoryMb)}`;
  const hasGpus = samples.some(({ gpus }) => gpus.length > 0);
  return (
    <table className="node-table numeric">
      <caption className="muted">Measured by {source}</caption>
      <thead>
        <tr>
          <th>Nodes</th>
          <th>Mean cores</th>
          <th>Memory</th>
          {hasGpus && <th>GPUs</th>}
        </tr>
      </thead>
      <tbody>
        {samples.map(({ host, cpuCores, memoryMb, gpus }) => (
          <tr key={host}>
            <td>{host}</td>
            <td>{cpuCores === null ? 'not measured' : formatCores(cpuCores)}</td>
            <td>{size(memoryMb)}</td>
            {hasGpus && <td>{gpus.map(gpuText).join(' · ')}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function UsageCharts({ job, usage }: { job: Job; usage: JobUsage }): ReactElement {
  const { samples, source, isSummary, allNodes, notice } = usage;
  const isOurs = source === 'Jobdeck';
  const start = Date.parse(usage.startedAt ?? '');
  const line = (
    label: string,
    valueOf: (sample: UsageSample) => number | null | undefined,
    position = 0,
  ): PlotLine => ({
    label,
    color: colorAt(position),
    points: samples.map((sample): Point => [
      Math.max(0, Date.parse(sample.at) - start) / 1000,
      valueOf(sample) ?? null,
    ]),
  });
  const uuids = [...new Set(samples.flatMap(({ gpus }) => gpus.map(({ uuid }) => uuid)))];
  const ofGpus = (field: 'percent' | 'memoryMb'): PlotLine[] =>
    uuids.map((uuid, position) =>
      line(
        uuid === 'all' ? 'All GPUs' : `GPU ${position}`,
        ({ gpus }) => gpus.find((gpu) => gpu.uuid === uuid)?.[field],
        position,
      ),
    );
  const isOnOne = !isSeveralHosts(job.hosts);
  return (
    <>
      {notice && <p className="muted">{notice}</p>}
      {source && isSummary && <NodeTable source={source} samples={samples} />}
      {source && !isSummary && (
        <div className="plot-grid">
          <UsageChart
            title={isOurs ? 'CPU cores' : 'Mean CPU cores so far'}
            lines={[line('Cores', ({ cpuCores }) => cpuCores)]}
            y={CORES}
            limit={[isOnOne || !isOurs ? job.cpus : null, 'requested']}
          />
          <UsageChart
            title="Memory"
            lines={[line('Memory', ({ memoryMb }) => memoryMb)]}
            y={MEGABYTES}
            limit={[isOnOne || isOurs ? job.memoryMb : null, 'requested']}
          />
          <UsageChart title="GPU use" lines={ofGpus('percent')} y={PERCENT} />
          <UsageChart
            title="GPU memory"
            lines={ofGpus('memoryMb')}
            y={MEGABYTES}
            limit={[usage.gpuMemoryMb, 'in all']}
          />
        </div>
      )}
      {source && !isSummary && !isOurs && (
        <p className="muted">Measured by {source}, which is asked once a minute while you look.</p>
      )}
      {allNodes && <NodeTable {...allNodes} />}
    </>
  );
}
