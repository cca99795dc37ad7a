import './size-advice.css';
import { Button, Group, Popover } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, type ReactNode } from 'react';
import type { QueueChoice } from '../../shared/model/capacity.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import type { Resources } from '../../shared/model/request.ts';
import type { SizeAdvice as Advice, Suggestion } from '../../shared/model/right-size.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { formatCores } from '../../shared/model/usage.ts';
import { plural } from '../../shared/format/words.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { engineQuery, keepPreviousOf } from '../engine/queries.ts';
import { shortTime } from '../ui/clock.ts';
import { StateBadge } from '../ui/state-badge.tsx';

type Format = (amount: number) => string;

interface SizeAdviceProps {
  cluster: string;
  /** The name that the job will have. */
  name: string;
  /** The one that it will go to, if known. */
  queue: QueueChoice | undefined;
  /** Earlier runs tell the CPUs and GPUs of the whole job, and the form asks for those of a task or a node. */
  isOneTask: boolean;
  apply: (resources: Pick<Resources, 'walltimeSeconds' | 'memoryMb' | 'cpus' | 'gpus'>) => void;
}

function usedOf(used: number | null, limit: number | null, format: Format): string {
  return `${used === null ? 'not measured' : format(used)}${limit === null ? '' : ` of ${format(limit)}`}`;
}

function basis({ runId, needed, isLowerBound }: Suggestion, format: Format): string {
  return isLowerBound
    ? `${runId} was cut off, and needed at least ${format(needed)}`
    : `${runId} needed the most, ${format(needed)}`;
}

function EarlierRuns({ runs, walltimeSeconds, memoryMb, cpus, gpus }: Advice): ReactElement {
  return (
    <div className="earlier-runs">
      <table className="numeric" aria-label="Earlier runs">
        <thead>
          <tr>
            <th>Run</th>
            <th>Ended</th>
            <th>State</th>
            <th>Time</th>
            <th>Memory</th>
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <tr key={run.id}>
              <td>{run.id}</td>
              <td>{run.endedAt && shortTime(run.endedAt)}</td>
              <td>
                <StateBadge state={run.state} />
              </td>
              <td>
                {run.totalSeconds === null
                  ? usedOf(run.elapsedSeconds, run.limitSeconds, formatDuration)
                  : `${formatDuration(run.totalSeconds)} in all attempts`}
              </td>
              <td>{usedOf(run.peakMemoryMb, run.memoryMb, formatMegabytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {walltimeSeconds && <p>Time: {basis(walltimeSeconds, formatDuration)}.</p>}
      {memoryMb && <p>Memory: {basis(memoryMb, formatMegabytes)}.</p>}
      {cpus && (
        <p>
          CPUs: {cpus.runId} kept the most busy, {formatCores(cpus.needed)} on average.
        </p>
      )}
      {gpus && <p>GPUs: no run was seen to use more than {gpus.needed}.</p>}
      <p className="muted">
        The suggestion is a quarter more than that, or twice a limit that was hit, rounded up.
      </p>
    </div>
  );
}

/** Shows nothing until a job of this name has run on the cluster. */
export function SizeAdvice({ cluster, name, queue, isOneTask, apply }: SizeAdviceProps): ReactNode {
  const [settledName] = useDebouncedValue(name, 250);
  const { data: advice } = useQuery({
    ...engineQuery('adviseSize', { cluster, name: settledName }),
    ...keepPreviousOf(cluster),
  });
  const fields = useCluster(cluster)?.scheduler.fields;
  const takesMemory = fields?.memoryMb !== undefined;
  const [cpus, gpus] = (['cpus', 'gpus'] as const).map((field) =>
    isOneTask && fields?.[field] ? advice?.[field]?.amount : undefined,
  );
  const wantedSeconds = advice?.walltimeSeconds?.amount;
  const wantedMb = takesMemory ? advice?.memoryMb?.amount : undefined;
  const walltimeSeconds = wantedSeconds && Math.min(wantedSeconds, queue?.maxSeconds ?? Infinity);
  const memoryMb = wantedMb && Math.min(wantedMb, queue?.maxMemoryMb ?? Infinity);
  const isCapped = walltimeSeconds !== wantedSeconds || memoryMb !== wantedMb;
  if (!advice || !(walltimeSeconds ?? memoryMb)) return null;
  const amounts = [
    walltimeSeconds && formatDuration(walltimeSeconds),
    memoryMb && formatMegabytes(memoryMb),
    cpus && plural(cpus, 'CPU'),
    gpus !== undefined && plural(gpus, 'GPU'),
  ].filter((text) => typeof text === 'string');
  return (
    <Group component="section" className="size-advice" gap={6} aria-label="Suggested size">
      <Popover position="bottom-end" shadow="md">
        <Popover.Target>
          <button type="button" className="plain-button text-link">
            From {plural(advice.runs.length, 'earlier run')}
          </button>
        </Popover.Target>
        <Popover.Dropdown>
          <EarlierRuns {...advice} />
        </Popover.Dropdown>
      </Popover>
      <Button
        size="compact-xs"
        variant="default"
        ml="auto"
        onClick={() => apply({ walltimeSeconds, memoryMb, cpus, gpus })}
      >
        Use {new Intl.ListFormat('en-GB').format(amounts)}
      </Button>
      {isCapped && <p className="muted">It may need more, but {queue?.name} allows no more.</p>}
    </Group>
  );
}
